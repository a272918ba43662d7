"""Where a node is, and what it takes to be let in."""

import os
import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from nodes.algorithm import Parameters
from orchestrator.errors import InputError, choices
from orchestrator.scenario.keys import KeyFault, validated
from orchestrator.scenario.text import decoded, lower_keys, read_toml


@dataclass(frozen=True)
class Endpoint:
    url: str
    token: str | None = field(default=None, repr=False)
    ca: str | None = field(default=None, repr=False)  # as PEM text, so that it can go to another machine


class _Node(Parameters):
    url: str
    name: str = ""
    token: str | None = None


class _File(Parameters):
    format: Literal[1] = 1
    ca: str | None = None
    nodes: list[_Node] = Field(min_length=1)

    @field_validator("nodes")
    @classmethod
    def _names_differ(cls, nodes: list[_Node]) -> list[_Node]:
        names = [node.name.lower() for node in nodes if node.name]
        if len(set(names)) < len(names):
            raise ValueError("two have the same name")
        return nodes


def endpoints(node: str) -> list[Endpoint]:
    """From a URL, an endpoints file, or FILE#NAME for one of a file's nodes."""
    if "://" in node:
        ca = os.environ.get("TANGLEBED_CA")
        return [_endpoint(node, os.environ.get("TANGLEBED_TOKEN"), _read_ca(Path(ca)) if ca else None)]
    file, _, name = (node, "", "") if Path(node).is_file() else node.partition("#")
    listing = _read_listing(Path(file))
    ca = _read_ca(Path(file).parent / Path(listing.ca).expanduser()) if listing.ca else None
    if found := [entry for entry in listing.nodes if name.lower() in ("", entry.name.lower())]:
        return [_endpoint(entry.url.strip(), entry.token, ca) for entry in found]
    raise InputError(f"{file} has no node {name}; {choices(name, (e.name for e in listing.nodes if e.name))}")


def _read_listing(path: Path) -> _File:
    try:
        return validated(_File, lower_keys(read_toml(path.read_bytes())))
    except OSError as error:
        allowed = "a URL that begins with http:// or https://, or an endpoints file"
        raise InputError(f"--node: cannot read {path}: {error.strerror}. Allowed: {allowed}") from None
    except (ValueError, KeyFault) as error:
        raise InputError(f"{path}: {error}") from None


def _endpoint(url: str, token: str | None, ca: str | None) -> Endpoint:
    if "@" in url:
        raise InputError("a node's URL cannot hold a password. Use TANGLEBED_TOKEN or an endpoints file")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or parts.query or parts.fragment:
        raise InputError(f"{url} is not a node's URL. Allowed: http[s]://HOST[:PORT][/PATH]")
    token = (token or "").strip()
    if not (token.isascii() and token.isprintable()):
        raise InputError(f"the token for {url} has a line break or another character that no JWT has")
    return Endpoint(url.rstrip("/"), token or None, ca)


def _read_ca(path: Path) -> str:
    try:
        text = decoded(path.read_bytes())
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=text)
    except ssl.SSLError, ValueError, TypeError:
        raise InputError(f"{path} holds no CA certificate in PEM form") from None
    except OSError as error:
        raise InputError(f"cannot read the CA file {path}: {error.strerror}") from None
    return text
