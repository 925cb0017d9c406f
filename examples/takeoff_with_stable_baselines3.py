"""Trains a take-off with Stable-Baselines3, then flies it in the gusts of `whimbrel eval`."""

import argparse

import gymnasium
from stable_baselines3 import PPO

import whimbrel

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--steps", type=int, default=300_000)
parser.add_argument("--flights", type=int, default=100)
parser.add_argument("--out", default="runs/stable-baselines3")
arguments = parser.parse_args()

agent = PPO(
    "MlpPolicy",
    gymnasium.make("whimbrel/Takeoff-v0"),
    batch_size=256,
    policy_kwargs={"log_std_init": -1},
    seed=0,
)
agent.learn(arguments.steps)

result = whimbrel.evaluate(
    "takeoff",
    lambda seen: agent.predict(seen, deterministic=True)[0],
    flights=arguments.flights,
    out=arguments.out,
)
print(f"held the goal in {result['success_rate']:.0%} of {result['flights']} flights: {result['report']}")
