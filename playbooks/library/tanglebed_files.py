"""An Ansible module: deletes paths, makes folders and writes text files, in that order and in one call.

`file`, `copy` and `template` start Python on the host once or more for each path.
"""

import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule

Rights = dict[str, Any]

OWNERS = {"owner": {"default": "root"}, "group": {"default": "root"}}
PATHS = {"type": "list", "elements": "path"}
ENTRIES = {"type": "list", "elements": "dict", "default": []}
FOLDERS = OWNERS | {"paths": PATHS | {"required": True}, "mode": {"default": "0755"}}
FILES = OWNERS | {
    "folder": {"type": "path", "required": True},
    "names": {"type": "list", "elements": "str", "required": True},
    "texts": {"type": "list", "elements": "str", "required": True, "no_log": True},
    "mode": {"default": "0644"},
}


def grant(module: AnsibleModule, path: Path, rights: Rights) -> bool:
    """Like the other steps, it returns whether anything changed."""
    attributes = module.load_file_common_arguments(rights | {"follow": path.is_dir()}, path=str(path))
    return bool(module.set_fs_attributes_if_different(attributes, False))


def delete(path: Path) -> bool:
    existed = os.path.lexists(path)
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
    return existed


def make(module: AnsibleModule, path: Path, rights: Rights) -> bool:
    existed = path.is_dir()
    path.mkdir(parents=True, exist_ok=True)
    return grant(module, path, rights) or not existed


def write(module: AnsibleModule, path: Path, content: bytes, rights: Rights) -> bool:
    """A file is never seen half written, or with wider rights."""
    if path.is_file() and not path.is_symlink() and path.read_bytes() == content:
        return grant(module, path, rights)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as private:
        draft = Path(private, path.name)
        draft.write_bytes(content)
        grant(module, draft, rights)
        draft.replace(path)
    return True


def main() -> None:
    module = AnsibleModule(
        {
            "absent": PATHS | {"default": []},
            "folders": ENTRIES | {"options": FOLDERS},
            "files": ENTRIES | {"options": FILES},
        }
    )
    os.umask(0o022)  # Anyone may pass through a folder's new parents.
    changed = [path for path in module.params["absent"] if delete(Path(path))]
    for entry in module.params["folders"]:
        changed += [path for path in entry["paths"] if make(module, Path(path), entry)]
    for entry in module.params["files"]:
        for name, text in zip(entry["names"], entry["texts"], strict=True):
            if write(module, path := Path(entry["folder"], name), text.encode(), entry):
                changed.append(str(path))
    module.exit_json(changed=bool(changed), paths=changed)


if __name__ == "__main__":
    main()
