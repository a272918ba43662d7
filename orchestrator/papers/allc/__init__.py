"""The ALLC paper."""

from orchestrator.papers.allc.claims import CLAIMS
from orchestrator.papers.allc.experiments import Size, perform
from orchestrator.papers.allc.figures import draw
from orchestrator.papers.paper import Paper

PAPER = Paper(
    name="allc",
    citation="Abo-Soliman, Shaaban and Emara, Computing 107:79, 2025",
    quick=Size(seeds=5, honest_peers=2000, attacked_peers=1000, transactions=1000, episodic_peers=100),
    full=Size(seeds=10, honest_peers=10_000, attacked_peers=1000, transactions=1000, episodic_peers=100),
    experiments=perform,
    claims=CLAIMS,
    figures=draw,
)
