"""Times what users type: start-up, `predict`, `score`, and a long flight with its log, video and report.

    ./run python benchmarks/interfaces.py [start predict flight] [--minutes 6 60] [--video] [--view]

Each row is a whole process: its wall time, its processor time and its peak memory.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAM = Path(__file__).resolve().parents[1] / "build" / "bin" / "whimbrel"
FIELD = """<sdf version="1.9"><world name="field">
<include><uri>model://ground_plane</uri></include><include><uri>model://sun</uri></include>
</world></sdf>"""
CREEP_M_S = 0.05


def measure(label: str, command: list[str], repeats: int = 1) -> None:
    """Prints the fastest run."""
    runs = []
    for _ in range(repeats):
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise SystemExit(f"failed: {' '.join(command)}")
        runs.append((time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    wall_s, processor_s, peak_mb = map(min, zip(*runs, strict=True))
    print(f"{label:<58}{wall_s:>8.3f} s{processor_s:>8.3f} s{peak_mb:>6.0f} MB", flush=True)


def typed(arguments: str, repeats: int = 1) -> None:
    measure(arguments[:57], [str(PROGRAM), *arguments.split()], repeats)


def python(label: str, code: str, repeats: int = 1) -> None:
    measure(f"Python: {label}", [sys.executable, "-c", f"import whimbrel; {code}"], repeats)


def draw_frame() -> None:
    arguments = "render --world town --pose=-40,0,10,0,10,0 --size 640x480 --out one.jpg --overwrite"
    subprocess.run([PROGRAM, *arguments.split()], check=True, capture_output=True)


def start(_: argparse.Namespace) -> None:
    draw_frame()
    typed("--version", 3)
    python("import", "", 3)
    for model in ("altitude", "avoid"):
        typed(f"predict {model} one.jpg", 3)
    blank = "numpy.zeros((480, 640, 3), 'uint8')"
    python("first prediction", f"import numpy; whimbrel.Model('altitude').classify({blank})", 3)


def predict(_: argparse.Namespace) -> None:
    draw_frame()
    for folder in ("thousand/obstacle", "thousand/horizon", "large"):
        Path(folder).mkdir(parents=True)
    for i in range(1000):
        shutil.copy("one.jpg", f"thousand/{'obstacle' if i % 2 else 'horizon'}/{i}.jpg")
    # Grain gives the photos the file size of a phone's.
    for made in (
        "-vf scale=4000:3000,noise=alls=10 -q:v 3 -frames:v 10 large/%d.jpg",
        "-vf scroll=h=0.005 -c:v libopenh264 -frames:v 300 300-frames.mp4",
    ):
        subprocess.run(f"ffmpeg -loglevel error -loop 1 -i one.jpg {made}".split(), check=True)
    for model in ("altitude", "avoid"):
        for given in ("thousand", "large", "300-frames.mp4"):
            typed(f"predict {model} {given} --json")
    typed("score altitude --data thousand")
    opened = "import numpy, PIL.Image; rgb = numpy.array(PIL.Image.open('one.jpg'))"
    looks = "model = whimbrel.Model('altitude'); [model.classify(rgb) for _ in range(1000)]"
    python("1,000 decoded frames", f"{opened}; {looks}")


def flight(options: argparse.Namespace) -> None:
    """The altitude skill creeps over an empty field, so that rendering costs little."""
    Path("field.sdf").write_text(FIELD)
    for minutes in options.minutes:
        out = Path(f"{minutes:g}-minutes")
        route = f"--world field.sdf --start 0,0,0 --target {60 * minutes * CREEP_M_S},0 --speed {CREEP_M_S}"
        typed(f"fly altitude --out {out} {route}" + " --video" * options.video)
        typed(f"extract {out} --out {out}-frames")
        if options.view:
            typed(f"view {out} --viewer none")
        print("  " + ", ".join(f"{file.name} {file.stat().st_size / 1e6:.2f} MB" for file in out.iterdir()))


def main() -> None:
    parts = {part.__name__: part for part in (start, predict, flight)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)}; by default all")
    parser.add_argument("--minutes", nargs="+", type=float, default=[6, 60], help="of each flight")
    parser.add_argument("--video", action="store_true", help="also film each flight")
    parser.add_argument("--view", action="store_true", help="also record each flight for Rerun")
    options = parser.parse_args()
    print(f"{'':<58}{'wall':>10}{'processor':>10}{'peak':>9}")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name in options.parts or parts:
            parts[name](options)


if __name__ == "__main__":
    main()
