"""The ABS-TD3 paper."""

from orchestrator.papers.abs_td3.claims import CLAIMS
from orchestrator.papers.abs_td3.experiments import Size, perform
from orchestrator.papers.abs_td3.figures import draw
from orchestrator.papers.paper import Paper

PAPER = Paper(
    name="abs-td3",
    citation="Voulgaridis, Karampatzakis, Sarigiannidis and Lagkas, Internet of Things, 2025",
    # Both scores put the steps in work at nearly Shimmer's sizes, for 1/243 and 1/27 of the work.
    quick=Size(seeds=3, score=6, collections=3, episodes=10_000, online_rounds=5, repeats=8),
    full=Size(seeds=5, score=55, collections=10, episodes=10_000, online_rounds=10, repeats=50),
    experiments=perform,
    claims=CLAIMS,
    figures=draw,
    extra="learn",
)
