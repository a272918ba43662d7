"""Gossip as one queue of events, handled one at a time."""

import heapq

from nodes.messages import Kind
from tests.obvious.draws import arrival

TICK, BLOCK, OWN, REQUEST = range(4)


def spread(plan, parents, rounds):
    """When each peer had each block and its past, and how many messages it sent. All blocks are liked."""
    setup, peers = plan.setup, range(plan.setup.peers)
    neighbours = [
        setup.neighbours[setup.neighbour_starts[p] : setup.neighbour_starts[p + 1]].tolist() for p in peers
    ]
    solid, source, sent = [{0: 0.0} for _ in peers], [{0: None} for _ in peers], [0 for _ in peers]
    events = [
        (round * setup.round_time, TICK, round + 1, 0, 0) for round in range(rounds if setup.lossy else 0)
    ]
    for block in range(1, setup.blocks):
        events.append(
            (setup.schedule.time[block] + setup.issue_delay, OWN, block, 0, setup.schedule.issuer[block])
        )
    heapq.heapify(events)

    summaries = [[] for _ in peers]  # on their way to each, which takes less than a round

    def send(kind, time, sender, receiver, block):
        sent[sender] += 1
        if (when := arrival(plan, kind, time, sender, receiver, block)) is not None:
            heapq.heappush(events, (when, BLOCK if kind == Kind.BLOCK else REQUEST, block, sender, receiver))

    def ask_for_parents(time, peer, block, whom):
        for parent in parents[block]:
            if parent not in source[peer]:
                send(Kind.REQUEST, time, peer, whom, parent)

    def pass_on_what_is_complete(time, peer):
        for block in sorted(source[peer].keys() - solid[peer].keys()):
            if all(parent in solid[peer] for parent in parents[block]):
                solid[peer][block] = time
                for neighbour in neighbours[peer]:
                    if neighbour != source[peer][block]:
                        send(Kind.BLOCK, time, peer, neighbour, block)

    def old_blocks(peer, horizon):
        return {block for block in solid[peer] if block < horizon}

    def repair(time, round, peer, heard):
        partner = neighbours[peer][round % len(neighbours[peer])]
        for block in source[peer].keys() - solid[peer].keys():
            ask_for_parents(time, peer, block, partner)
        tips = solid[peer].keys() - {parent for block in solid[peer] for parent in parents[block]}
        for asker, horizon, theirs in heard:
            if theirs != old_blocks(peer, horizon):
                for tip in tips:
                    if tip and solid[peer][tip] < time - setup.round_time:
                        send(Kind.BLOCK, time, peer, asker, tip)
        horizon = int((setup.schedule.time < time - setup.round_time - setup.delay).sum())
        sent[peer] += 1
        if arrival(plan, Kind.SUMMARY, time, peer, partner, horizon) is not None:
            summaries[partner].append((peer, horizon, old_blocks(peer, horizon)))

    while events and events[0][0] < rounds * setup.round_time:
        time, what, block, sender, peer = heapq.heappop(events)
        if what == TICK:
            heard, summaries = summaries, [[] for _ in peers]
            for peer in peers:
                repair(time, block, peer, heard[peer])
        elif what == REQUEST:
            if block in solid[peer]:
                send(Kind.BLOCK, time, peer, sender, block)
        elif block not in source[peer]:
            source[peer][block] = sender if what == BLOCK else None
            ask_for_parents(time, peer, block, sender)
            pass_on_what_is_complete(time, peer)
    return solid, sent
