# In this folder: dbt build
name: segments
profile: segments
flags:
  send_anonymous_usage_stats: false
models:
  segments:
    +materialized: table
