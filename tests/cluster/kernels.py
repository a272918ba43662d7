"""Spares test hosts the compiling of kernels that this machine has. They have its processor."""

import shutil
import sysconfig
import tempfile
from pathlib import Path

from numba.core.caching import UserProvidedCacheLocator

from nodes import compiled
from tests.hosts import run

ROOT = Path(__file__).parents[2]
SITE = Path(f"/opt/tanglebed/venv/lib/python{sysconfig.get_python_version()}/site-packages")
place_of = UserProvidedCacheLocator.get_suitable_cache_subpath  # Numba names it after the source's folder.


def lend_kernels(hosts):
    with tempfile.TemporaryDirectory() as scratch:
        for source in [*ROOT.glob("nodes/**/*.py"), *ROOT.glob("orchestrator/**/*.py")]:
            folder = compiled.folder_of(source)
            if (here := folder / place_of(source)).exists():
                shutil.copytree(here, Path(scratch, folder.name, place_of(SITE / source.relative_to(ROOT))))
        for host in hosts:
            *ssh, address = host.ssh
            # Ray's user has yet to be made, so anyone may write there.
            options = [
                "-rp",
                "--mkpath",
                "--chmod=a+rwX",
                "--rsync-path=sudo rsync",
                f"--rsh={' '.join(ssh)}",
            ]
            run("rsync", *options, f"{scratch}/", f"{address}:/var/cache/tanglebed/kernels")
