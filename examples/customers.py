"""Segment a generated customer table inside DuckDB."""

import dbclust

con = dbclust.connect()
con.sql("SELECT setseed(0.1)").fetchall()
con.sql("""
    CREATE TABLE customers AS
    SELECT
        range AS customer_id,
        'user' || range || '@example.com' AS email,
        ([24, 41, 63][kind] + 12 * (random() - random()))::INTEGER AS age,
        round([35, 240, 110][kind] * (0.6 + 0.4 * (random() + random())), 2) AS monthly_spend,
        ['Free', 'Business', 'Family'][kind] AS plan,
        random() < 0.5 AS newsletter
    FROM (SELECT range, [1, 1, 1, 2, 2, 3][range % 6 + 1] AS kind FROM range(6000))
""")

summary = con.sql("CALL dpcm('customers')")
summary.select("cluster, size, centre").show()
print("notes:", summary.select("notes").fetchall()[0][0])

print("\nThe table now has a cluster column:")
con.sql("FROM customers LIMIT 5").show()
con.sql("FROM cluster_rules('customers')").show()
