"""Runs peers on Ray actors. They keep time and exchange mail among themselves, while this watches."""

import pickle
from types import ModuleType

import numpy as np

from orchestrator.engine.actor import Pulse, Whereabouts
from orchestrator.engine.clocks import Watcher, combined, is_over
from orchestrator.engine.crew import Crew
from orchestrator.engine.inquest import inquest
from orchestrator.engine.memory import Size
from orchestrator.engine.placement import Actors, machines_of, seat
from orchestrator.errors import RunError
from orchestrator.results.testimony import Testimony, Usage
from orchestrator.scenario.plan import Plan

# Seconds between two looks at the actors. Under the virtual clock, each look holds up all of them.
_WALL_PULSE, _VIRTUAL_PULSE = 0.25, 1.0
_LONGEST_WAIT = 30.0  # for a letter that has been sent


def run_on_ray(ray: ModuleType, plan: Plan, actors: Actors, watch: Watcher) -> list[Testimony]:
    run = _Run(ray, plan, actors)
    try:
        run.drive(watch)
        return run.testimonies()
    finally:
        run.crew.dismiss()


class _Run:
    def __init__(self, ray: ModuleType, plan: Plan, actors: Actors) -> None:
        self._ray, self._plan, self._wall = ray, plan, plan.scenario.settings.clock == "wall"
        self._seats = seat(machines_of(ray), Size.of(plan.scenario, plan.setup.blocks), actors, self._wall)
        self._places: dict[int, Whereabouts] = {}
        self._under_way = False
        self.crew = Crew(ray, self._seats, self._wall, self._on_loss)

    def drive(self, watch: Watcher) -> None:
        crew, plan = self.crew, self._ray.put(pickle.dumps(self._plan, protocol=5))
        self._places = crew.work("prepare", plan)
        addresses = [self._places[index].address for index in range(len(self._seats))]
        runs = crew.call("run", addresses, [seat.peers for seat in self._seats])
        pulses, stuck_for = dict[int, Pulse](), 0.0
        interval = _WALL_PULSE if self._wall else _VIRTUAL_PULSE
        while runs:
            crew.harvest(runs, timeout=interval)
            before, pulses = pulses, crew.ask("pulse")
            self._under_way = all(pulse.under_way for pulse in pulses.values())
            status = combined(pulse.status for pulse in pulses.values())
            watch(status.rounds)
            if self._wall and is_over(self._plan, status):
                crew.call("stop")
            cut = self._dead_line(pulses) if pulses == before else None
            stuck_for = stuck_for + interval if cut else 0.0
            if cut and stuck_for > _LONGEST_WAIT:
                raise RunError(cut)

    def testimonies(self) -> list[Testimony]:
        handovers = self.crew.work("hand_over")
        posts = [
            Usage(seat.machine.name, self._places[index].pid, seat.machine.cores, len(seat.peers))
            for index, seat in enumerate(self._seats)
        ]
        return inquest(posts, handovers)

    def _dead_line(self, pulses: dict[int, Pulse]) -> str | None:
        """An actor waits for a letter that has been sent, if the sender is waiting too or is further on."""
        for index, pulse in pulses.items():
            for other in pulse.awaited & pulses.keys():
                if (pulses[other].steps, bool(pulses[other].awaited)) > (pulse.steps, False):
                    sender, receiver = (self._seats[end].machine.name for end in (other, index))
                    return (
                        f"no mail from {sender} has reached {receiver} ({self._places[index].address}) for "
                        f"{_LONGEST_WAIT:g} s. The machines must reach each other on every TCP port"
                    )
        return None

    def _on_loss(self, index: int, cause: str) -> None:
        what = f"an actor on {self._seats[index].machine.name} {cause}"
        if not self._wall:
            raise RunError(
                f"{what}. The virtual clock needs all of them. Run it again: the result is the same on fewer"
            )
        if not self._under_way:
            raise RunError(f"{what}, before the run began")
        left = np.concatenate([[], *(self._seats[index].peers for index in self.crew.actors)]).astype(int)
        if not self._plan.setup.measured_peers()[left].any():
            raise RunError(f"{what}, and no honest peer is left")
        self.crew.call("write_off", self._seats[index].peers)
