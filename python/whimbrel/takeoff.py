"""The take-off task as a Gymnasium environment."""

from functools import partial
from os import PathLike, fspath
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import ArrayLike, NDArray

from whimbrel._core import TakeoffFleet

Observation = NDArray[np.float32]
FAILED, TRUNCATED = 1, 2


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
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, self._seen.shape, np.float32)
        self.action_space = (
            gymnasium.spaces.Discrete(fleet.choices)
            if fleet.choices
            else gymnasium.spaces.Box(-2, 2, (fleet.actions,), np.float32)
        )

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
