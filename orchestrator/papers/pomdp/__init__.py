"""The paper on POMDP tip selection."""

from orchestrator.papers.paper import Paper
from orchestrator.papers.pomdp.claims import CLAIMS
from orchestrator.papers.pomdp.experiments import Size, perform
from orchestrator.papers.pomdp.figures import draw

PAPER = Paper(
    name="pomdp",
    citation="Computers 14(4):117, 2025",
    quick=Size(seeds=10),
    full=Size(seeds=30),
    experiments=perform,
    claims=CLAIMS,
    figures=draw,
)
