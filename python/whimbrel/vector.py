"""What the vector environments share."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

Flags = NDArray[np.bool_]

# How a fleet says that a copy's episode has ended. Zero says that it has not.
FAILED, TRUNCATED, REACHED = 1, 2, 3


class FleetEnv[Fleet, Seen](VectorEnv[Seen, ArrayLike, NDArray[Any]]):
    """Copies of a task that C++ steps together. The step after a copy's ending starts its next episode."""

    metadata: dict[str, Any] = {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, new_fleet: Callable[[int], Fleet], num_envs: int) -> None:
        self._new_fleet = new_fleet
        self._fleet = self._draw_fleet()
        self._endings = np.zeros(num_envs, np.uint8)
        self.num_envs = num_envs

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Seen, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._fleet = self._draw_fleet()
        self._endings[:] = TRUNCATED
        return self.step(np.zeros(self.action_space.shape or ()))[0], {}

    def _draw_fleet(self) -> Fleet:
        return self._new_fleet(int(self.np_random.integers(2**63)))

    def _set_spaces(self, observation: Space[Any], action: Space[Any]) -> None:
        self.single_observation_space = observation
        self.single_action_space = action
        self.observation_space = batch_space(observation, self.num_envs)
        self.action_space = batch_space(action, self.num_envs)
