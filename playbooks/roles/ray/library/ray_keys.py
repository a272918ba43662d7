"""An Ansible module for the control machine: a cluster's token and SSH key, each made once.

They go to files and never into the result, so no verbosity can print one.
"""

import secrets
import tempfile
from pathlib import Path

from ansible.module_utils.basic import AnsibleModule
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat


def provide(folder: Path) -> bool:
    """Whether anything was missing."""
    folder.mkdir(mode=0o700, exist_ok=True)
    fresh = {
        "token": secrets.token_hex(32).encode(),
        "key": Ed25519PrivateKey.generate().private_bytes(
            Encoding.PEM, PrivateFormat.OpenSSH, NoEncryption()
        ),
    }
    missing = [name for name in fresh if not (folder / name).exists()]
    for name in missing:
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
            draft.write(fresh[name])
        Path(draft.name).replace(folder / name)
    return bool(missing)


def main() -> None:
    module = AnsibleModule({"folder": {"type": "path", "required": True}})
    folder = Path(module.params["folder"])
    changed = provide(folder)
    key = serialization.load_ssh_private_key((folder / "key").read_bytes(), None).public_key()
    module.exit_json(
        changed=changed, public_key=key.public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()
    )


if __name__ == "__main__":
    main()
