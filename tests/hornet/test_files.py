"""The module that both playbooks write and delete files with, run on this machine."""

import json
import os
import stat
import subprocess
import sys
from pathlib import Path

MODULE = Path(__file__).parents[2] / "playbooks/library/tanglebed_files.py"
MINE = {"owner": str(os.getuid()), "group": str(os.getgid())}


def changes(**arguments):
    request = json.dumps({"ANSIBLE_MODULE_ARGS": arguments}, default=str)
    done = subprocess.run([sys.executable, MODULE], input=request, capture_output=True, text=True, umask=0o77)
    assert done.returncode == 0, done.stdout + done.stderr
    return [Path(path).name for path in json.loads(done.stdout)["paths"]]


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_it_changes_only_what_differs(tmp_path):
    folder = tmp_path / "new/private"
    files = {"folder": folder, "names": ["a", "b", "c"], "texts": ["text é\n"] * 3, "mode": "0640"}
    wanted = {"folders": [MINE | {"paths": [folder], "mode": "0700"}], "files": [MINE | files]}
    assert changes(**wanted) == ["private", "a", "b", "c"]
    (folder / "b").chmod(0o666)
    (folder / "c").write_text("edited")
    assert changes(**wanted) == ["b", "c"]
    assert (mode(folder.parent), mode(folder)) == (0o755, 0o700)
    assert [(mode(file), file.read_text()) for file in folder.iterdir()] == [(0o640, "text é\n")] * 3


def test_it_neither_deletes_nor_writes_through_a_link(tmp_path):
    (kept := tmp_path / "kept").mkdir()
    (kept / "data").write_text("results")
    (tmp_path / "folder").mkdir()
    for link, target in {"link": kept, "folder/link": kept, "file": kept / "data"}.items():
        (tmp_path / link).symlink_to(target)
    absent = [tmp_path / name for name in ("link", "folder", "missing")]
    files = [MINE | {"folder": tmp_path, "names": ["file"], "texts": ["text"]}]
    assert changes(absent=absent, files=files) == ["link", "folder", "file"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["file", "kept"]
    assert (kept / "data").read_text() == "results"
