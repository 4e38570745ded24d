"""Adapters for other tools. `import dbclust` imports none of the tools."""
