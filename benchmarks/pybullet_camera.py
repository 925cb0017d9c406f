"""Frames per second on one core: Whimbrel's camera beside PyBullet's CPU renderer.

    PYTHON_WITH_PYBULLET benchmarks/pybullet_camera.py [--models FOLDER_OF_OSRF_GAZEBO_MODELS]

The worlds and the view are those of gazebo_camera.py. PyBullet reads neither their includes nor their
materials, so it gets what `whimbrel export` makes of them. It is favoured: it draws no shadows, cut-outs or
object ids, and Whimbrel draws all three.
"""

import argparse
import json
import math
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from xml.etree import ElementTree

import pybullet
from gazebo_camera import PROGRAM, WORLD, whimbrel_frames_per_s, worlds


def numbers(element: ElementTree.Element, path: str) -> list[float]:
    return [float(word) for word in element.findtext(path, "").split()]


def load(exported: Path) -> None:
    pybullet.resetSimulation()
    for model in ElementTree.parse(exported / "world.sdf").iter("model"):
        pose = numbers(model, "pose")
        for visual in model.iter("visual"):
            # A body takes one texture, so each part of a mesh gets a file of its own.
            mesh, name = exported / visual.findtext(".//uri", ""), visual.get("name")
            part = mesh.with_suffix(f".{name}.obj")
            part.write_text(
                "".join(
                    text if text.startswith(f"{name}\n") else re.sub(r"(?m)^f .*\n", "", text)
                    for text in re.sub(r"(?m)^o ", "\0", mesh.read_text()).split("\0")
                ).replace("part_", "# ")
            )
            shape = pybullet.createVisualShape(
                pybullet.GEOM_MESH,
                fileName=str(part),
                meshScale=numbers(visual, ".//scale"),
                rgbaColor=numbers(visual, ".//diffuse"),
            )
            body = pybullet.createMultiBody(0, -1, shape, pose[:3], pose[3:])
            if texture := visual.findtext(".//albedo_map"):
                pybullet.changeVisualShape(
                    body, -1, textureUniqueId=pybullet.loadTexture(str(exported / texture))
                )


def draw(side: int) -> tuple[object, ...]:
    view = pybullet.computeViewMatrix([-40, 0, 8], [-39, 0, 8 - math.tan(math.radians(10))], [0, 0, 1])
    return pybullet.getCameraImage(
        side,
        side,
        view,
        pybullet.computeProjectionMatrixFOV(90, 1, 0.1, 2000),
        flags=pybullet.ER_NO_SEGMENTATION_MASK,
        renderer=pybullet.ER_TINY_RENDERER,
    )


def pybullet_frames_per_s(side: int, seconds: float) -> float:
    draw(side)
    start, frames = time.process_time(), 0
    while time.process_time() - start < seconds:
        draw(side)
        frames += 1
    return frames / (time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--models", type=Path, help="adds a world of the bus, school, houses and trees")
    parser.add_argument("--seconds", type=float, default=1, help="for each figure")
    options = parser.parse_args()
    if not pybullet.isNumpyEnabled():
        parser.error("this PyBullet was built without NumPy, which would make it slower than it need be")
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    pybullet.connect(pybullet.DIRECT)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, models in worlds(options.models).items():
            world = Path(folder, f"{name}.sdf")
            world.write_text(WORLD.format(side=200, models=models))
            subprocess.check_output([PROGRAM, "export", "--world", world, "--out", Path(folder, name)])
            load(Path(folder, name))
            for side in (200, 640):
                theirs = pybullet_frames_per_s(side, options.seconds)
                ours = whimbrel_frames_per_s(world, side, options.seconds / 2)
                figures = {"pybullet": theirs, "whimbrel": ours, "ratio": ours / theirs}
                rows.append({"world": name, "side_px": side} | {k: round(v, 1) for k, v in figures.items()})
    print(json.dumps(rows, indent=2))


if __name__ == "__main__":
    main()
