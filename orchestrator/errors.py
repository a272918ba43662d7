"""Errors whose message is meant for the user."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """What was asked for is wrong, and nothing has run."""


class RunError(RuntimeError):
    """A run began and could not finish."""


def choices(wrong: str, allowed: Iterable[str]) -> str:
    """The end of a message about a wrong name: the likeliest right one, and all of them."""
    names = list(allowed)
    close = difflib.get_close_matches(wrong.lower(), names, n=1)
    return (f"did you mean {close[0]}? " if close else "") + f"Allowed: {', '.join(names)}"
