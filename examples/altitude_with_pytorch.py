"""Collects labelled frames, trains a PyTorch classifier on them, and flies by it."""

import argparse
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from torch import nn
from whimbrel.flights import Observation

import whimbrel

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--count", type=int, default=6000)
parser.add_argument("--epochs", type=int, default=6)
parser.add_argument("--flights", type=int, default=20)
parser.add_argument("--out", type=Path, default="runs/pytorch")
arguments = parser.parse_args()

whimbrel.command("collect", "altitude", count=arguments.count, out=arguments.out / "data")
files = sorted((arguments.out / "data" / "train").glob("*/*.jpg"))
classes = sorted({file.parent.name for file in files})
images = torch.from_numpy(np.stack([np.asarray(Image.open(file)) for file in files]))
labels = torch.tensor([classes.index(file.parent.name) for file in files])

torch.manual_seed(0)
network = nn.Sequential()
for inputs, outputs, stride in [(3, 16, 4), (16, 32, 2), (32, 64, 2), (64, 64, 2)]:
    network.extend([nn.Conv2d(inputs, outputs, 4, stride, 1), nn.BatchNorm2d(outputs), nn.ReLU()])
network.extend([nn.Flatten(), nn.Linear(64 * 4 * 3, len(classes))])


def logits_of(batch: torch.Tensor) -> torch.Tensor:
    return network(batch.permute(0, 3, 1, 2) / 64 - 2)


optimizer = torch.optim.AdamW(network.parameters())
for _ in range(arguments.epochs):
    for batch in torch.randperm(len(files)).split(64):
        optimizer.zero_grad()
        nn.functional.cross_entropy(logits_of(images[batch]), labels[batch]).backward()
        optimizer.step()
network.eval().requires_grad_(False)


def policy(seen: Observation) -> list[float]:
    """Faces the target, goes on while the way looks clear, and climbs when it does not."""
    chance = dict(
        zip(classes, logits_of(torch.from_numpy(seen["image"])[None]).softmax(1)[0].tolist(), strict=True)
    )
    ahead_m, left_m = seen["state"][:2]
    forward = min(max(1 - 2 * chance["obstacle"], 0), np.hypot(ahead_m, left_m) / 4)
    return [forward, 0, chance["obstacle"] - 0.3 * chance["horizon"], np.arctan2(left_m, ahead_m)]


result = whimbrel.evaluate("altitude", policy, flights=arguments.flights, speed_m_s=2, out=arguments.out)
print(
    f"reached the target in {result['success_rate']:.0%} of {result['flights']} flights: {result['report']}"
)
