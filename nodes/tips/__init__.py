"""Tip selectors, one to a file, and the POMCP planner."""

SELECTORS = {
    "pomdp": "nodes.tips.pomdp:Pomdp",
    "uniform": "nodes.tips.uniform:Uniform",
    "unweighted": "nodes.tips.weighted:Unweighted",
    "weighted": "nodes.tips.weighted:Weighted",
    "hybrid-1": "nodes.tips.hybrid:Hybrid1",
    "hybrid-2": "nodes.tips.hybrid:Hybrid2",
    "g-iota": "nodes.tips.g_iota:GIota",
    "e-iota": "nodes.tips.e_iota:EIota",
    "restricted": "nodes.tips.restricted:Restricted",
}
