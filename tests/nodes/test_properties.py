"""What must hold of a peer whatever the network does to its messages."""

from unittest import mock

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from nodes.columns import Runs
from nodes.messages import Batch
from nodes.opinions import CONFIRMED, REJECTED, UNSEEN
from nodes.peer import Group
from nodes.setup import NONE
from nodes.tangle.views import VISIBLE
from nodes.voting import PROTOCOLS
from tests.helpers import finished_host, plan_of, views_of

SMALL = {
    "network": {"peers": 9, "degree": 4, "jitter": 0.2, "loss": 0.05},
    "workload": {"transactions": 25, "rate": 8.0, "invalid": 2, "double_spends": 4},
    "voting": {"max_rounds": 25},
    "tips": {"selector": "uniform"},
}
seeded = settings(derandomize=True, deadline=None, max_examples=20, database=None)
seeds, protocols = st.integers(0, 2**32), st.sampled_from(list(PROTOCOLS))


def host_after(plan, tamper, after_round=lambda host: None):
    """A run in which `tamper` gets each step's inbox first."""
    step = Group.step
    with mock.patch.object(Group, "step", lambda group, inbox, *times: step(group, tamper(inbox), *times)):
        return finished_host(plan, after_round)


def state_of(host):
    views = views_of(host)
    opinions = views.opinions
    arrays = views.blocks.parents, views.arrived_at, opinions.status, opinions.liked, opinions.support
    return [array.tobytes() for array in (*arrays, opinions.decided_at)]


@seeded
@given(seeds, protocols, st.sampled_from([0, 0.3, 1]))
def test_order_and_repetition_change_nothing(seed, protocol, repeated):
    rng, plan = np.random.default_rng(seed), plan_of(SMALL, seed=seed, voting__protocol=protocol)

    def shuffled(inbox):
        pieces = []
        for kind, messages, content in inbox:
            # A repeated query or request would be answered twice, with a second chance against loss.
            again = messages[rng.random(len(messages)) < repeated * (kind.name in ("BLOCK", "ANSWER"))]
            mixed = np.concatenate([messages, again])
            mixed = mixed[rng.permutation(len(mixed))]
            pieces += [Batch(kind, piece, content) for piece in np.array_split(mixed, 2) if len(piece)]
        return [pieces[index] for index in rng.permutation(len(pieces))]

    assert state_of(host_after(plan, shuffled)) == state_of(finished_host(plan))


@seeded
@given(seeds, protocols, st.floats(0, 0.9), st.floats(0, 0.9))
def test_a_peer_stays_consistent_under_loss_and_late_repeats(seed, protocol, lost, repeated):
    rng, plan = np.random.default_rng(seed), plan_of(SMALL, seed=seed, voting__protocol=protocol)
    rival, echoes, decided = plan.setup.schedule.rival, [], {}

    def unreliable(inbox):
        kept = [
            batch._replace(messages=batch.messages[rng.random(len(batch.messages)) >= lost])
            for batch in inbox
        ]
        now = max((batch.messages["time"].max() for batch in inbox), default=None)
        late = [echoes.pop(rng.integers(len(echoes))) for _ in range(min(len(echoes), 2) if now else 0)]
        for batch in late:
            batch.messages["time"] = now
        echoes.extend(
            batch._replace(messages=batch.messages.copy()) for batch in kept if rng.random() < repeated
        )
        return [batch for batch in kept + late if len(batch.messages)]

    def check(host):
        views = views_of(host)
        status, seen = views.opinions.status, views.stage == VISIBLE
        assert (seen == (status != UNSEEN)).all()
        for row, log in enumerate(views.log):
            order = log[: views.visible[row]].tolist()
            assert sorted(order) == np.flatnonzero(seen[row]).tolist()
            for place, block in enumerate(order):
                assert set(views.blocks.parents[block]) <= {NONE, *order[:place]}
        if plan.setup.votes:
            liked = views.opinions.liked & seen
            assert not (liked & liked[:, rival])[:, rival != NONE].any()
            assert (host._group._voter._poll.answers <= host._group._protocol.quorum).all()
            assert all(status[cell] == verdict for cell, verdict in decided.items())
            decided.update(
                (tuple(cell), status[tuple(cell)])
                for cell in np.argwhere((status == CONFIRMED) | (status == REJECTED))
            )

    assert views_of(host_after(plan, unreliable, check)).visible.sum() > plan.setup.peers


@seeded
@given(seeds, st.integers(0, 12), st.integers(0, 12))
def test_a_table_without_its_repeated_columns_comes_back_whole(seed, start, width):
    rng = np.random.default_rng(seed)
    table = rng.integers(0, 2, (3, 24), np.uint8).repeat(rng.integers(1, 5, 24), axis=1).copy()
    span = slice(start, start + width)
    runs = Runs.of([table], span)
    squeezed = runs.squeeze(table)
    assert (squeezed[:, 1:] != squeezed[:, :-1]).any(axis=0).all()
    assert np.array_equal(runs.spread(squeezed), table[:, span])
