"""A run's Ray actors, as the coordinator sees them: it calls them all at once, and learns which are lost."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

from orchestrator.engine.actor import HostActor
from orchestrator.engine.placement import Seat
from orchestrator.errors import RunError

LONGEST_SILENCE = 60.0  # seconds; Ray reports most losses sooner

Calls = dict[int, Any]  # by actor: calls under way


class Crew:
    """`on_loss` gets an actor's number and the cause. If it returns, the others go on without that one."""

    def __init__(
        self, ray: ModuleType, seats: list[Seat], wall: bool, on_loss: Callable[[int, str], None]
    ) -> None:
        self._ray, self._on_loss = ray, on_loss
        remote = ray.remote(num_cpus=0, max_concurrency=2, enable_task_events=False)(HostActor)
        secret = secrets.token_bytes(32)
        self.actors = {
            index: remote.options(label_selector={"ray.io/node-id": seat.machine.node}).remote(secret, wall)
            for index, seat in enumerate(seats)
        }
        self._hired = list(self.actors.values())

    def call(self, method: str, *arguments: Any) -> Calls:
        return {index: getattr(actor, method).remote(*arguments) for index, actor in self.actors.items()}

    def harvest(self, calls: Calls, timeout: float) -> dict[int, Any]:
        """Wait until all have ended or the time is up. Take out those that have, and return their results."""
        for index in calls.keys() - self.actors.keys():
            del calls[index]
        ended = set(
            self._ray.wait(list(calls.values()), num_returns=len(calls), timeout=timeout)[0] if calls else []
        )
        results = {}
        for index in [index for index, call in calls.items() if call in ended]:
            with self._minding(index):
                results[index] = self._ray.get(calls.pop(index))
        return results

    def ask(self, method: str, *arguments: Any) -> dict[int, Any]:
        """For questions that take no time: an actor that does not answer is lost."""
        calls, answers = self.call(method, *arguments), dict[int, Any]()
        for _ in range(int(LONGEST_SILENCE)):  # Counted, as this process may itself be suspended for a while.
            answers |= self.harvest(calls, timeout=1)
        for index in calls:
            self._lose(index, f"has not answered for {LONGEST_SILENCE:g} s")
        return answers

    def work(self, method: str, *arguments: Any) -> dict[int, Any]:
        """For calls that may take long. Meanwhile the actors must show that they are there."""
        calls, results = self.call(method, *arguments), dict[int, Any]()
        while calls:
            results |= self.harvest(calls, timeout=5)
            if calls:
                self.ask("pulse")
        return results

    def dismiss(self) -> None:
        for actor in self._hired:
            self._ray.kill(actor)

    @contextmanager
    def _minding(self, index: int) -> Iterator[None]:
        errors = self._ray.exceptions
        try:
            yield
        except errors.RayTaskError as error:
            raise (error.cause if isinstance(error.cause, RunError) else error) from None
        except errors.OutOfMemoryError:
            self._lose(index, "ran out of memory")
        except errors.RayActorError, errors.ActorUnschedulableError, errors.ObjectLostError:
            self._lose(index, "died: its process was killed, ran out of memory or lost its machine")

    def _lose(self, index: int, cause: str) -> None:
        self._ray.kill(self.actors.pop(index))
        self._on_loss(index, cause)
