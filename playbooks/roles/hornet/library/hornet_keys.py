"""An Ansible module for the control machine: a network's secrets, each made once.

They go to files and never into the result, so no verbosity can print one.
"""

import base64
import hashlib
import hmac
import ipaddress
import json
import os
import secrets
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from ansible.module_utils.basic import AnsibleModule
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

MILESTONE_KEYS = 2
LIFETIME = timedelta(days=3650)
_BASE58 = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"


class Folder:
    """Private files, each written whole or not at all."""

    def __init__(self, path: Path) -> None:
        self.path, self.changed = path, False

    def has(self, name: str) -> bool:
        return (self.path / name).exists()

    def read(self, name: str) -> bytes:
        return (self.path / name).read_bytes()

    def key(self, name: str) -> Any:
        return serialization.load_pem_private_key(self.read(name), None)

    def write(self, name: str, content: bytes) -> None:
        if self.has(name) and self.read(name) == content:
            return
        target = self.path / name
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=target.parent, delete=False) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        Path(file.name).replace(target)
        self.changed = True

    def write_once(self, name: str, content: bytes) -> None:
        if not self.has(name):
            self.write(name, content)


def provide(folder: Folder, settings: dict[str, Any], nodes: dict[str, str]) -> dict[str, str]:
    """Makes what is missing. `nodes` gives each node's HTTPS name, and the result its peer id."""
    if not folder.has("network.json"):
        if folder.has("genesis.bin"):
            raise ValueError("network.json is missing. Bring it back, or delete the folder to start anew")
        _found(folder, settings)
    folder.write_once("salt", secrets.token_hex(32).encode())
    return {node: _enrol(folder, node, name) for node, name in nodes.items()}


def _found(folder: Folder, settings: dict[str, Any]) -> None:
    """What all nodes share. The record comes last, so that a folder with a record is complete."""
    signers = [Ed25519PrivateKey.generate() for _ in range(MILESTONE_KEYS)]
    mint, authority = Ed25519PrivateKey.generate(), ec.generate_private_key(ec.SECP256R1())
    network_id = secrets.token_hex(8)
    folder.write(".gitignore", b"*\n")
    folder.write(
        "coordinator.env", f"COO_PRV_KEYS={','.join(_pair(key).hex() for key in signers)}\n".encode()
    )
    folder.write("mint.key", _pem(mint))
    folder.write("ca.key", _pem(authority))
    folder.write("ca.pem", _authority_certificate(authority, f"tanglebed network {network_id}"))
    public = {
        "id": network_id,
        "milestone_keys": [_public(key).hex() for key in signers],
        "mint_address": hashlib.blake2b(_public(mint), digest_size=32).hexdigest(),
    }
    folder.write("network.json", json.dumps(settings | public, indent=2).encode())


def _enrol(folder: Folder, node: str, https_name: str) -> str:
    """A node's identity, token and certificate. Returns its peer id."""
    home = f"nodes/{node}"
    folder.write_once(f"{home}/identity.key", _pem(Ed25519PrivateKey.generate()))
    identity = folder.key(f"{home}/identity.key")
    folder.write(f"{home}/token", _token(identity, folder.read("salt").decode().strip()))

    folder.write_once(f"{home}/tls.key", _pem(ec.generate_private_key(ec.SECP256R1())))
    key, names = folder.key(f"{home}/tls.key"), _alternative_names(https_name)
    if not (folder.has(f"{home}/tls.pem") and _certifies(folder.read(f"{home}/tls.pem"), key, names)):
        folder.write(f"{home}/tls.pem", _node_certificate(folder, key, names))
    return _peer_id(identity)


def _public(key: Ed25519PrivateKey) -> bytes:
    return key.public_key().public_bytes_raw()


def _pair(key: Ed25519PrivateKey) -> bytes:
    """Go's form of a private key."""
    return key.private_bytes_raw() + _public(key)


def _pem(key: Any) -> bytes:
    form = serialization.PrivateFormat.PKCS8
    return key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption())


def _libp2p(key: bytes) -> bytes:
    """A protobuf of the key's type, where 1 is Ed25519, and its bytes."""
    return bytes([0x08, 1, 0x12, len(key)]) + key


def _peer_id(identity: Ed25519PrivateKey) -> str:
    """The public key as an identity multihash in base 58, whose leading zero byte is written 1."""
    key = _libp2p(_public(identity))
    number, digits = int.from_bytes(bytes([len(key)]) + key), ""
    while number:
        number, digit = divmod(number, 58)
        digits = _BASE58[digit] + digits
    return "1" + digits


def _token(identity: Ed25519PrivateKey, salt: str) -> bytes:
    """As `hornet tool jwt-api` makes it, but with no dates: a Pi that boots with an old clock takes it."""

    def encoded(part: bytes) -> bytes:
        return base64.urlsafe_b64encode(part).rstrip(b"=")

    parts = {"alg": "HS256", "typ": "JWT"}, {"aud": _peer_id(identity), "sub": salt}
    signed = b".".join(encoded(json.dumps(part).encode()) for part in parts)
    return signed + b"." + encoded(hmac.digest(_libp2p(_pair(identity)), signed, "sha256"))


def _alternative_names(name: str) -> x509.SubjectAlternativeName:
    try:
        return x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(name))])
    except ValueError:
        return x509.SubjectAlternativeName([x509.DNSName(name)])


def _certifies(pem: bytes, key: Any, names: x509.SubjectAlternativeName) -> bool:
    certificate = x509.load_pem_x509_certificate(pem)
    named = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
    return named == names and certificate.public_key() == key.public_key()


def _draft(name: str, key: Any, issuer: x509.Name | None = None) -> x509.CertificateBuilder:
    subject, now = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)]), datetime.now(UTC)
    return (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(issuer or subject)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))
        .not_valid_after(now + LIFETIME)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(x509.BasicConstraints(ca=issuer is None, path_length=None), critical=True)
    )


def _authority_certificate(key: Any, name: str) -> bytes:
    usage = x509.KeyUsage(
        key_cert_sign=True,
        crl_sign=True,
        digital_signature=False,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    return _signed(_draft(name, key).add_extension(usage, critical=True), key)


def _node_certificate(folder: Folder, key: Any, names: x509.SubjectAlternativeName) -> bytes:
    signer = folder.key("ca.key")
    draft = _draft("Hornet node", key, x509.load_pem_x509_certificate(folder.read("ca.pem")).subject)
    for extension in (
        names,
        x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()),
    ):
        draft = draft.add_extension(extension, critical=False)
    return _signed(draft, signer)


def _signed(draft: x509.CertificateBuilder, signer: Any) -> bytes:
    return draft.sign(signer, hashes.SHA256()).public_bytes(serialization.Encoding.PEM)


def main() -> None:
    kinds = {"folder": "path", "settings": "dict", "nodes": "dict"}
    module = AnsibleModule({name: {"type": kind, "required": True} for name, kind in kinds.items()})
    os.umask(0o077)
    folder = Folder(Path(module.params["folder"]))
    try:
        peer_ids = provide(folder, module.params["settings"], module.params["nodes"])
    except (OSError, ValueError) as error:
        module.fail_json(msg=f"Cannot use the network's keys in {folder.path}: {error}")
    module.exit_json(changed=folder.changed, peer_ids=peer_ids)


if __name__ == "__main__":
    main()
