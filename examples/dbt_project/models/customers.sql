-- Made-up customers of three kinds.
SELECT
    range AS customer_id,
    [25, 45, 65][range % 3 + 1] + hash(range) % 9 AS age,
    [200, 900, 500][range % 3 + 1] + hash(-range) % 120 AS spend,
    ['Basic', 'Gold', 'Silver'][range % 3 + 1] AS plan
FROM range(300)
