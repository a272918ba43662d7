import struct

from nodes.draws import key_for


def fold(key, *values):
    for value in values:
        z = (key + (int(value) + 1) * 0x9E3779B97F4A7C15) % 2**64
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
        key = z ^ z >> 31
    return key


def unit(key):
    return (key >> 11) / 2**53


def draw(plan, purpose, *values):
    return unit(fold(key_for(plan.setup.seed, purpose), *values))


def arrival(plan, kind, time, sender, receiver, subject):
    """When a message arrives, or None if it is lost."""
    network = plan.scenario.settings.network
    (bits,) = struct.unpack("q", struct.pack("d", time))
    key = fold(
        key_for(plan.setup.seed, "links"), bits, int(sender) << 32 | int(receiver), int(subject) << 8 | kind
    )
    return (
        None if unit(key) < network.loss else time + (network.latency + network.jitter * unit(fold(key, 0)))
    )


def quorum(plan, round, asker, size, distinct):
    others = [peer for peer in range(plan.setup.peers) if peer != asker]
    chosen = []
    for slot in range(size):
        last = len(others) - size + slot if distinct else len(others) - 1
        index = int(draw(plan, "quorum", round, asker, slot) * (last + 1))
        chosen.append(last if distinct and index in chosen else index)
    return [others[index] for index in chosen]
