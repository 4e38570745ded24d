# In this folder: dbt build
name: segments
profile: segments
flags:
  send_anonymous_usage_stats: false
models:
  segments:
    # A view would fit again at every read, and only where dbclust is installed.
    +materialized: table
