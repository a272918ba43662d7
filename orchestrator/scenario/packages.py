"""The source of installed packages, to tell whether two copies would compute the same."""

import hashlib
import importlib.util
from pathlib import Path


def package_digest(*packages: str) -> str | None:
    files = [path for package in packages for path in package_files(package)]
    parts = (path.name.encode() + hashlib.sha256(path.read_bytes()).digest() for path in files)
    return hashlib.sha256(b"".join(parts)).hexdigest() if files else None


def package_files(package: str) -> list[Path]:
    """Its Python files, if it is installed. Nothing is imported."""
    if (spec := importlib.util.find_spec(package)) is None:
        return []
    if spec.submodule_search_locations is None:
        return [Path(str(spec.origin))]
    return [
        path
        for folder in map(Path, spec.submodule_search_locations)
        for path in sorted(folder.rglob("[!.]*.py"))
        if not path.is_relative_to(folder / "playbooks")  # which only a wheel has inside
    ]
