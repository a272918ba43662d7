"""An Ansible module: what a host has that its facts do not tell. It changes nothing."""

import json
import os
import pwd
import shutil
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

TOOLS = {"nftables": "/usr/sbin/nft", "rsync": "/usr/bin/rsync"}


def note(path: Path) -> str:
    return path.read_text() if path.exists() else ""


def survey(program_dir: str, scratch_dir: str, user: str) -> dict[str, Any]:
    return {
        "glibc": (os.confstr("CS_GNU_LIBC_VERSION") or "").removeprefix("glibc "),
        "free_mb": shutil.disk_usage(Path(program_dir).parent).free // 2**20,
        "home": next((entry.pw_dir for entry in pwd.getpwall() if entry.pw_name == user), None),
        "lacks": [package for package, tool in TOOLS.items() if not Path(tool).exists()],
        "installed": json.loads(note(Path(program_dir, "installed.json")) or "{}"),
        "compiled": note(Path(scratch_dir, "compiled")),
        "units": sorted(path.name for path in Path("/etc/systemd/system").glob("tanglebed-*")),
    }


def main() -> None:
    options = {name: {"required": True} for name in ("program_dir", "scratch_dir", "user")}
    module = AnsibleModule(options, supports_check_mode=True)
    module.exit_json(**survey(**module.params))


if __name__ == "__main__":
    main()
