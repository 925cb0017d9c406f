"""Start-up time and peak memory of the onboard build, flying in real time against the scripted autopilot.

./run onboard --version && ./run python benchmarks/onboard.py [--size 1280x720] [--model FILE]
"""

import argparse
import contextlib
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "tests" / "link" / "mavlink"))
from scripted_peer import Peer  # noqa: E402


def start_up(command: list[str]) -> tuple[float, float]:
    """Wall and CPU seconds from starting the program, which loads its model, to its first MAVLink packet."""
    with socket.socket(type=socket.SOCK_DGRAM) as autopilot:
        autopilot.bind(("127.0.0.1", 0))
        autopilot.settimeout(10)
        started = time.perf_counter()
        process = subprocess.Popen(
            [*command, "--vehicle", f"udpout://127.0.0.1:{autopilot.getsockname()[1]}"]
        )
        autopilot.recv(512)
        wall_s = time.perf_counter() - started
        process.kill()
        usage = os.wait4(process.pid, 0)[2]
        return wall_s, usage.ru_utime + usage.ru_stime


def peak_memory_mb(command: list[str]) -> float:
    """Over a whole flight, with its landing and its report."""
    with contextlib.closing(Peer("ardupilot", real_time=True)) as peer:
        arguments = [
            *command,
            "--vehicle",
            peer.line.url,
            "--radius=0.4",
            "--arm",
            "--max-time",
            "8",
            "--json",
        ]
        process = subprocess.Popen(arguments, stdout=subprocess.PIPE)
        usage = os.wait4(process.pid, 0)[2]
    assert process.stdout and json.load(process.stdout)["decisions"] > 40
    return usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="640x480", help="of the H.264 video that stands in for the camera")
    parser.add_argument("--model", default="altitude")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        second, video = f"{folder}/second.mp4", f"{folder}/camera.mp4"
        for step in (
            f"-f lavfi -i testsrc2=size={options.size}:rate=30 -t 1 -c:v libopenh264 {second}",
            f"-stream_loop 60 -i {second} -c copy {video}",
        ):
            subprocess.run(["ffmpeg", "-loglevel", "error", *step.split()], check=True)
        command = [
            str(ROOT / "build-onboard" / "bin" / "whimbrel"),
            "fly",
            "altitude",
            "--model",
            options.model,
        ]
        command += f"--target 200,0 --camera {video} --camera-fov 130 --out {folder}/out".split()
        wall_s, cpu_s = map(statistics.median, zip(*[start_up(command) for _ in range(7)], strict=True))
        print(json.dumps({"start_up_s": wall_s, "start_up_cpu_s": cpu_s, "peak_mb": peak_memory_mb(command)}))


if __name__ == "__main__":
    main()
