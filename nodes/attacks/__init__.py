"""Attacks, one family to a file."""

ATTACKS = {
    "oppose-initial": "nodes.attacks.cautious:OpposeInitial",
    "oppose-majority": "nodes.attacks.cautious:OpposeMajority",
    "berserk-split": "nodes.attacks.berserk:Split",
    "berserk-uncertain": "nodes.attacks.berserk:Uncertain",
    "berserk-median": "nodes.attacks.berserk:Median",
    "silent": "nodes.attacks.cautious:Silent",
    "ambush": "nodes.attacks.ambush:Ambush",
    "lazy": "nodes.attacks.spam:Lazy",
    "flood": "nodes.attacks.spam:Flood",
    "blowball": "nodes.attacks.spam:Blowball",
    "selfish": "nodes.attacks.selfish:Selfish",
    "sybil": "nodes.attacks.sybil:Sybil",
    "parasite-chain": "nodes.attacks.double_spend:ParasiteChain",
    "splitting": "nodes.attacks.double_spend:Splitting",
}
