"""Flies `altitude` over an obstacle in real Gazebo, on Gazebo's own images, once in each of ten worlds.

    ./run python benchmarks/gazebo_flights.py --out runs/gazebo

Each verdict is checked against the exported triangles by code that the product does not share.
"""

import argparse
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[1]
WHIMBREL = ROOT / "build" / "bin" / "whimbrel"
KINDS = ["town", "suburb", "airfield", "island", "grassland"]
RADIUS_M = 0.28  # Half the quadcopter's width.
Array = NDArray[np.float64]


@cache
def read_obj(path: Path) -> Array:
    rows = [line.split() for line in path.read_text().splitlines()]
    vertices = np.array([row[1:] for row in rows if row[0] == "v"], dtype=float)
    faces = [[int(corner.split("/")[0]) - 1 for corner in row[1:]] for row in rows if row[0] == "f"]
    return np.take(vertices, faces, axis=0)


def obstacle_triangles(world: Path) -> Array:
    parts = []
    for model in ElementTree.parse(world).iter("model"):
        mesh = model.find("link/collision/geometry/mesh")
        if mesh is None or model.attrib["name"].startswith("ground"):
            continue
        pose = np.array(model.findtext("pose", "").split(), dtype=float)
        scale = np.array(mesh.findtext("scale", "").split(), dtype=float)
        points = read_obj(world.parent / mesh.findtext("uri", "")) * scale
        axis, w = pose[3:6], pose[6]
        parts.append(pose[:3] + points + 2 * np.cross(axis, np.cross(axis, points) + w * points))
    return np.concatenate(parts)


def clearance_m(path: Array, triangles: Array, limit_m: float = 3) -> float:
    """The least distance from any of the points to any triangle, up to the limit."""
    low, high = triangles.min(axis=1), triangles.max(axis=1)
    beside = ((low < path.max(axis=0) + limit_m) & (high > path.min(axis=0) - limit_m)).all(axis=1)
    low, high, triangles = low[beside], high[beside], triangles[beside]
    for point in path:
        near = triangles[((low < point + limit_m) & (high > point - limit_m)).all(axis=1)]
        edges, offsets = np.roll(near, -1, axis=1) - near, point - near
        along = ((offsets * edges).sum(-1) / ((edges**2).sum(-1) + 1e-18)).clip(0, 1)
        to_edges = np.linalg.norm(offsets - along[..., None] * edges, axis=-1)
        normals = np.cross(edges[:, 0], edges[:, 1])
        over = ((np.cross(edges, offsets) * normals[:, None]).sum(-1) > 0).all(axis=1)
        to_faces = abs((offsets[over, 0] * normals[over]).sum(-1)) / np.linalg.norm(normals[over], axis=-1)
        limit_m = min(to_edges.min(initial=limit_m), to_faces.min(initial=limit_m))
    return float(limit_m)


def fly(index: int, world: str, options: argparse.Namespace) -> dict[str, Any]:
    began = time.monotonic()
    folder = options.out / f"{index}-{Path(world).stem}"
    seed = ["--seed", str(options.seed + index)]
    crop = ["--radius", str(options.radius)] if world in KINDS else []
    subprocess.run(
        [WHIMBREL, "export", "--world", world, *seed, *crop, "--out", folder],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    sdf = folder / "world.sdf"
    flight = [
        "fly",
        "altitude",
        "--model",
        options.model,
        "--vehicle",
        "gz://quadcopter",
        "--world",
        sdf,
        *seed,
    ]
    with (folder / "messages.txt").open("w") as messages:
        done = subprocess.run(
            [
                ROOT / "scripts" / "beside-gazebo",
                sdf,
                WHIMBREL,
                *flight,
                "--stay",
                "--video",
                "--json",
                "--out",
                folder / "flight",
            ],
            stdout=subprocess.PIPE,
            stderr=messages,
        )
    row: dict[str, Any] = {"world": folder.name, "outcome": "error", "cleared": False}
    if done.stdout:
        result = json.loads(done.stdout)
        path = np.loadtxt(folder / "flight" / "track.csv", delimiter=",", skiprows=1, usecols=(1, 2, 3))
        triangles = obstacle_triangles(sdf)
        level = np.linspace(path[0], [*path[-1, :2], path[0, 2]], 400) + [0, 0, 1.6]
        flown_m, level_m = clearance_m(path, triangles), clearance_m(level, triangles)
        row |= {
            "outcome": result["outcome"],
            "cleared": result["outcome"] == "reached" and level_m < RADIUS_M < flown_m,
            "clearance_m": round(flown_m, 2),
            "clearance_if_level_m": round(level_m, 2),
            "peak_m": round(float(path[:, 2].max() - path[0, 2]), 1),
            "flight_s": round(result["duration_s"], 1),
        }
    print(row, f"in {time.monotonic() - began:.0f} s", file=sys.stderr)
    return row


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("worlds", nargs="*", default=KINDS * 2, help="kinds of generated world, or SDF files")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--model", default="altitude")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--radius", type=float, default=40, help="generated worlds are cut down to this, in metres"
    )
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        rows = list(pool.map(lambda entry: fly(entry[0], entry[1], options), enumerate(options.worlds)))
    version = subprocess.check_output(
        [ROOT / "scripts" / "gazebo", "gz", "sim", "--versions"], text=True
    ).strip()
    cleared = sum(row["cleared"] for row in rows)
    print(json.dumps({"gz_sim": version, "cleared": cleared, "of": len(rows), "flights": rows}, indent=2))
    return 0 if cleared >= 0.9 * len(rows) else 1


if __name__ == "__main__":
    sys.exit(main())
