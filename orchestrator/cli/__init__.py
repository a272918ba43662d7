"""The command line: parse, call the library, print. Commands import what they need when they run."""

import signal
import sys

from cyclopts import App, CycloptsError

from orchestrator.cli.provision import provision
from orchestrator.cli.report import report
from orchestrator.cli.reproduce import reproduce
from orchestrator.cli.run import run
from orchestrator.cli.scenarios import scenarios
from orchestrator.cli.serve import serve
from orchestrator.cli.submit import retrieve, submit
from orchestrator.cli.sweep import sweep
from orchestrator.cli.trials import trials
from orchestrator.errors import InputError, RunError

FAILED, BAD_INPUT = 1, 2

app = App(
    name="tanglebed",
    help="A distributed testbed for DAG ledgers on IoT networks.",
    help_format="plaintext",
    result_action="return_value",
    suppress_keyboard_interrupt=False,
)
app.command(run)
app.command(sweep)
app.command(scenarios)
app.command(report)
app.command(reproduce)
app.command(serve)
app.command(submit)
app.command(retrieve)
app.command(trials)
app.command(provision)


def main(arguments: list[str] | None = None) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return app(arguments, exit_on_error=False) or 0
    except CycloptsError:
        return BAD_INPUT
    except (InputError, RunError) as error:
        print(f"tanglebed: {error}", file=sys.stderr)
        return BAD_INPUT if isinstance(error, InputError) else FAILED
    except KeyboardInterrupt:
        print("tanglebed: interrupted before the end", file=sys.stderr)
        return FAILED
