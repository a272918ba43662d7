"""Tip selectors, one to a file, and the POMCP planner."""

SELECTORS = {
    "pomdp": "nodes.tips.pomdp:Pomdp",
    "uniform": "nodes.tips.uniform:Uniform",
}
