{# The rows of a relation with `cluster` and `cluster_name`, in SQL that needs nothing of dbclust. #}
{% macro scored(model_name, relation) %}
    {% set listed = "FROM cluster_models() WHERE model = " ~ dbt.string_literal(model_name) %}
    {% if not execute or (flags.EMPTY and not run_query(listed).rows) %}
        {# dbt is only parsing, or `--empty` has had no rows to fit on yet. #}
        SELECT *, NULL::INTEGER AS cluster, NULL::VARCHAR AS cluster_name FROM {{ relation }}
    {% else %}
        {% set arguments = dbt.string_literal(model_name) ~ ", 'unscored'" %}
        WITH unscored AS (SELECT * FROM {{ relation }})
        SELECT * FROM ({{ run_query("FROM cluster_sql(" ~ arguments ~ ")").rows[0].sql }})
    {% endif %}
{% endmacro %}
