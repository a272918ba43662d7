"""Gathers, on the control machine, what one kind of host installs. It prints the paths as JSON.

pack.py CACHE ARCHITECTURE GLIBC PYTHON_HOME

Python gets the minor version that this environment has, and the libraries its very versions, so that the
hosts compute what it would.
The package is the copy that this file lies in: a checkout, or an installed one.
"""

import asyncio
import hashlib
import json
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
import zipfile
from importlib import metadata
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

# A wheel has the playbooks and pyproject.toml inside the package, and a checkout has them beside it.
HOME = Path(__file__).resolve().parents[4]
SOURCE = HOME if (HOME / "nodes").is_dir() else HOME.parent
PROJECT = tomllib.loads((HOME / "pyproject.toml").read_text())["project"]
PYTHON = sysconfig.get_python_version()
NOT_CODE = {"__pycache__", "playbooks", "ansible.cfg", "pyproject.toml"}


def pins(architecture: str) -> list[str]:
    """All that such a host needs. pip would judge the conditions by this machine instead."""
    host = {"sys_platform": "linux", "platform_system": "Linux", "platform_machine": architecture}
    extras = PROJECT["optional-dependencies"]
    pending = [(text, "") for text in ("pip", *PROJECT["dependencies"], *extras["cluster"])]
    seen, found = set(), set()
    while pending:
        seen.add(entry := pending.pop())
        need = Requirement(entry[0])
        if need.marker and not need.marker.evaluate(host | {"extra": entry[1]}):
            continue
        name = canonicalize_name(need.name)
        try:
            here = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            if not need.marker or need.marker.evaluate({"extra": entry[1]}):
                sys.exit(f'This needs {name}. In tanglebed\'s folder, run: pip install ".[provision]"')
            found.add(f"{name}{need.specifier}")  # Only the hosts need it.
            continue
        found.add(f"{name}=={here.version}")
        pending += {(text, extra) for text in here.requires or [] for extra in ("", *need.extras)} - seen
    return sorted(found)


def libraries(cache: Path, architecture: str, glibc: str, python_home: str) -> Path:
    wanted = pins(architecture)
    archive = cache / f"libraries-{digest([architecture, glibc, PYTHON, python_home, wanted])}.tar"
    if archive.exists():
        return archive
    systems = [f"manylinux_2_{minor}" for minor in range(int(glibc.split(".")[1]), 4, -1)] + ["manylinux2014"]
    options = [f"--platform={system}_{architecture}" for system in systems]
    options += ["--only-binary=:all:", "--no-deps", "--quiet"]
    with tempfile.TemporaryDirectory(dir=cache) as scratch:
        wheels, draft = Path(scratch, "wheels"), Path(scratch, "draft")
        download = [sys.executable, "-m", "pip", "download", *options, f"--dest={wheels}", *wanted]
        if subprocess.run(download, stdout=sys.stderr).returncode:
            sys.exit(
                f"Could not download this environment's libraries for Python {PYTHON} on {architecture}."
            )
        interpreter(architecture, glibc, wheels / "python", Path(python_home))
        with tarfile.open(draft, "w") as tar:
            for path in wheels.iterdir():
                tar.add(path, path.name)
        draft.replace(archive)
    return archive


def interpreter(architecture: str, glibc: str, folder: Path, home: Path) -> None:
    # Imported late: an Ansible from another environment gets the message of `pins` first.
    from orchestrator.errors import InputError, RunError
    from orchestrator.extras import require
    from orchestrator.interpreters import install_python

    try:
        require("provision")
        asyncio.run(install_python(PYTHON, architecture, glibc, folder, home))
    except (InputError, RunError) as error:
        sys.exit(str(error))


def wheel(cache: Path) -> Path:
    """An installed copy has nothing to build from, so the files are zipped as they are."""
    stem = f"{PROJECT['name']}-{PROJECT['version']}"
    files = {
        name.as_posix(): path.read_bytes()
        for package in ("nodes", "orchestrator")
        for path in sorted((SOURCE / package).rglob("[!.]*"))
        if path.is_file() and NOT_CODE.isdisjoint((name := path.relative_to(SOURCE)).parts)
    }
    about = {
        "METADATA": f"Metadata-Version: 2.1\nName: {PROJECT['name']}\nVersion: {PROJECT['version']}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": f"[console_scripts]\ntanglebed = {PROJECT['scripts']['tanglebed']}\n",
    }
    files |= {f"{stem}.dist-info/{name}": text.encode() for name, text in about.items()}
    record = f"{stem}.dist-info/RECORD"
    files[record] = "".join(f"{name},,\n" for name in [*files, record]).encode()
    target = cache / f"package-{digest(files)}" / f"{stem}-py3-none-any.whl"
    if not target.exists():
        target.parent.mkdir(exist_ok=True)
        with (
            tempfile.NamedTemporaryFile(dir=cache, delete=False) as draft,
            zipfile.ZipFile(draft, "w") as archive,
        ):
            for member, content in files.items():
                archive.writestr(member, content)
        Path(draft.name).replace(target)
    return target


def digest(value: Any) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:16]


if __name__ == "__main__":
    cache = Path(sys.argv[1])
    cache.mkdir(parents=True, exist_ok=True)
    paths = {"libraries": libraries(cache, *sys.argv[2:]), "wheel": wheel(cache), "source": SOURCE}
    print(json.dumps(paths, default=str))
