"""Whimbrel teaches a multirotor to fly by sight."""

import gymnasium

from whimbrel._core import InputError, TakeoffFleet
from whimbrel.takeoff import TakeoffEnv

__all__ = ["InputError", "TakeoffEnv", "TakeoffFleet"]

gymnasium.register("whimbrel/Takeoff-v0", entry_point="whimbrel.takeoff:TakeoffEnv")
