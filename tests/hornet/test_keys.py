import json
import runpy
import sys
from types import SimpleNamespace

import pytest

NODES = {"a": "192.0.2.1", "b": "b.test"}


@pytest.fixture(scope="module")
def keys(request):
    module = request.config.rootpath / "playbooks/roles/hornet/library/hornet_keys.py"
    # Importing Ansible replaces sys.intern, which breaks PyTorch in later tests. Only `main` needs it.
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "ansible.module_utils.basic", SimpleNamespace(AnsibleModule=None))
        return SimpleNamespace(**runpy.run_path(str(module)))


def made(keys, folder, nodes=NODES):
    keys.provide(keys.Folder(folder), {"format": 1}, nodes)
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def changed(before, after):
    return {name for name in before if before[name] != after[name]}


def test_two_networks_share_no_key_or_salt(keys, tmp_path):
    one, other = made(keys, tmp_path / "one"), made(keys, tmp_path / "other")
    assert changed(one, other) == one.keys() - {".gitignore"} >= {"salt", "coordinator.env", "nodes/a/token"}
    assert len(set(one.values())) == len(one)
    signers = [key for files in (one, other) for key in json.loads(files["network.json"])["milestone_keys"]]
    assert len(set(signers)) == 4


def test_a_new_node_or_address_changes_no_key(keys, tmp_path):
    before = made(keys, tmp_path)
    after = made(keys, tmp_path, NODES | {"a": "192.0.2.9", "c": "c.test"})
    assert changed(before, after) == {"nodes/a/tls.pem"}


def test_a_new_salt_changes_only_the_tokens(keys, tmp_path):
    before = made(keys, tmp_path)
    (tmp_path / "salt").unlink()
    assert changed(before, made(keys, tmp_path)) == {"salt", "nodes/a/token", "nodes/b/token"}


def test_a_founded_networks_keys_are_never_replaced(keys, tmp_path):
    before = made(keys, tmp_path)
    (tmp_path / "network.json").rename(tmp_path / "genesis.bin")
    with pytest.raises(ValueError, match="is missing"):
        made(keys, tmp_path)
    assert (tmp_path / "coordinator.env").read_bytes() == before["coordinator.env"]
