"""Runs in the data folder before each start: keeps a copy of a sound database, or puts that copy back.

Hornet writes no log ahead of its database, so any unclean stop spoils it. Its own repair goes back to a
snapshot, which holds no blocks. From a checkpoint, the node has only to catch up with what came since.
"""

import json
import os
import shutil
import subprocess
from pathlib import Path

DATABASE, CHECKPOINTS, SCRATCH = Path("database"), Path("checkpoints"), Path("scratch")


def newest() -> int:
    """The milestone that the checkpoint reaches, or 0."""
    return max((int(path.name) for path in CHECKPOINTS.glob("[0-9]*")), default=0)


def _sound_up_to() -> int | None:
    tool = [
        str(Path(__file__).with_name("hornet")),
        "tool",
        "db-hash",
        "--json",
        f"--databasePath={DATABASE}",
    ]
    done = subprocess.run(tool, capture_output=True, text=True)
    if done.returncode < 0:
        raise SystemExit(f"the check of the database was killed by signal {-done.returncode}")
    if done.returncode:
        print(f"cannot read the database: {done.stdout}{done.stderr}")
        return None
    report = json.loads(done.stdout[done.stdout.index("{") :])
    return report["ledgerIndex"] if report["healthy"] else None


def _clone(source: Path, target: Path) -> None:
    """Whole or not at all. Tables never change once written, so both sides share them."""

    def link_or_copy(old: str, new: str) -> None:
        if old.endswith(".sst"):
            os.link(old, new)
        else:
            shutil.copyfile(old, new)

    _delete(SCRATCH)
    shutil.copytree(source, SCRATCH, copy_function=link_or_copy)
    _sync()
    SCRATCH.rename(target)
    _sync()


def _sync() -> None:
    subprocess.run(["sync", "--file-system", "."], check=True)


def _delete(folder: Path) -> None:
    """By way of the scratch folder, so that a power cut leaves no half of it under its own name."""
    if SCRATCH.exists():
        shutil.rmtree(SCRATCH)
    if folder.exists():
        shutil.rmtree(folder.rename(SCRATCH))


def main() -> None:
    CHECKPOINTS.mkdir(exist_ok=True)
    index = _sound_up_to() if DATABASE.exists() else None
    if index is None:
        print(f"no sound database: starting from {f'checkpoint {newest()}' if newest() else 'the snapshot'}")
        _delete(DATABASE)
        if newest():
            _clone(CHECKPOINTS / str(newest()), DATABASE)
    elif index > newest():
        older = list(CHECKPOINTS.iterdir())
        _clone(DATABASE, CHECKPOINTS / str(index))
        for folder in older:
            _delete(folder)
        print(f"took a checkpoint at milestone {index}")


if __name__ == "__main__":
    main()
