"""Whimbrel teaches a multirotor to fly by sight."""

import gymnasium

from whimbrel._core import (
    InputError,
    JobError,
    Model,
    Scenarios,
    Simulation,
    TakeoffFleet,
    World,
    __version__,
    skill_names,
)
from whimbrel.commands import command
from whimbrel.evaluation import evaluate
from whimbrel.flights import FlightEnv, FlightVectorEnv
from whimbrel.takeoff import TakeoffEnv, TakeoffVectorEnv

__all__ = [
    "FlightEnv",
    "FlightVectorEnv",
    "InputError",
    "JobError",
    "Model",
    "Scenarios",
    "Simulation",
    "TakeoffEnv",
    "TakeoffFleet",
    "TakeoffVectorEnv",
    "World",
    "__version__",
    "command",
    "evaluate",
    "skill_names",
]

gymnasium.register(
    "whimbrel/Takeoff-v0",
    "whimbrel.takeoff:TakeoffEnv",
    vector_entry_point="whimbrel.takeoff:TakeoffVectorEnv",
)
for _skill in set(skill_names()) - {"takeoff"}:
    gymnasium.register(
        f"whimbrel/{_skill.capitalize()}-v0",
        "whimbrel.flights:FlightEnv",
        vector_entry_point="whimbrel.flights:FlightVectorEnv",
        kwargs={"skill": _skill},
    )
