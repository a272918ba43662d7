"""Options that several commands share."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from orchestrator.errors import InputError

Assignments = Annotated[
    list[str] | None,
    Parameter(
        name="--set", negative=(), help="KEY=VALUE, with a dotted key such as attacks.0.share. Repeatable."
    ),
]
Out = Annotated[
    Path | None, Parameter(help="The folder for the results. By default a new one under results/.")
]
Address = Annotated[
    str | None,
    Parameter(help="A cluster: its cluster.yaml, or a Ray address. By default a private Ray starts here."),
]


def lasting(folder: Path) -> Path:
    """A Ray job starts in a temporary folder, so its results go under the home instead."""
    return Path.home() / folder if "RAY_JOB_CONFIG_JSON_ENV_VAR" in os.environ else folder


def overrides(assignments: list[str] | None) -> dict[str, Any]:
    from orchestrator.scenario.keys import parse_value, split_assignment

    pairs = (split_assignment(text, "--set") for text in assignments or [])
    return {key: parse_value(key, value) for key, value in pairs}


def actor_count(text: str | None) -> int | Literal["peers"] | None:
    if text is None:
        return None
    if text == "peers":
        return "peers"
    if not text.isdecimal():
        raise InputError(f"--actors: {text!r} is not allowed. Allowed: a whole number from 0, or peers")
    return int(text)
