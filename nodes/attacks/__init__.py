"""Attacks, one family to a file."""

ATTACKS = {
    "oppose-initial": "nodes.attacks.cautious:OpposeInitial",
    "oppose-majority": "nodes.attacks.cautious:OpposeMajority",
    "berserk-split": "nodes.attacks.berserk:Split",
    "berserk-uncertain": "nodes.attacks.berserk:Uncertain",
    "berserk-median": "nodes.attacks.berserk:Median",
}
