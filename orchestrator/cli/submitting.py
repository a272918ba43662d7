"""Options that serve, submit, retrieve and trials share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from orchestrator.cli.options import lasting
from orchestrator.errors import InputError

if TYPE_CHECKING:
    from pydantic import BaseModel


NODE_HELP = (
    "A URL, or an endpoints file. With a URL, TANGLEBED_TOKEN and TANGLEBED_CA give a JWT and a CA file."
)
NodeOption = Annotated[str, Parameter(help=NODE_HELP)]
ClientOption = Annotated[
    Literal["native", "sdk"], Parameter(help="native is this project's own; sdk goes through iota-sdk.")
]
Workers = Annotated[int | None, Parameter(help="Threads that mine. By default one per core.")]
Folder = Annotated[
    Path | None,
    Parameter(help="The folder for the results, or one to resume. By default a new one in results/."),
]
Hypers = Annotated[
    list[str] | None, Parameter(negative=(), help="KEY=VALUE for a hyperparameter. Repeatable.")
]


def checked[Model: BaseModel](model: type[Model], **options: Any) -> Model:
    """Settings from options of the same names. An option that is None keeps its default."""
    from orchestrator.scenario.keys import KeyFault, validated

    try:
        return validated(model, {name: value for name, value in options.items() if value is not None})
    except KeyFault as fault:
        raise InputError(f"--{fault.key.partition('.')[0].replace('_', '-')}: {fault.complaint}") from None


def hyper_changes(assignments: list[str] | None) -> dict[str, Any]:
    from orchestrator.scenario.keys import parse_value, split_assignment

    pairs = (split_assignment(text, "--hyper", "episodes=500") for text in assignments or [])
    return {key: parse_value(key, value) for key, value in pairs}


def trials_folder(out: Path | None, command: str) -> Path:
    from orchestrator.results.files import default_folder

    return lasting(out or default_folder(command))


def require_learning() -> None:
    from orchestrator.extras import require

    require("learn")


def notify(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
