"""The DAG: blocks, each peer's view of them, and what can be counted in a view."""
