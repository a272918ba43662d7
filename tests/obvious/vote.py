"""A whole vote, one peer, one transaction and one message at a time."""

from nodes.messages import Kind
from orchestrator.scenario.workload import leanings
from tests.obvious import attacks, draws
from tests.obvious.protocols import RULES


class Network:
    def __init__(self, plan, seen_at):
        """`seen_at[peer][tx]` is when the peer got the transaction."""
        self.plan, self.setup, self.seen_at = plan, plan.setup, seen_at
        self.name, self.params = plan.scenario.settings.voting.protocol, plan.scenario.protocol.settings
        self.peers, self.rival = range(self.setup.peers), self.setup.schedule.rival
        self.leanings = leanings(self.setup, self.peers)
        self.votes = [{} for _ in self.peers]
        self.joined = [{} for _ in self.peers]  # the round in which each transaction joined the vote
        self.decided = [{} for _ in self.peers]  # when
        self.reward = [0 for _ in self.peers]

    def run(self, rounds):
        episode = self.params.get("episode_rounds")
        for round in range(1, rounds + 1):
            began, end = (round - 1) * self.setup.round_time, round * self.setup.round_time
            self.notice(began)
            if not episode or round % episode == 1:
                for peer in self.peers:
                    self.joined[peer] = dict.fromkeys(self.votes[peer], round) | self.joined[peer]
            lies = self.lies(round, began)
            self.notice(end)
            silent = episode and round % episode == 1
            heard = [[] if silent else self.ask(peer, round, began, lies) for peer in self.peers]
            for peer in self.peers:
                self.decide(peer, round, heard[peer], end)
        return self

    def notice(self, before):
        for peer in self.peers:
            for time, tx in sorted((time, tx) for tx, time in self.seen_at[peer].items()):
                if tx and time < before and tx not in self.votes[peer]:
                    rival = self.votes[peer].get(self.rival[tx])
                    liked = bool(self.leanings[peer, tx]) and not (rival and rival.liked)
                    self.votes[peer][tx] = RULES[self.name](liked, self.params, self.params["quorum"])
                    if rival and rival.liked and self.rival[tx] in self.decided[peer]:
                        self.decided[peer][tx] = time

    def quorum(self, peer, round):
        return draws.quorum(
            self.plan, round, peer, self.params["quorum"], self.name not in ("fpc", "majority")
        )

    def opinion(self, peer, tx):
        return self.votes[peer][tx].liked if tx in self.votes[peer] else None

    def lies(self, round, began):
        """By liar, then transaction, then asker."""
        entries = self.plan.scenario.settings.attacks
        active = [
            (entry, role)
            for entry, role in zip(entries, self.setup.roles, strict=True)
            if role.start <= began
        ]
        honest = [peer for peer in self.peers if not any(peer in role.peers for _, role in active)]
        quorums = {peer: self.quorum(peer, round) for peer in honest}
        told = {int(liar): {} for _, role in active for liar in role.peers}
        for tx in range(1, self.setup.blocks) if active else ():
            opinions = {peer: self.opinion(peer, tx) for peer in honest}
            decided = {peer: tx in self.decided[peer] for peer in honest}
            heard = {p: [opinions[q] for q in quorums[p] if opinions.get(q) is not None] for p in honest}
            liars_asked = {peer: sum(asked in told for asked in quorums[peer]) for peer in honest}
            first = [
                self.joined[p].get(tx) == round and not decided[p]
                for p in honest
                if tx in self.joined[p] or decided[p]
            ]
            thresholds = {"majority": (0.5, 0.5), "allc-guarded": (0.35, 0.65)}.get(self.name, (0.3, 0.7))
            if self.name == "fpc" and first.count(True) > first.count(False):
                thresholds = (0.666, 0.666)
            for entry, role in active:
                support = self.setup.schedule.initial_support[tx]
                lie = attacks.lies(entry.strategy, support, opinions, decided, heard, liars_asked, thresholds)
                for liar in role.peers:
                    told[liar][tx] = lie
        return told

    def ask(self, peer, round, began, lies):
        answers = []
        for slot, asked in enumerate(self.quorum(peer, round)):
            there = draws.arrival(self.plan, Kind.QUERY, began, peer, asked, slot)
            if there is None or draws.arrival(self.plan, Kind.ANSWER, there, asked, peer, slot) is None:
                continue
            if asked in lies:
                answers.append({tx: told.get(peer) for tx, told in lies[asked].items()})
            else:
                answers.append(
                    {tx: v.liked for tx, v in self.votes[asked].items() if self.seen_at[asked][tx] <= there}
                )
        return answers

    def decide(self, peer, round, answers, now):
        votes, decided = self.votes[peer], self.decided[peer]
        pending = [tx for tx in self.joined[peer] if tx not in decided]
        before, final = {tx: votes[tx].liked for tx in pending}, {}
        for tx in pending:
            heard = [answer[tx] for answer in answers if answer.get(tx) is not None]
            beacon = draws.draw(
                self.plan, "beacon", round, tx if self.rival[tx] < 0 else min(tx, self.rival[tx])
            )
            final[tx] = votes[tx].step(
                round, heard, lambda why, tx=tx: draws.draw(self.plan, why, round, peer, tx), beacon
            )
            self.reward[peer] += sum(heard) * (votes[tx].selected and self.setup.honestly_issued()[tx])
        for tx in pending:
            rival = int(self.rival[tx])
            if votes[tx].liked and rival in votes and votes[rival].liked:
                claims = [
                    (final[t], votes[t].support, before[t], -t) if t in final else (-1,) for t in (tx, rival)
                ]
                loser = rival if claims[0] > claims[1] else tx
                votes[loser].liked, final[loser] = False, False
        for tx in pending:
            if final[tx]:
                decided[tx] = now
                if votes[tx].liked and self.rival[tx] in votes:
                    decided.setdefault(int(self.rival[tx]), now)
