"""An Ansible module: what a host has that its facts do not tell. It changes nothing."""

import json
import shutil
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

MB = 2**20


def stamp(folder: Path) -> Any:
    try:
        found = json.loads((folder / "network.json").read_text())
    except (OSError, ValueError):
        return None
    return found if isinstance(found, dict) and {"format", "id"} <= found.keys() else None


def survey(config_dir: Path, data_dir: Path, snapshot: Path) -> dict[str, Any]:
    disk = shutil.disk_usage(next(path for path in (data_dir, *data_dir.parents) if path.exists()))
    return {
        "disk_mb": disk.total // MB,
        "free_mb": disk.free // MB,
        "config_stamp": stamp(config_dir),
        "data_stamp": stamp(data_dir),
        "foreign": [str(path) for path in (config_dir, data_dir) if not stamp(path) and any(path.glob("*"))],
        "has_ledger": snapshot.exists(),
        "has_nginx": Path("/usr/sbin/nginx").exists(),
        "units": sorted(path.name for path in Path("/etc/systemd/system").glob("hornet*")),
    }


def main() -> None:
    paths = {name: {"type": "path", "required": True} for name in ("config_dir", "data_dir", "snapshot")}
    module = AnsibleModule(paths, supports_check_mode=True)
    module.exit_json(**survey(**{name: Path(module.params[name]) for name in paths}))


if __name__ == "__main__":
    main()
