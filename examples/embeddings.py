"""Cluster support tickets by what they say, together with a category.

Needs sentence-transformers, which downloads its model (90 MB) on the first run.
"""

import random

import pyarrow as pa
from sentence_transformers import SentenceTransformer

import dbclust

COMPLAINTS = {
    "billing": [
        "I was charged twice this month",
        "my invoice shows the wrong amount",
        "there is a fee on my bill that I don't recognise",
        "the refund has not reached my card",
        "you took a payment after I cancelled",
    ],
    "delivery": [
        "my parcel has not arrived",
        "the courier left the box at the wrong address",
        "tracking has said 'in transit' for a week",
        "the package was delivered damaged",
        "my order was shipped late",
    ],
    "login": [
        "I can't sign in to my account",
        "the password reset link has expired",
        "the login code never comes",
        "my account is locked after a wrong password",
        "I forgot my username and cannot log in",
    ],
}
USUAL_CHANNEL = {"billing": "email", "delivery": "phone", "login": "chat"}
OPENINGS = ["", "Hello, ", "Hi there, ", "Good morning. ", "Again: ", "Sorry to bother you, but "]
ENDINGS = [".", ". Please help.", ". What should I do?", ". Thanks.", "!", ". This is urgent."]

choose = random.Random(0).choice
topics = [choose(list(COMPLAINTS)) for _ in range(600)]
texts = [choose(OPENINGS) + choose(COMPLAINTS[topic]) + choose(ENDINGS) for topic in topics]
channels = [choose([USUAL_CHANNEL[topic]] * 12 + [*USUAL_CHANNEL.values()]) for topic in topics]

vectors = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2").encode(texts)
loaded = pa.table({"text": texts, "channel": channels, "embedding": list(vectors)})

con = dbclust.connect()
con.sql(
    "CREATE TABLE tickets AS SELECT text, channel, embedding::FLOAT[384] AS embedding FROM loaded"
)

# The 384 numbers count as one column. Here what a ticket says matters more than how it came.
con.sql("""
    CALL dpcm('tickets', k := 3, exclude := ['text'], weights := MAP {'channel': 0.2})
""").select("cluster, size, centre").show()

con.sql("""
    SELECT cluster, mode(channel) AS usual_channel, min_by(text, hash(text), 2) AS examples
    FROM tickets GROUP BY cluster ORDER BY cluster
""").show(max_width=200)
