"""The scenarios that come with the package. Each file's first line says what it is for."""

from pathlib import Path

from orchestrator.errors import InputError, choices

DEFAULT = "default"


def bundled() -> dict[str, Path]:
    return {path.stem: path for path in sorted((Path(__file__).parent / "bundled").glob("*.toml"))}


def purpose(path: Path) -> str:
    return path.read_text(encoding="utf-8").partition("\n")[0].lstrip("# ")


def find(scenario: str | Path) -> Path:
    """A file, or else the bundled scenario of that name."""
    if Path(scenario).is_file():
        return Path(scenario)
    if str(scenario) in bundled():
        return bundled()[str(scenario)]
    raise InputError(f"{scenario}: no such file or bundled scenario; {choices(str(scenario), bundled())}")
