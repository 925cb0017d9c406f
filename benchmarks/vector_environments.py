"""Steps a second through each Gymnasium vector environment, and the share of that time spent in C++."""

import time
from typing import Any

import gymnasium

import whimbrel

SECONDS = 2


class Timed:
    """Stands in for a fleet, and times its native call."""

    def __init__(self, fleet: Any) -> None:
        self.fleet = fleet
        self.seconds = 0.0

    def __getattr__(self, name: str) -> Any:
        return getattr(self.fleet, name)

    def advance(self, *arrays: Any) -> None:
        start = time.perf_counter()
        self.fleet.advance(*arrays)
        self.seconds += time.perf_counter() - start


for skill in whimbrel.skill_names():
    for copies in (64, 1024) if skill == "takeoff" else (4,):
        envs: Any = gymnasium.make_vec(f"whimbrel/{skill.capitalize()}-v0", copies)
        envs.reset(seed=0)
        envs._fleet = timed = Timed(envs._fleet)
        actions = 0.1 * envs.action_space.sample()
        steps, start = 0, time.perf_counter()
        while (seconds := time.perf_counter() - start) < SECONDS:
            envs.step(actions)
            steps += copies
        print(
            f"{skill}, {copies} copies: {steps / seconds:,.0f} steps/s, {timed.seconds / seconds:.0%} in C++"
        )
