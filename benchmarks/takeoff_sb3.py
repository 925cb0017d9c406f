"""Times Stable-Baselines3's PPO to 95% success on the take-off task, by the rule of `train takeoff`.

It gets the recipe's networks and settings, and the critic's hints. By default it also gets Whimbrel's batched
simulator, which favours it; --gymnasium steps `whimbrel/Takeoff-v0` copy by copy, as is usual.

    PYTHONPATH=build/python python benchmarks/takeoff_sb3.py    # a Python 3.12 with stable-baselines3
"""

import argparse
import json
import math
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv
from torch import nn

import whimbrel

# As in recipes/takeoff.yaml.
VEHICLES, ROUNDS, STEPS = 2048, 600, 16
ACTOR_UNITS, CRITIC_UNITS = (32, 32), (64, 32)
LEARNING_RATE, EXPLORATION = 0.005, 0.3
SETTINGS = {"n_epochs": 2, "batch_size": 2048, "gamma": 0.95, "gae_lambda": 0.85, "ent_coef": 0.0}


def tanh_layers(*sizes: int) -> nn.Sequential:
    pairs = zip(sizes, sizes[1:], strict=False)
    return nn.Sequential(*(part for pair in pairs for part in (nn.Linear(*pair), nn.Tanh())))


class ActorAndHintedCritic(nn.Module):
    def __init__(self, row: int) -> None:
        super().__init__()
        self.seen = whimbrel.TakeoffFleet(1, 0).observations
        self.actor, self.critic = tanh_layers(self.seen, *ACTOR_UNITS), tanh_layers(row, *CRITIC_UNITS)
        self.latent_dim_pi, self.latent_dim_vf = ACTOR_UNITS[-1], CRITIC_UNITS[-1]

    def forward(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.forward_actor(rows), self.forward_critic(rows)

    def forward_actor(self, rows: torch.Tensor) -> torch.Tensor:
        return self.actor(rows[:, : self.seen])

    def forward_critic(self, rows: torch.Tensor) -> torch.Tensor:
        return self.critic(rows)


class Policy(ActorCriticPolicy):
    def _build_mlp_extractor(self) -> None:
        self.mlp_extractor = ActorAndHintedCritic(self.features_dim)


class BatchedTakeoff(VecEnv):
    def __init__(self, seed: int) -> None:
        one = whimbrel.TakeoffEnv(hints=True)
        super().__init__(VEHICLES, one.observation_space, one.action_space)
        self.fleet = whimbrel.TakeoffFleet(VEHICLES, seed)

    def reset(self) -> np.ndarray:
        rows = np.empty((VEHICLES, *self.observation_space.shape), np.float32)
        for copy, row in enumerate(rows):
            self.fleet.restart(copy, row)
        return rows

    def step_async(self, actions: np.ndarray) -> None:
        self.actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        rows = np.empty((VEHICLES, *self.observation_space.shape), np.float32)
        rewards, endings = np.empty(VEHICLES, np.float32), np.empty(VEHICLES, np.uint8)
        self.fleet.step(self.actions, rows, rewards, endings)
        infos: list[dict[str, Any]] = [{}] * VEHICLES
        for copy in np.flatnonzero(endings).tolist():
            truncated = endings[copy] == whimbrel.takeoff.TRUNCATED
            infos[copy] = {"terminal_observation": rows[copy].copy(), "TimeLimit.truncated": truncated}
            self.fleet.restart(copy, rows[copy])
        for copy, held, _ in self.fleet.take_finished():
            infos[copy]["is_success"] = held
        return rows, rewards, endings != 0, infos

    def get_attr(self, *_: Any) -> list[None]:
        return [None] * VEHICLES

    close = set_attr = env_method = env_is_wrapped = get_attr


class UntilLearnt(BaseCallback):
    """Stops once 95% of the last 500 take-offs have held the goal, or the time is up."""

    def __init__(self, clock: Callable[[], float], limit_s: float) -> None:
        super().__init__()
        self.clock, self.limit_s = clock, limit_s
        self.recent = deque([False] * 500, maxlen=500)

    def success(self) -> float:
        return sum(self.recent) / len(self.recent)

    def _on_step(self) -> bool:
        ended = (self.locals["infos"][copy] for copy in np.flatnonzero(self.locals["dones"]))
        self.recent.extend(info["is_success"] for info in ended if "is_success" in info)
        return self.success() < 0.95 and self.clock() < self.limit_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--limit", type=float, default=300, help="processor seconds")
    parser.add_argument("--gymnasium", action="store_true")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)

    if arguments.gymnasium:
        env = DummyVecEnv([lambda: gymnasium.make("whimbrel/Takeoff-v0", hints=True).unwrapped] * VEHICLES)
    else:
        env = BatchedTakeoff(arguments.seed)
    model = PPO(
        Policy,
        env,
        n_steps=STEPS,
        learning_rate=lambda left: LEARNING_RATE * left,
        policy_kwargs={"log_std_init": math.log(EXPLORATION)},
        seed=arguments.seed,
        device="cpu",
        **SETTINGS,
    )
    start_s = time.process_time()
    stop = UntilLearnt(lambda: time.process_time() - start_s, arguments.limit)
    model.learn(VEHICLES * STEPS * ROUNDS, stop)
    print(
        json.dumps({"success": stop.success(), "samples": model.num_timesteps, "processor_s": stop.clock()})
    )


if __name__ == "__main__":
    main()
