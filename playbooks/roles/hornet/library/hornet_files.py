"""An Ansible module: writes a folder's text files in one call. `template` takes two to six calls for each."""

import tempfile
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule


def write(module: AnsibleModule, path: Path, content: bytes) -> bool:
    """Returns whether anything changed. A file is never seen half written, or with wider rights."""
    attributes = module.load_file_common_arguments(module.params, path=str(path))
    if path.is_file() and path.read_bytes() == content:
        return bool(module.set_fs_attributes_if_different(attributes, False))
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as private:
        draft = Path(private, path.name)
        draft.write_bytes(content)
        module.set_fs_attributes_if_different(attributes | {"path": str(draft)}, False)
        draft.replace(path)
    return True


def main() -> None:
    module = AnsibleModule(
        {
            "folder": {"type": "path", "required": True},
            "names": {"type": "list", "elements": "str", "required": True},
            "texts": {"type": "list", "elements": "str", "required": True, "no_log": True},
        },
        add_file_common_args=True,
    )
    folder, files = (
        Path(module.params["folder"]),
        zip(module.params["names"], module.params["texts"], strict=True),
    )
    written = [name for name, text in files if write(module, folder / name, text.encode())]
    module.exit_json(changed=bool(written), written=written)


if __name__ == "__main__":
    main()
