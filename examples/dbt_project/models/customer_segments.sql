SELECT customer_id, age, spend, plan, cluster
FROM dpcm_labels('{{ ref("customers") }}', k := 3)
