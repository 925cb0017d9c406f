"""Whimbrel's default classifier against a fine-tuned timm ResNet-18, on the same splits of class folders.

    python benchmarks/resnet_photos.py photos --folds 0 1 2

Needs torch, torchvision and timm. Each class is dealt at random into three parts, and each fold is tested on
one. Both get the other two, and neither sees the test part before it is scored. Times are CPU seconds of
training; Whimbrel's include starting, and the peer's leave out its imports.
"""

import argparse
import json
import random
import resource
import subprocess
import tempfile
import time
from pathlib import Path

import timm
import torch
from torch.utils.data import DataLoader, TensorDataset
from torchvision import datasets
from torchvision.transforms import v2

WHIMBREL = Path(__file__).resolve().parents[1] / "build" / "bin" / "whimbrel"
PARTS = 3
SIDE = 224
BATCH = 16


def link_fold(photos: Path, fold: int, out: Path) -> None:
    for folder in sorted(path for path in photos.iterdir() if path.is_dir()):
        files = sorted(folder.iterdir())
        random.Random(fold // PARTS).shuffle(files)
        for index, file in enumerate(files):
            link = out / ("test" if index % PARTS == fold % PARTS else "train") / folder.name / file.name
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(file.resolve())


def whimbrel(data: Path, seed: int, threads: int) -> tuple[float, float]:
    def run(*arguments: object) -> bytes:
        command = [WHIMBREL, *arguments, "--threads", threads, "--json"]
        return subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout

    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run("train", "classify", "--data", data / "train", "--seed", seed, "--out", data / "out")
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    [score] = json.loads(run("score", data / "out" / "model.onnx", "--data", data / "test"))
    return score["balanced_accuracy"], after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def decoded(folder: Path) -> tuple[torch.Tensor, torch.Tensor]:
    images = datasets.ImageFolder(folder, v2.Compose([v2.Resize((SIDE, SIDE)), v2.PILToTensor()]))
    return torch.stack([image for image, _ in images]), torch.tensor(images.targets)


def resnet(data: Path, seed: int, epochs: int) -> tuple[float, float]:
    """All layers, with a balanced loss, AdamW and one cycle; channels-last, and bfloat16 where it is fast."""
    start = time.process_time()
    torch.manual_seed(seed)
    images, labels = decoded(data / "train")
    counts = labels.bincount()
    model = timm.create_model("resnet18.a1_in1k", pretrained=True, num_classes=len(counts))
    model = model.to(memory_format=torch.channels_last)
    augment = v2.Compose(
        [v2.RandomResizedCrop(SIDE, (0.7, 1)), v2.RandomHorizontalFlip(), v2.ColorJitter(0.3, 0.3, 0.2)]
    )
    scale = v2.Compose(
        [
            v2.ToDtype(torch.float, scale=True),
            v2.Normalize(model.default_cfg["mean"], model.default_cfg["std"]),
        ]
    )
    loader = DataLoader(TensorDataset(images, labels), BATCH, shuffle=True, drop_last=True)
    optimizer = torch.optim.AdamW(model.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 1e-3, total_steps=epochs * len(loader))
    for _ in range(epochs):
        for batch, truth in loader:
            batch = scale(torch.stack([augment(image) for image in batch]))
            with torch.autocast("cpu", enabled=torch.cpu._is_avx512_bf16_supported()):
                logits = model(batch.to(memory_format=torch.channels_last))
            optimizer.zero_grad()
            torch.nn.functional.cross_entropy(logits.float(), truth, 1 / counts).backward()
            optimizer.step()
            schedule.step()
    seconds = time.process_time() - start

    images, labels = decoded(data / "test")
    with torch.no_grad():
        right = torch.cat([model.eval()(scale(batch)).argmax(1) for batch in images.split(BATCH)]) == labels
    return (labels.bincount(right.float()) / labels.bincount()).mean().item(), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path)
    parser.add_argument("--folds", type=int, nargs="+", default=[0, 1, 2])
    parser.add_argument("--epochs", type=int, default=10, help="the peer's")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--only", choices=["whimbrel", "resnet"])
    options = parser.parse_args()
    torch.set_num_threads(options.threads)
    for fold in options.folds:
        with tempfile.TemporaryDirectory() as scratch:
            data = Path(scratch)
            link_fold(options.photos, fold, data)
            for train, setting in [(whimbrel, options.threads), (resnet, options.epochs)]:
                if options.only in (None, train.__name__):
                    accuracy, seconds = train(data, fold, setting)
                    print(
                        f"fold {fold} {train.__name__}: balanced {accuracy:.1%}, {seconds:.1f} s", flush=True
                    )


if __name__ == "__main__":
    main()
