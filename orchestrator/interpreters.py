"""Pythons from conda-forge: for hosts, whose own is too old, and for iota-sdk, for which ours is too new."""

import tempfile
from pathlib import Path

from orchestrator.errors import RunError

_PLATFORMS = {"x86_64": "linux-64", "aarch64": "linux-aarch64"}


async def install_python(version: str, architecture: str, glibc: str, folder: Path, home: Path) -> None:
    """Unpack a Python for such a machine into `folder`. It runs once that has been moved to `home` there."""
    import rattler

    platform = rattler.Subdir(_PLATFORMS[architecture])
    system = [
        rattler.GenericVirtualPackage(
            rattler.PackageName(name), rattler.Version(release), rattler.BuildString("0")
        )
        for name, release in {"__unix": "0", "__glibc": glibc}.items()
    ]
    with tempfile.TemporaryDirectory(dir=folder.parent) as downloads:
        try:
            packages = await rattler.solve(
                ["conda-forge"],
                [f"python {version}.*"],
                gateway=rattler.Gateway(Path(downloads, "index")),
                platforms=[platform, "noarch"],
                virtual_packages=system,
            )
            await rattler.install(
                packages,
                folder,
                cache_dir=Path(downloads),
                platform=platform,
                show_progress=False,
                alternative_target_prefix=home,
            )
        except Exception as error:  # Rattler's errors have no other class in common.
            raise RunError(f"could not get Python {version} from conda-forge: {error}") from None
