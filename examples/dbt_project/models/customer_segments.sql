-- A view, so that customers who come later are labelled too, for any client.
-- depends_on: {{ ref("fitted_customers") }}
{{ config(materialized="view") }}
{{ scored("segments", ref("customers")) }}
