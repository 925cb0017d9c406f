"""The whole simulation step beside Crazyflow on the CPU and PufferLib's drone environment, on one core.

The steps differ in length and in what they model, so each row also gives the seconds of flight that a
second of processor time buys. The peers get a constant hovering command and their fastest integrator.

    python benchmarks/whole_step.py    # a Python with crazyflow and pufferlib
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

PROGRAM = Path(__file__).resolve().parents[1] / "build" / "bin" / "whimbrel"
STEP_S = 0.005
Row = tuple[str, float, float]  # What was timed, its step in seconds, and steps a second.


def calls_per_s(call: Callable[[], Any], seconds: float) -> float:
    for _ in range(3):  # JAX compiles on the first two.
        call()
    calls, start = 0, time.process_time()
    while (spent := time.process_time() - start) < seconds:
        call()
        calls += 1
    return calls / spent


def whimbrel(seconds: float) -> Iterator[Row]:
    command = [str(PROGRAM), "bench", "--only", "step", "--seconds", str(seconds), "--json"]
    ours = json.loads(subprocess.check_output(command))
    yield "Whimbrel, 1,024: RK4, attitude control, wind, sensors, reward", STEP_S, ours["whole_steps_per_s"]
    one = ours["whole_steps_per_s_one_vehicle"]
    yield "Whimbrel, 1: RK4, position control, wind, sensors, collisions", STEP_S, one


def crazyflow(seconds: float) -> Iterator[Row]:
    """Stepped at our rate, 200 steps to a compiled call, so that Python costs it nothing."""
    import jax
    from crazyflow.sim import Sim

    def steps_per_s(worlds: int, control: str) -> float:
        rate = round(1 / STEP_S)
        rates = dict.fromkeys(["freq", "attitude_freq", "body_rate_freq", "force_torque_freq"], rate)
        sim = Sim(worlds, dynamics="first_principles", control=control, integrator="euler", **rates)
        command = np.zeros((worlds, 1, 4 if control == "attitude" else 16), np.float32)
        if control == "attitude":
            command[..., 3] = 9.81 * float(np.mean(sim.data.params.mass))
            sim.attitude_control(command)
        else:
            command[..., [2, 12]] = 1  # A metre up, and level.
            sim.state_control(command)

        def fly() -> None:
            sim.step(rate)
            jax.block_until_ready(sim.data)

        return worlds * rate * calls_per_s(fly, seconds)

    yield "Crazyflow, 1,024: Euler, attitude control", STEP_S, steps_per_s(1024, "attitude")
    yield "Crazyflow, 1: Euler, position control", STEP_S, steps_per_s(1, "state")


def pufferlib(seconds: float) -> Iterator[Row]:
    os.chdir(tempfile.mkdtemp())  # Importing it leaves a link in the current folder.
    from pufferlib.ocean.drone.drone import Drone

    copies = 1024
    drones = Drone(copies, report_interval=10**9)
    drones.reset(seed=0)
    hover = np.full((copies, 4), -0.2376, np.float32)
    per_s = copies * calls_per_s(lambda: drones.step(hover), seconds)
    yield "PufferLib 3.0, 1,024: Euler, reward; no motor lag or control", 0.02, per_s


def main() -> None:
    simulators = {simulator.__name__: simulator for simulator in (whimbrel, crazyflow, pufferlib)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=simulators, default=list(simulators))
    parser.add_argument("--seconds", type=float, default=1)
    options = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    print(f"{'':<64}{'step, ms':>9}{'steps/s':>14}{'flight s/s':>12}")
    for name in options.only:
        for what, step_s, per_s in simulators[name](options.seconds):
            print(f"{what:<64}{1e3 * step_s:>9.0f}{per_s:>14,.0f}{step_s * per_s:>12,.0f}", flush=True)


if __name__ == "__main__":
    main()
