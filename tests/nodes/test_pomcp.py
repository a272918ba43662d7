import functools

import pytest

from benchmarks.tiger import LISTEN, OPEN_LEFT, OPEN_RIGHT, Tiger, act
from nodes.tips.pomcp import new_search

DISCOUNT = 0.95


@functools.cache
def exact_values(left, depth):
    """Each action's value, by recursion over beliefs."""
    if depth == 0:
        return (0.0,)
    afresh = DISCOUNT * max(exact_values(0.5, depth - 1))
    hears_left = 0.85 * left + 0.15 * (1 - left)
    heard = [(hears_left, 0.85 * left / hears_left), (1 - hears_left, 0.15 * left / (1 - hears_left))]
    listen = -1 + DISCOUNT * sum(
        chance * max(exact_values(round(belief, 9), depth - 1)) for chance, belief in heard
    )
    return 10 - 110 * left + afresh, 10 - 110 * (1 - left) + afresh, listen


def belief_after(growls_left):
    return 1 / (1 + (0.15 / 0.85) ** growls_left)


def search(depth, simulations, tree_temperature=4):
    return new_search(
        3,
        2,
        simulations=simulations,
        depth=depth,
        discount=DISCOUNT,
        exploration=80,
        tree_temperature=tree_temperature,
        temperature=0.01,
    )


@pytest.mark.parametrize(
    ("growls_left", "best"),
    [
        (-3, OPEN_LEFT),
        (-2, OPEN_LEFT),
        (-1, LISTEN),
        (0, LISTEN),
        (1, LISTEN),
        (2, OPEN_RIGHT),
        (3, OPEN_RIGHT),
    ],
)
def test_it_listens_until_one_side_leads_by_two_growls(growls_left, best):
    left = belief_after(growls_left)
    values = exact_values(left, 4)
    assert values.index(max(values)) == best
    tree = search(depth=4, simulations=200_000)
    assert [act(tree, Tiger(left), key) for key in range(5)] == [best] * 5


def test_its_values_approach_the_exact_ones():
    tree = search(depth=3, simulations=1_000_000, tree_temperature=1)
    assert act(tree, Tiger(0.5), 1) == LISTEN
    assert tree.values[0, LISTEN] == pytest.approx(exact_values(0.5, 3)[LISTEN], abs=0.3)
