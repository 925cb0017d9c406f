"""Times training and scoring, and finds their peak memory, on a data set and on one ten times as large.

The larger sets repeat a few collected images through hard links, and the network is tiny, so the figures are
those of listing, splitting, reading and decoding.

    ./run python benchmarks/large_data.py SCRATCH_FOLDER [--images N...] [--jobs JOB...]
"""

import argparse
import os
import shutil
import subprocess
import time
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[1] / "build" / "bin" / "whimbrel"
COLLECTED = 2000
FIRST_LAYER = (
    "{name: fine, type: conv, filters: 16, kernel: 8, stride: 8, batch_norm: true, activation: relu}"
)
CLASSES = "{name: classes, type: linear, from: fine, units: outputs}"
TRAIN = "train: {epochs: 1, cache_mb: 100, freeze: ''}"
RECIPES = {
    "skill": f"""extends: altitude
network: {{layers: [{FIRST_LAYER}, {{name: depth, type: conv, filters: 2}}, {CLASSES}]}}
""",
    "classify": f"""extends: classify
network: {{layers: [{FIRST_LAYER}, {CLASSES}]}}
""",
    "detect": f"""extends: detect
camera: {{width: 64, height: 48}}
network: {{layers: [{FIRST_LAYER}, {{name: boxes, type: conv, filters: outputs}}], outputs: [boxes]}}
""",
}


def measure(*arguments: object) -> str:
    """The memory is that of the largest process: `whimbrel`, or its trainer."""
    start_s = time.perf_counter()
    process = subprocess.Popen(
        [PROGRAM, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )
    assert process.stderr is not None
    messages = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(messages.decode())
    busy_s = usage.ru_utime + usage.ru_stime
    return f"{time.perf_counter() - start_s:7.1f} s {busy_s:7.1f} core-s {usage.ru_maxrss / 1000:6.0f} MB"


def enlarge(source: Path, folder: Path, copies: int) -> None:
    if folder.exists():
        return
    for file in source.rglob("*"):
        place = folder / file.relative_to(source)
        if file.is_dir() or ".groups" in file.parts:
            continue
        place.parent.mkdir(parents=True, exist_ok=True)
        if file.parent == source:
            shutil.copy(file, place)
            continue
        for copy in range(copies):
            os.link(file, f"{place.parent}/{copy:03}{file.name}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--images", type=int, nargs="+", default=[40_000, 400_000])
    parser.add_argument("--jobs", nargs="+", choices=list(RECIPES), default=list(RECIPES))
    options = parser.parse_args()
    for job in options.jobs:
        skill = "avoid" if job == "detect" else "altitude"
        measure("collect", skill, "--count", COLLECTED, "--out", options.scratch / skill)
        recipe = options.scratch / f"{job}.yaml"
        recipe.write_text(RECIPES[job] + TRAIN)
        for images in options.images:
            data = options.scratch / f"{skill}-{images}"
            enlarge(options.scratch / skill, data, images // COLLECTED)
            data = data / "train" if job == "classify" else data  # Plain class folders, which must be split.
            out = options.scratch / "out"
            train = ["train", skill if job == "skill" else job, "--recipe", recipe, "--data", data]
            print(f"{job:8} {images:7} train {measure(*train, '--out', out, '--overwrite')}", flush=True)
            print(
                f"{job:8} {images:7} score {measure('score', out / 'model.onnx', '--data', data)}", flush=True
            )


if __name__ == "__main__":
    main()
