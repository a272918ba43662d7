"""Errors whose message is meant for the user."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """What was asked for is wrong, and nothing has run."""


class RunError(RuntimeError):
    """A run began and could not finish."""


def closest(wrong: str, names: Iterable[str], likeness: float = 0.6) -> str | None:
    """The name that was most likely meant, whatever its letter case."""
    spelt = {name.lower(): name for name in names}
    return next(map(spelt.get, difflib.get_close_matches(wrong.lower(), spelt, 1, likeness)), None)


def choices(wrong: str, allowed: Iterable[str], elsewhere: Iterable[str] = ()) -> str:
    """The end of a message about a wrong name: the likeliest right one, and all of them.

    `elsewhere` has dotted keys, for a name that is right but stands in the wrong table.
    """
    names = list(allowed)
    homes = " or ".join(key for key in elsewhere if key.rpartition(".")[2] == wrong.lower())
    guess = closest(wrong, names, 0.8) or homes or closest(wrong, names)
    return (f"did you mean {guess}? " if guess else "") + f"Allowed: {', '.join(names) or 'none'}"
