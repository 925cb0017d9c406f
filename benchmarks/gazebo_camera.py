"""Frames per second on one core: Whimbrel's camera beside Gazebo's, on the same SDF worlds, with shadows.

    ./run python benchmarks/gazebo_camera.py [--models FOLDER_OF_OSRF_GAZEBO_MODELS]

Gazebo is favoured: it runs no physics, no scene broadcaster and no anti-aliasing, its steps are not paced,
and the process that counts its frames has another core.
"""

import argparse
import json
import math
import os
import random
import subprocess
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = ROOT / "build" / "bin" / "whimbrel"
MESHES = ["bus", "school", "apartment", "house_1", "house_2", "suv", "oak_tree", "pine_tree"]

WORLD = """<sdf version="1.9"><world name="bench">
<physics name="free" type="ignored"><real_time_factor>0</real_time_factor></physics>
<plugin filename="gz-sim-sensors-system" name="gz::sim::systems::Sensors"/>
<include><uri>model://sun</uri></include><include><uri>model://ground_plane</uri></include>
<model name="rig"><static>true</static><pose degrees="true">-40 0 8 0 10 0</pose><link name="link">
<sensor name="camera" type="camera"><topic>/image</topic><camera><horizontal_fov>1.5708</horizontal_fov>
<image><width>{side}</width><height>{side}</height><anti_aliasing>0</anti_aliasing></image>
<clip><near>0.1</near><far>2000</far></clip></camera></sensor></link></model>
{models}</world></sdf>"""

BOX = """<model name="box_{0}"><static>true</static><pose>{1} {2} {3} 0 0 {4}</pose>
<link name="link"><visual name="visual"><geometry><box><size>{5} {6} {7}</size></box></geometry>
<material><ambient>{8} 0.5 0.4 1</ambient><diffuse>{8} 0.5 0.4 1</diffuse></material></visual></link>
</model>"""

# Runs in Gazebo's own Python. The first frames, which compile shaders, are not timed.
COUNT_FRAMES = """
import os, sys, time
os.sched_setaffinity(0, {int(sys.argv[2])})
from gz.msgs.boolean_pb2 import Boolean
from gz.msgs.world_control_pb2 import WorldControl
from gz.transport import Node, SubscribeOptions
node, times = Node(), []
node.subscribe_raw("/image", lambda *_: times.append(time.monotonic()), "gz.msgs.Image", SubscribeOptions())
while not node.request("/world/bench/control", WorldControl(pause=False), WorldControl, Boolean, 1000)[0]:
    pass
while len(times) < 8 or times[-1] - times[3] < float(sys.argv[1]):
    time.sleep(0.1)
timed = times[3:]
print((len(timed) - 1) / (timed[-1] - timed[0]), flush=True)
os._exit(0)
"""


def boxes() -> str:
    draw = random.Random(0).uniform
    models = []
    for index in range(40):
        x, y, height = draw(-25, 40), draw(-35, 35), draw(2, 12)
        models.append(
            BOX.format(index, x, y, height / 2, draw(0, math.pi), draw(2, 8), draw(2, 8), height, draw(0, 1))
        )
    return "\n".join(models)


def meshes() -> str:
    places = [(-25, 3), (35, 0), (5, 32), (0, -25), (-5, 0), (-28, -6)]
    places += [(x, y) for x in (-20, -12, 12) for y in (-14, -9, 9, 14)]
    names = MESHES[:6] + MESHES[6:] * 6
    return "\n".join(
        f"<include><uri>model://{name}</uri><name>{name}_{index}</name><pose>{x} {y} 0 0 0 0</pose></include>"
        for index, (name, (x, y)) in enumerate(zip(names, places, strict=True))
    )


def worlds(models: Path | None) -> dict[str, str]:
    if models is None:
        return {"boxes": boxes()}
    os.environ["GZ_SIM_RESOURCE_PATH"] = str(models.resolve())
    return {"boxes": boxes(), "meshes": meshes()}


def whimbrel_frames_per_s(world: Path, side: int, seconds: float) -> float:
    pinned = ["taskset", "--cpu-list", str(min(os.sched_getaffinity(0))), str(PROGRAM)]
    bench = f"bench --only camera --pose=-40,0,8,0,10,0 --size {side}x{side} --seconds {seconds} --threads=1"
    result = subprocess.check_output([*pinned, *bench.split(), "--json", "--world", str(world)])
    return float(json.loads(result)["camera_frames_per_s_one_core"])


def measure(world: Path, side: int, seconds: float) -> dict[str, float]:
    cores = sorted(os.sched_getaffinity(0))
    pinned = ["taskset", "--cpu-list", str(cores[0])]
    counter = [str(ROOT / "scripts" / "gazebo"), "python", "-c", COUNT_FRAMES, str(seconds), str(cores[-1])]
    beside = [str(ROOT / "scripts" / "beside-gazebo"), str(world)]
    theirs = float(subprocess.check_output([*pinned, *beside, *counter], timeout=600))
    ours = whimbrel_frames_per_s(world, side, seconds / 3)
    return {"gazebo": round(theirs, 1), "whimbrel": round(ours, 1), "ratio": round(ours / theirs, 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--models", type=Path, help="adds a world of the bus, school, houses and trees")
    parser.add_argument("--seconds", type=float, default=3, help="for each of Gazebo's figures")
    options = parser.parse_args()
    rows: list[dict[str, Any]] = []
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "server.config")
        config.write_text("<server_config><plugins/></server_config>")
        os.environ["GZ_SIM_SERVER_CONFIG_PATH"] = str(config)
        for name, models in worlds(options.models).items():
            for side in (200, 640):
                world = Path(folder, f"{name}.sdf")
                world.write_text(WORLD.format(side=side, models=models))
                rows.append({"world": name, "side_px": side} | measure(world, side, options.seconds))
    print(json.dumps(rows, indent=2))


if __name__ == "__main__":
    main()
