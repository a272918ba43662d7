"""What the user sees while waiting."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(unit: str) -> Iterator[Callable[[int, int], None]]:
    from numba.core import event
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    console = Console(stderr=True)

    class CompileNotice(event.Listener):
        given = False

        def on_start(self, _: event.Event) -> None:
            if not self.given:
                self.given = True
                console.print("Compiling kernels. This takes a minute or so, once; they are kept on disk.")

        def on_end(self, _: event.Event) -> None:
            pass

    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    with bar, event.install_listener("numba:compile", CompileNotice()):
        task = bar.add_task("starting", total=None)
        yield lambda done, total: bar.update(task, description=unit, completed=done, total=total)
