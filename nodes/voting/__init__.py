"""Voting protocols, one to a file, and the voter that runs them."""

PROTOCOLS = {
    "allc": "nodes.voting.allc:Allc",
    "allc-guarded": "nodes.voting.guarded:Guarded",
    "greedy": "nodes.voting.greedy:Greedy",
    "epsilon-greedy": "nodes.voting.greedy:EpsilonGreedy",
    "ucb": "nodes.voting.ucb:Ucb",
    "fpc": "nodes.voting.fpc:Fpc",
    "majority": "nodes.voting.fpc:Majority",
    "snowball": "nodes.voting.snowball:Snowball",
    "none": "nodes.voting.classical:Classical",
}
