"""The scenarios that come with the package. Each file's first line says what it is for."""

from pathlib import Path

from orchestrator.errors import InputError, choices, closest

DEFAULT = "default"


def bundled() -> dict[str, Path]:
    return {path.stem: path for path in sorted((Path(__file__).parent / "bundled").glob("*.toml"))}


def purpose(path: Path) -> str:
    return path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")


def find(scenario: str | Path) -> Path:
    """A file, or else the bundled scenario of that name."""
    if Path(scenario).is_file():
        return Path(scenario)
    if found := bundled().get(str(scenario).lower()):
        return found
    beside = (str(path) for path in Path(scenario).parent.glob("*.toml"))
    if slip := closest(str(scenario), beside, 0.9):
        raise InputError(f"{scenario}: no such file; did you mean {slip}?")
    raise InputError(f"{scenario}: no such file or bundled scenario; {choices(str(scenario), bundled())}")
