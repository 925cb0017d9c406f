"""The take-off task as Gymnasium environments."""

from collections.abc import Callable
from os import PathLike, fspath
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from whimbrel._core import TakeoffFleet
from whimbrel.vector import FAILED, TRUNCATED, Flags, FleetEnv

Observation = NDArray[np.float32]


def _fleet_maker(
    copies: int, recipe: str | PathLike[str], airframe: str | PathLike[str], wind_m_s: float | None
) -> Callable[[int], TakeoffFleet]:
    return lambda seed: TakeoffFleet(copies, seed, fspath(recipe), fspath(airframe), wind_m_s)


def _spaces_of(fleet: TakeoffFleet, hints: bool) -> tuple[gymnasium.spaces.Box, gymnasium.Space[Any]]:
    seen = gymnasium.spaces.Box(-np.inf, np.inf, (fleet.observations + hints * fleet.hints,), np.float32)
    if fleet.choices:
        return seen, gymnasium.spaces.Discrete(fleet.choices)
    return seen, gymnasium.spaces.Box(-2, 2, (fleet.actions,), np.float32)


class TakeoffEnv(gymnasium.Env[Observation, Any]):
    """Climb to 6 m in gusts and hold there: the task that `learn takeoff` trains on.

    `recipe` and `airframe` are shipped names or files. `hints` appends ground truth, meant for a critic.
    """

    def __init__(
        self,
        recipe: str | PathLike[str] = "takeoff",
        airframe: str | PathLike[str] = "iris",
        wind_m_s: float | None = None,
        hints: bool = False,
    ) -> None:
        self._new_fleet = _fleet_maker(1, recipe, airframe, wind_m_s)
        self._fleet = fleet = self._new_fleet(int(self.np_random.integers(2**63)))
        self._row = np.zeros(fleet.observations + fleet.hints, np.float32)
        self._seen = self._row if hints else self._row[: fleet.observations]
        self._reward = np.zeros(1, np.float32)
        self._ending = np.zeros(1, np.uint8)
        self.observation_space, self.action_space = _spaces_of(fleet, hints)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._fleet = self._new_fleet(int(self.np_random.integers(2**63)))
        self._fleet.restart(0, self._row)
        return self._seen.copy(), {}

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self._fleet.step(np.asarray(action, np.float32), self._row, self._reward, self._ending)
        ending = self._ending.item()
        info = {}
        for _, held, drift_m in self._fleet.take_finished():
            info = {"is_success": held, "peak_drift_m": drift_m}
        return self._seen.copy(), self._reward.item(), ending == FAILED, ending == TRUNCATED, info


class TakeoffVectorEnv(FleetEnv[TakeoffFleet, Observation]):
    """Many of `TakeoffEnv`, stepped at once over SIMD lanes."""

    def __init__(
        self,
        num_envs: int = 1,
        recipe: str | PathLike[str] = "takeoff",
        airframe: str | PathLike[str] = "iris",
        wind_m_s: float | None = None,
        hints: bool = False,
    ) -> None:
        super().__init__(_fleet_maker(num_envs, recipe, airframe, wind_m_s), num_envs)
        fleet = self._fleet
        self._rows_shape = (num_envs, fleet.observations + fleet.hints)
        self._seen = slice(None if hints else fleet.observations)
        self._set_spaces(*_spaces_of(fleet, hints))

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[np.float32], Flags, Flags, dict[str, Any]]:
        # C++ writes straight into arrays that are then the caller's own.
        rows = np.empty(self._rows_shape, np.float32)
        rewards = np.empty(self.num_envs, np.float32)
        self._fleet.advance(np.ascontiguousarray(actions, np.float32), rows, rewards, self._endings)
        info: dict[str, Any] = {}
        if finished := self._fleet.take_finished():
            known, held, drift_m = (np.zeros(self.num_envs, kind) for kind in (bool, bool, np.float32))
            for copy, *outcome in finished:
                known[copy], held[copy], drift_m[copy] = True, *outcome
            info = {"is_success": held, "peak_drift_m": drift_m, "_is_success": known, "_peak_drift_m": known}
        return rows[:, self._seen], rewards, self._endings == FAILED, self._endings == TRUNCATED, info
