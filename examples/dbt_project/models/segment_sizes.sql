SELECT cluster, count(*) AS customers, avg(spend) AS spend
FROM {{ ref("customer_segments") }}
GROUP BY cluster
