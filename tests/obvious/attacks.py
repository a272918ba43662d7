"""What attackers tell each honest peer about one transaction: True, False or None for silence."""

from statistics import median


def lies(strategy, initial_support, opinions, decided, heard, liars_asked, thresholds):
    """The dictionaries are by honest peer. `heard` holds the honest answers that each gets."""
    seen = [opinion for opinion in opinions.values() if opinion is not None]
    minority = sum(seen) / max(len(seen), 1) < 0.5
    e = {
        peer: opinions[peer] if decided[peer] else sum(heard[peer]) / max(len(heard[peer]), 1)
        for peer in heard
    }
    middle = median(e.values())
    low, high = thresholds
    if strategy == "oppose-initial":
        return dict.fromkeys(e, initial_support < 0.5)
    if strategy == "oppose-majority":
        return dict.fromkeys(e, minority)
    if strategy == "silent":
        return {peer: minority if bool(opinions[peer]) == minority else None for peer in e}
    if strategy == "berserk-uncertain" and not low <= middle <= high:
        return dict.fromkeys(e, middle < low)
    if strategy in ("berserk-split", "berserk-uncertain"):
        return {peer: e[peer] > middle for peer in e}
    assert strategy == "berserk-median"
    v, told = dict(e), {peer: False for peer in e if decided[peer]}
    while unanswered := [peer for peer in e if peer not in told]:
        like = median(v.values()) < (low + high) / 2
        peer = (max if like else min)(unanswered, key=lambda peer: (v[peer], peer))
        told[peer] = like
        answers = heard[peer] + [like] * liars_asked[peer]
        v[peer] = sum(answers) / max(len(answers), 1)
    return told
