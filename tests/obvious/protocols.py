"""Each protocol as one peer's dealings with one transaction. `step` returns whether it is final."""

import functools
import math
from fractions import Fraction

from scipy import stats


@functools.cache
def chance_above_half(likes, dislikes):
    return stats.beta.sf(0.5, likes + 1, dislikes + 1)


@functools.cache
def binomial_cdf(trials, chance):
    return stats.binom.cdf(range(trials + 1), trials, chance)


class Vote:
    def __init__(self, liked, params, quorum):
        self.liked, self.params, self.quorum = liked, params, quorum
        self.support, self.selected, self.weight = int(liked), False, 0
        self.history = []


class Allc(Vote):
    def step(self, round, answers, draw, beacon):
        rounds = self.params["episode_rounds"]
        self.t = (round - 1) % rounds + 1
        if self.t == 1:
            self.imagined = int((binomial_cdf(self.quorum, self.params["prior"]) <= draw("prior")).sum())
            self.real, self.weight = [], 0
        self.real += answers
        likes = self.imagined + sum(self.real)
        self.selected = self.select(likes, self.quorum + len(self.real), draw)
        self.weight += self.selected
        self.follow(answers, beacon)
        return self.t == rounds and self.conclude(rounds)

    def select(self, likes, votes, draw):
        return bool(draw("thompson") < chance_above_half(likes, votes - likes))

    def follow(self, answers, beacon):
        self.support = Fraction(sum(self.real) + 1, len(self.real) + 2)
        if self.real.count(True) != self.real.count(False):
            self.liked = self.real.count(True) > self.real.count(False)

    def conclude(self, rounds):
        self.history.append(self.weight < rounds / 2)
        return self.verdict(self.weight >= Fraction(4, 5) * rounds, self.history[-2:] == [True, True])

    def verdict(self, confirm, reject):
        self.liked = confirm or (self.liked and not reject)
        return confirm or reject


class Greedy(Allc):
    def select(self, likes, votes, draw):
        return likes / votes > 0.5


class EpsilonGreedy(Allc):
    def select(self, likes, votes, draw):
        epsilon = self.params["epsilon"]
        return draw("epsilon") < epsilon / 2 if draw("epsilon") < epsilon else likes / votes > 0.5


class Ucb(Allc):
    def select(self, likes, votes, draw):
        return likes / votes + math.sqrt(4 * math.log(self.t) / votes) > 0.5


class Guarded(Allc):
    def follow(self, answers, beacon):
        if answers:
            self.support = Fraction(sum(answers), len(answers))
            self.liked = self.support > 0.35 + 0.3 * beacon

    def conclude(self, rounds):
        counts = len(self.real) >= Fraction(2, 3) * self.quorum * (rounds - 1)
        self.history.append(Fraction(sum(self.real), len(self.real)) if counts else 0.5)
        two = ([0.5, *self.history])[-2:]
        heavy = self.weight >= Fraction(4, 5) * rounds
        return self.verdict(heavy and min(two) >= Fraction(72, 100), max(two) <= Fraction(28, 100))


class Majority(Vote):
    def threshold(self, beacon):
        return 0.5

    def step(self, round, answers, draw, beacon):
        if not answers:
            return False
        if self.history and self.history[-1] != self.liked:
            self.history.append(None)  # given up for the rival
        self.support = Fraction(sum(answers), len(answers))
        self.liked = self.support > self.threshold(beacon)
        self.history.append(self.liked)
        return self.history[-self.params["final_rounds"] :] == [self.liked] * self.params["final_rounds"]


class Fpc(Majority):
    def threshold(self, beacon):
        return 0.3 + 0.4 * beacon if self.history else 0.666


class Snowball(Vote):
    def step(self, round, answers, draw, beacon):
        winners = [value for value in (True, False) if answers.count(value) >= self.params["alpha"]]
        self.history.append(winners[0] if winners else None)
        self.support = Fraction(sum(answers), max(len(answers), 1))
        if winners and self.history[-self.params["final_rounds"] :] == winners * self.params["final_rounds"]:
            self.liked = winners[0]
            return True
        if self.history.count(True) != self.history.count(False):
            self.liked = self.history.count(True) > self.history.count(False)
        return False


RULES = {
    "allc": Allc,
    "allc-guarded": Guarded,
    "greedy": Greedy,
    "epsilon-greedy": EpsilonGreedy,
    "ucb": Ucb,
    "fpc": Fpc,
    "majority": Majority,
    "snowball": Snowball,
}
