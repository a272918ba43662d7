"""tanglebed scenarios"""

from orchestrator.errors import InputError, choices
from orchestrator.scenario.catalogue import bundled, purpose


def scenarios(name: str | None = None, /) -> None:
    """List the bundled scenarios, or print one to copy.

    Args:
        name: The scenario to print.
    """
    files = bundled()
    if name is None:
        for stem, path in files.items():
            print(f"{stem:<{max(map(len, files))}}  {purpose(path)}")
    elif name in files:
        print(files[name].read_text(encoding="utf-8"), end="")
    else:
        raise InputError(f"{name}: no such bundled scenario; {choices(name, files)}")
