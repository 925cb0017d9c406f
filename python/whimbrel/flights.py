"""The scenarios of the skills that fly by sight, as Gymnasium environments."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import ArrayLike, NDArray

from whimbrel._core import ACTION_SIZE, STATE_SIZE, FlightFleet, Scenarios
from whimbrel.vector import FAILED, REACHED, TRUNCATED, Flags, FleetEnv

Observation = dict[str, NDArray[Any]]


class FlightVectorEnv(FleetEnv[FlightFleet, Observation]):
    """Many flights to a target, stepped in C++ on all cores. `scenarios` are the arguments of `Scenarios`."""

    def __init__(
        self,
        skill: str,
        num_envs: int = 1,
        image_size: tuple[int, int] = (0, 0),
        render_mode: str | None = None,
        **scenarios: Any,
    ) -> None:
        def new_fleet(seed: int) -> FlightFleet:
            return FlightFleet(skill, Scenarios(seed=seed, **scenarios), num_envs, image_size)

        super().__init__(new_fleet, num_envs)
        fleet = self._fleet
        self._images: NDArray[np.uint8] | None = None
        width, height = fleet.image_size
        parts: dict[str, spaces.Space[Any]] = {
            "image": spaces.Box(0, 255, (height, width, 3), np.uint8),
            "state": spaces.Box(-np.inf, np.inf, (STATE_SIZE,), np.float32),
        }
        if fleet.scan_size:
            parts["scan"] = spaces.Box(0, np.inf, (fleet.scan_size,), np.float32)
        self._set_spaces(spaces.Dict(parts), spaces.Box(-1, 1, (ACTION_SIZE,), np.float32))
        self.render_mode = render_mode
        self.metadata = self.metadata | {
            "render_modes": ["rgb_array"],
            "render_fps": round(fleet.steps_per_s),
        }

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[np.float32], Flags, Flags, dict[str, Any]]:
        # C++ writes straight into arrays that are then the caller's own.
        width, height = self._fleet.image_size
        self._images = images = np.empty((self.num_envs, height, width, 3), np.uint8)
        states = np.empty((self.num_envs, STATE_SIZE), np.float32)
        scans = np.empty((self.num_envs, self._fleet.scan_size), np.float32)
        rewards = np.empty(self.num_envs, np.float32)
        endings = self._endings
        self._fleet.advance(
            np.ascontiguousarray(actions, np.float32), images, states, scans, rewards, endings
        )
        seen: Observation = {"image": images, "state": states}
        if scans.size:
            seen["scan"] = scans
        reached = endings == REACHED
        info = {"is_success": reached, "_is_success": endings != 0}
        return seen, rewards, reached | (endings == FAILED), endings == TRUNCATED, info

    def render(self) -> tuple[Any, ...] | None:
        return None if self._images is None else tuple(self._images)


class FlightEnv(gymnasium.Env[Observation, ArrayLike]):
    """One flight to a target. It takes the arguments of `FlightVectorEnv`, but for `num_envs`."""

    metadata = {"render_modes": ["rgb_array"]}

    def __init__(self, skill: str, **options: Any) -> None:
        self._one = one = FlightVectorEnv(skill, 1, **options)
        self.metadata = self.metadata | {"render_fps": one.metadata["render_fps"]}
        self.render_mode = one.render_mode
        self.observation_space = one.single_observation_space
        self.action_space = one.single_action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        seen, _ = self._one.reset(seed=seed)
        return {name: batch[0] for name, batch in seen.items()}, {}

    def step(self, action: ArrayLike) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        seen, reward, ended, truncated, info = self._one.step(action)
        outcome = {"is_success": info["is_success"].item()} if info["_is_success"].item() else {}
        first = {name: batch[0] for name, batch in seen.items()}
        return first, reward.item(), ended.item(), truncated.item(), outcome

    def render(self) -> Any:
        frames = self._one.render()
        return frames[0] if frames and self.render_mode else None
