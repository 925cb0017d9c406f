"""Times collection, evaluation and training on one thread, on two, and on two MPI ranks of one thread each.

./run python benchmarks/two_cores.py [JOB...]
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[1] / "build" / "bin" / "whimbrel"
JOBS = {
    "collect": "collect altitude --count 10000 --out data",
    "train": "train altitude --data data --epochs 3 --out model",
    "eval": "eval altitude --flights 80 --seed 5",
    "collect-trail": "collect trail --count 4000 --out trail",
    "eval-stairs": "eval stairs --flights 60 --seed 5",
}


def measure(command: list[object], folder: str) -> tuple[float, float]:
    """Seconds on the clock, and how many cores were busy on average."""
    if "--out" in command:
        shutil.rmtree(Path(folder, str(command[command.index("--out") + 1])), ignore_errors=True)
        os.sync()
    before = os.times()
    start_s = time.perf_counter()
    subprocess.run([str(word) for word in command], cwd=folder, check=True, capture_output=True)
    seconds = time.perf_counter() - start_s
    after = os.times()
    return seconds, (sum(after[2:4]) - sum(before[2:4])) / seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or JOBS:
            job = [PROGRAM, *JOBS[name].split()]
            one_s, _ = measure([*job, "--threads", 1], folder)
            two_s, busy = measure([*job, "--threads", 2], folder)
            ranks_s, _ = measure(["mpirun", "-n", 2, *job, "--threads", 1], folder)
            print(
                f"{name:14} one thread {one_s:5.1f} s; two {one_s / two_s:.2f} times as fast, "
                f"with {busy:.2f} cores busy; two ranks {one_s / ranks_s:.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()
