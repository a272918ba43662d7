"""What --address takes, and what it says when it cannot connect. These need no cluster."""

import socket
import sys

import pytest

from orchestrator.engine.address import Head, find_head
from orchestrator.engine.joining import joined
from orchestrator.errors import InputError, RunError

FILE = "metadata: {format: 1, token: secret}\nprovider: {head_ip: 127.0.0.1}\n"


@pytest.fixture
def port(monkeypatch):
    """Of something that listens, as a head would."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setattr("orchestrator.engine.address.CLIENT_PORT", server.getsockname()[1])
        yield server.getsockname()[1]


def test_a_cluster_file_gives_the_head_and_the_token_beside_it(tmp_path, port):
    (tmp_path / "cluster.yaml").write_text(FILE)
    (tmp_path / "secret").write_text("abc123\n")
    head = find_head(str(tmp_path / "cluster.yaml"))
    assert head == Head(f"ray://127.0.0.1:{port}", "abc123")
    assert "abc123" not in repr(head)


@pytest.mark.parametrize(
    ("text", "token", "complaint"),
    [
        (None, "abc", "cannot read .*cluster.yaml"),
        (FILE, None, "cannot read .*secret"),
        (FILE, "", "holds no token"),
        (FILE.replace("format: 1", "format: 2"), "abc", "has format 2"),
        ("ray:\n  hosts: {pi-1: }", "abc", "not a cluster file"),
        ("[", "abc", "not a cluster file"),
        ("", "abc", "not a cluster file"),
    ],
)
def test_a_bad_cluster_file_is_refused(tmp_path, text, token, complaint):
    for name, content in {"cluster.yaml": text, "secret": token}.items():
        if content is not None:
            (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=complaint):
        find_head(str(tmp_path / "cluster.yaml"))


@pytest.mark.parametrize("address", ["pi-1", "ray://pi-1", "http://pi-1:8265", "pi-1:x", "a..b:1", "x" * 300])
def test_a_malformed_address_is_refused(address):
    with pytest.raises(InputError, match="Allowed: a cluster"):
        find_head(address)


def test_a_head_that_is_down_is_reported():
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with pytest.raises(RunError, match=r"cannot reach the cluster's head .* refused"):
            find_head(f"ray://127.0.0.1:{closed.getsockname()[1]}")


def test_a_missing_extra_names_its_install_command(port, monkeypatch):
    monkeypatch.setitem(sys.modules, "grpc", None)
    with pytest.raises(InputError, match=r'pip install "\.\[cluster\]"'), joined(f"ray://127.0.0.1:{port}"):
        pass
