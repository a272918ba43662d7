"""Builds Hornet and the stand-in coordinator. Run as a module, it only fills the caches."""

import json
import os
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.hosts import debian_image, run

ROLE = Path(__file__).parents[2] / "playbooks/roles/hornet"


def build(stand_in=os.devnull):
    """Fills Go's caches too, so that the playbook's own build needs no network and little time."""
    version = re.search(r"^hornet_version: (\S+)", (ROLE / "defaults/main.yml").read_text(), re.M)[1]
    module = run("go", "mod", "download", "-json", f"github.com/iotaledger/hornet/v2@{version}", cwd="/")
    source, native = json.loads(module)["Dir"], run("go", "env", "GOHOSTARCH")
    for architecture in {native, "arm64"}:
        _build_for(architecture, source, "-o", os.devnull)
    _build_for(native, source, "-o", stand_in, Path(__file__).with_name("coordinator") / "main.go")


def _build_for(architecture, source, *what):
    settings = {"CGO_ENABLED": "0", "GOARCH": architecture, "GOWORK": "off"}
    settings["GOGC"] = "400"  # The compiler trades memory for time, and its output is the same.
    flags = ["-buildvcs=false", "-trimpath", "-gcflags=all=-dwarf=false", "-ldflags=-s -w"]  # the playbook's
    run("go", "build", *flags, *what, cwd=source, env=os.environ | settings)


if __name__ == "__main__":
    with ThreadPoolExecutor() as pool:
        image = pool.submit(debian_image)
        build()
        image.result()
