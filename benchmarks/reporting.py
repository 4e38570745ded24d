"""Results as Markdown tables."""


def row(*cells):
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def header(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))
