"""The whole DAG, for Gephi, Cytoscape or NetworkX."""

import io
from pathlib import Path

from orchestrator.errors import InputError
from orchestrator.results.report.run.blocks import blocks
from orchestrator.results.report.run.folder import Run


def graphml(folder: Path) -> bytes:
    """An edge goes from a block to a parent that it approves. What does not apply is left out."""
    import networkx as nx  # Only this export waits for it.

    run = Run(folder) if (folder / "run.json").is_file() else None
    if run is None or run.about.status != "finished" or not run.has_dag:
        raise InputError(
            f"--export graphml: {folder} has no DAG. It takes a finished run that is not preloaded"
        )
    table, file = blocks(run), io.BytesIO()
    graph: nx.DiGraph[int] = nx.DiGraph()
    for tx, row in zip(table["tx"], table.drop("tx", "parents").iter_rows(named=True), strict=True):
        graph.add_node(tx, **{name: value for name, value in row.items() if value is not None})
    graph.add_edges_from((tx, parent) for tx, parents in table["tx", "parents"].rows() for parent in parents)
    nx.write_graphml(graph, file, named_key_ids=True)
    return file.getvalue()
