-- The rows that the model `segments` is fitted on. A refit keeps the clusters' ids and names.
-- CALL sees only committed rows, so the hook runs outside dbt's transaction.
{{ config(post_hook=after_commit("
    {% if not flags.EMPTY %}
        CALL dpcm('{{ this }}', k := 3, model := 'segments', replace_model := true)
    {% endif %}
")) }}
SELECT age, spend, plan FROM {{ ref("customers") }}
