"""ALLC's episodes, shared by every protocol that changes only how a transaction is selected."""

from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from nodes.algorithm import Parameters
from nodes.compiled import inner, kernel
from nodes.draws import fold, unit
from nodes.voting.protocol import MAX_QUORUM, Poll, Protocol, peer_key

MAX_EPISODE_VOTES = 20_000
_GUIDE = 1024


class Episode(NamedTuple):
    """Counts since the episode began, with the poll's rows and columns."""

    likes: np.ndarray
    answers: np.ndarray
    imagined_likes: np.ndarray  # out of `quorum` imagined votes


class Episodic(Protocol):
    """A transaction gains a unit of weight in each round that selects it.

    At the end of an episode, 80% of the possible weight confirms it. Less than half, in two episodes
    in a row, rejects it. The opinion follows the majority of the episode's real votes.
    """

    class Params(Parameters):
        quorum: int = Field(50, ge=1, le=MAX_QUORUM)
        episode_rounds: int = Field(10, ge=2, le=255)
        prior: float = Field(0.95, ge=0, le=1)

        @model_validator(mode="after")
        def _counts_fit(self) -> Self:
            if self.quorum * self.episode_rounds > MAX_EPISODE_VOTES:
                raise ValueError(f"quorum times episode_rounds must be at most {MAX_EPISODE_VOTES}")
            return self

    rewards = True
    weights: np.ndarray

    def prepare(self) -> None:
        self.weights = self.context.per_block(np.uint8)
        self._failed = self.context.per_block(np.bool_)
        self._prior = _binomial_cdf(self.quorum, self.params.prior)

    @classmethod
    def lacks(cls) -> str | None:
        return "select" if cls.select is Episodic.select else super().lacks()

    def step_of(self, round: int) -> int:
        """A round's place in its episode, from 1."""
        return (round - 1) % self.params.episode_rounds + 1

    def admits(self, round: int) -> bool:
        return self.step_of(round) == 1

    def asks(self, round: int) -> bool:
        return self.step_of(round) > 1

    def select(self, poll: Poll, episode: Episode) -> None:
        """Write `poll.selected`."""
        raise NotImplementedError

    def decide(self, poll: Poll) -> None:
        episode = self._episode(poll)
        _count(poll, episode)
        self.select(poll, episode)
        _weigh(poll, self.weights)
        self.follow(poll, episode)
        if self.step_of(poll.round) == self.params.episode_rounds:
            self.conclude(poll, episode)

    def follow(self, poll: Poll, episode: Episode) -> None:
        """Update the opinions."""
        _follow_majority(poll, episode)

    def conclude(self, poll: Poll, episode: Episode) -> None:
        """End the episode."""
        weights, failed = self.weights[:, poll.span], self._failed[:, poll.span]
        low = weights < -(-self.params.episode_rounds // 2)
        self.settle(poll, confirm=self.heavy(poll), reject=low & failed)
        np.copyto(failed, low, where=poll.voting)

    def heavy(self, poll: Poll) -> np.ndarray:
        return self.weights[:, poll.span] >= -(-4 * self.params.episode_rounds // 5)

    @staticmethod
    def settle(poll: Poll, confirm: np.ndarray, reject: np.ndarray) -> None:
        poll.final[:] = confirm | reject
        poll.liked[:] = confirm | (poll.liked & ~reject)

    def _episode(self, poll: Poll) -> Episode:
        # Transactions join the vote only as an episode begins, so the columns stay the same.
        if self.step_of(poll.round) == 1:
            shape = poll.voting.shape
            self._counts = Episode(*(np.zeros(shape, np.uint16) for _ in Episode._fields))
            self.weights[:, poll.span] *= ~poll.voting
            _imagine(self.context.key("prior"), poll, self._prior, self._counts.imagined_likes)
        return self._counts


def _binomial_cdf(trials: int, chance: float) -> np.ndarray:
    mass = np.ones(1)
    for _ in range(trials):
        mass = np.convolve(mass, [1 - chance, chance])
    return np.append(np.cumsum(mass[:-1]), 1.0)


@kernel
def _imagine(key: int, poll: Poll, cdf: np.ndarray, imagined_likes: np.ndarray) -> None:
    """Draw the prior's likes by inverting their distribution. A guide table shortens the search."""
    guide = np.searchsorted(cdf, np.arange(_GUIDE) / _GUIDE, side="right")
    for row in range(len(imagined_likes)):
        own = peer_key(key, poll, row)
        for column in range(imagined_likes.shape[1]):
            draw = unit(fold(own, poll.start + column))
            likes = guide[int(draw * _GUIDE)]
            while cdf[likes] <= draw:
                likes += 1
            imagined_likes[row, column] = likes


@kernel
def _count(poll: Poll, episode: Episode) -> None:
    _add(episode.likes.ravel(), poll.likes.ravel())
    _add(episode.answers.ravel(), poll.answers.ravel())


@kernel
def _weigh(poll: Poll, weights: np.ndarray) -> None:
    for row in range(len(weights)):
        own, voting, selected = weights[row, poll.start :], poll.voting[row], poll.selected[row]
        for column in range(len(voting)):
            own[column] += voting[column] & selected[column]


@inner
def _add(totals: np.ndarray, counts: np.ndarray) -> None:
    for index in range(len(totals)):
        totals[index] += counts[index]


@kernel
def _follow_majority(poll: Poll, episode: Episode) -> None:
    """A tie keeps the opinion."""
    likes, answers = episode.likes.ravel(), episode.answers.ravel()
    liked, support = poll.liked.ravel(), poll.support.ravel()
    for cell in range(len(likes)):
        margin = 2 * np.int32(likes[cell]) - np.int32(answers[cell])
        liked[cell] = (margin > 0) | ((margin == 0) & liked[cell])
    for cell in range(len(likes)):
        support[cell] = (np.float32(likes[cell]) + np.float32(1)) / (
            np.float32(answers[cell]) + np.float32(2)
        )
