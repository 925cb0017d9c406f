"""The take-off task as Gymnasium environments."""

from functools import partial
from os import PathLike, fspath
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from whimbrel._core import TakeoffFleet
from whimbrel.endings import FAILED, TRUNCATED

Observation = NDArray[np.float32]
Flags = NDArray[np.bool_]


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
        self._new_fleet = partial(
            TakeoffFleet, 1, recipe=fspath(recipe), airframe=fspath(airframe), wind_m_s=wind_m_s
        )
        self._fleet = fleet = self._new_fleet(seed=int(self.np_random.integers(2**63)))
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
            self._fleet = self._new_fleet(seed=int(self.np_random.integers(2**63)))
        self._fleet.restart(0, self._row)
        return self._seen.copy(), {}

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self._fleet.step(np.asarray(action, np.float32), self._row, self._reward, self._ending)
        ending = self._ending.item()
        info = {}
        for _, held, drift_m in self._fleet.take_finished():
            info = {"is_success": held, "peak_drift_m": drift_m}
        return self._seen.copy(), self._reward.item(), ending == FAILED, ending == TRUNCATED, info


class TakeoffVectorEnv(VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    """Many of `TakeoffEnv`, stepped at once over SIMD lanes."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        recipe: str | PathLike[str] = "takeoff",
        airframe: str | PathLike[str] = "iris",
        wind_m_s: float | None = None,
        hints: bool = False,
    ) -> None:
        self._new_fleet = partial(
            TakeoffFleet, num_envs, recipe=fspath(recipe), airframe=fspath(airframe), wind_m_s=wind_m_s
        )
        self._fleet = fleet = self._new_fleet(seed=int(self.np_random.integers(2**63)))
        self._rows_shape = (num_envs, fleet.observations + fleet.hints)
        self._seen = slice(None if hints else fleet.observations)
        self._endings = np.zeros(num_envs, np.uint8)
        self.num_envs = num_envs
        self.single_observation_space, self.single_action_space = _spaces_of(fleet, hints)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._fleet = self._new_fleet(seed=int(self.np_random.integers(2**63)))
        self._endings[:] = TRUNCATED
        return self.step(np.zeros((self.num_envs, self._fleet.actions)))[0], {}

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
