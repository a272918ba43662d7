"""Voting protocols, one to a file, and the voter that runs them."""

PROTOCOLS = {
    "allc": "nodes.voting.allc:Allc",
}
