"""Trains a recipe's network in PyTorch, for comparison with `images_per_s` in our training.json.

    python benchmarks/pytorch_training.py recipes/altitude.yaml --threads 2

It needs torch and PyYAML. The settings favour PyTorch: one batch that is in memory already, no augmentation,
no validation, no `local_contrast` layer, channels-last, and fused AdamW. `--plain` leaves out channels-last
and bfloat16, as most training scripts do.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import torch
import yaml
from torch import nn

CLASSES = 3


def module_for(layer: dict[str, Any], x: torch.Tensor) -> nn.Module:
    kind, norm = layer["type"], layer.get("batch_norm", False)
    parts: list[nn.Module] = []
    if kind == "conv":
        kernel, stride = layer.get("kernel", 3), layer.get("stride", 1)
        padding = 0 if layer.get("padding") == "valid" else (kernel + 1 - stride) // 2
        parts = [nn.Conv2d(x.shape[1], layer["filters"], kernel, stride, padding, bias=not norm)]
        parts += [nn.BatchNorm2d(layer["filters"])] if norm else []
    elif kind == "linear":
        units = CLASSES if layer["units"] == "outputs" else layer["units"]
        parts = [nn.Flatten(), nn.Linear(x[0].numel(), units, bias=not norm)]
        parts += [nn.BatchNorm1d(units)] if norm else []
    elif kind not in ("add", "position_bias", "local_contrast"):
        plain = {
            "max_pool": nn.MaxPool2d(2),
            "upsample": nn.Upsample(scale_factor=2),
            "pixel_shuffle": nn.PixelShuffle(2),
            "standardise": nn.GroupNorm(1, 3, affine=False),
        }
        parts = [plain[kind]]
    return nn.Sequential(*parts, *([nn.ReLU(inplace=True)] if "activation" in layer else []))


class Network(nn.Module):
    """Makes its modules during the first pass, when their input sizes are known."""

    def __init__(self, layers: list[dict[str, Any]]) -> None:
        super().__init__()
        self.layers = layers
        self.parts = nn.ModuleList()

    def forward(self, x: torch.Tensor) -> dict[str, torch.Tensor]:
        named: dict[str, torch.Tensor] = {}
        for index, layer in enumerate(self.layers):
            if layer["type"] == "add":
                first, second = (named[name] for name in layer["from"])
                x = first + (second[:, :, None, None] if second.dim() < first.dim() else second)
            elif "from" in layer:
                x = named[layer["from"]]
            if index == len(self.parts):
                self.parts.append(module_for(layer, x))
            x = named[layer.get("name", "")] = self.parts[index](x)
        return named


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seconds", type=float, default=5)
    parser.add_argument("--plain", action="store_true")
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    recipe = yaml.safe_load(options.recipe.read_text())
    batch = recipe["train"]["batch_size"]
    layout = torch.contiguous_format if options.plain else torch.channels_last
    images = torch.randn(batch, 3, recipe["camera"]["height"], recipe["camera"]["width"])
    images = images.contiguous(memory_format=layout)
    labels = torch.randint(CLASSES, (batch,))
    network = Network(recipe["network"]["layers"])
    network(images)
    network.to(memory_format=layout)
    optimizer = torch.optim.AdamW(network.parameters(), fused=True)
    in_bfloat16 = not options.plain and torch.cpu._is_avx512_bf16_supported()

    def step() -> None:
        with torch.autocast("cpu", enabled=in_bfloat16):
            outputs = network(images)
        loss = nn.functional.cross_entropy(outputs["classes"].float(), labels)
        if "depth" in outputs:
            loss = loss + (outputs["depth"].float() - 1).abs().mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    step()
    steps, start, cpu_start = 0, time.perf_counter(), time.process_time()
    while time.perf_counter() - start < options.seconds:
        step()
        steps += 1
    print(f"{steps * batch / (time.perf_counter() - start):.0f} images a second")
    print(f"{steps * batch / (time.process_time() - cpu_start):.0f} images a second of processor time")


if __name__ == "__main__":
    main()
