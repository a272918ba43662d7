"""tanglebed reproduce"""

from typing import Annotated

from cyclopts import Parameter

from orchestrator.cli.options import Out
from orchestrator.cli.progress import progress_bar
from orchestrator.cli.submitting import notify


def reproduce(
    paper: str, /, *, full: Annotated[bool, Parameter(negative=())] = False, out: Out = None
) -> None:
    """Run a paper's experiments, draw its figures anew, and judge its claims.

    Args:
        paper: allc, pomdp or abs-td3.
        full: Use the paper's sizes, and more seeds. For abs-td3 that takes hours, not minutes.
    """
    from orchestrator.papers import reproduction, words
    from orchestrator.papers.folder import PAGE

    with progress_bar("steps") as progress:
        made = reproduction.reproduce(paper, full=full, out=out, progress=progress, notify=notify)
    for verdict, claim in made.claims.select("verdict", "claim").iter_rows():
        print(f"{verdict:<17} {claim}")
    print(words.tally(made.claims), f"Results: {made.folder}. Open {PAGE} there.", sep="\n")
