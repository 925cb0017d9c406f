"""Processor time and peak memory of `whimbrel render` on hilly ground of many triangles, from start to exit.

    ./run python benchmarks/large_worlds.py [--millions 1 10] [--formats stl obj dae glb instances]

`instances` is one OBJ file of 10,000 triangles, placed many times.
"""

import argparse
import json
import math
import struct
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

PROGRAM = Path(__file__).resolve().parents[1] / "build" / "bin" / "whimbrel"
SIDE_M = 200

MODEL = """<model name="m{0}"><static>true</static><pose>{1} {2} 0 0 0 0</pose><link name="link">
<visual name="visual"><geometry><mesh><uri>{3}</uri></mesh></geometry></visual></link></model>"""

COLLADA = """<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<library_geometries><geometry id="g"><mesh><source id="p"><float_array id="a" count="{0}">{1}</float_array>
<technique_common><accessor source="#a" count="{2}" stride="3"><param name="X" type="float"/>
<param name="Y" type="float"/><param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices><triangles count="{3}">
<input semantic="VERTEX" source="#v" offset="0"/><p>{4}</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#g"/></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"""

Array = NDArray[Any]


def hills(count: float, side_m: float) -> tuple[Array, Array]:
    cells = round(math.sqrt(count / 2))
    x, y = np.meshgrid(*2 * [np.linspace(0, side_m, cells + 1)])
    z = 3 * np.sin(x / 9) * np.sin(y / 7) + 0.3 * np.sin(2 * x) * np.sin(3 * y)
    corner = np.arange((cells + 1) ** 2, dtype=np.uint32).reshape(cells + 1, -1)[:-1, :-1].reshape(-1, 1)
    triangles = corner + np.array([0, 1, cells + 2, 0, cells + 2, cells + 1], np.uint32)
    return np.stack([x, y, z], -1).reshape(-1, 3).astype(np.float32), triangles.reshape(-1, 3)


def lines(pattern: str, rows: Array) -> str:
    chunks = np.array_split(rows, 100)
    return "".join(pattern * len(chunk) % tuple(chunk.ravel().tolist()) for chunk in chunks)


def glb(points: Array, triangles: Array) -> bytes:
    scene = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "count": len(points), "type": "VEC3"},
            {"bufferView": 1, "componentType": 5125, "count": triangles.size, "type": "SCALAR"},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": points.nbytes},
            {"buffer": 0, "byteOffset": points.nbytes, "byteLength": triangles.nbytes},
        ],
        "buffers": [{"byteLength": points.nbytes + triangles.nbytes}],
    }
    text, data = json.dumps(scene).ljust(1024).encode(), points.tobytes() + triangles.tobytes()
    head = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(data), len(text), b"JSON")
    return head + text + struct.pack("<I4s", len(data), b"BIN") + data


def encode(extension: str, points: Array, triangles: Array) -> bytes:
    if extension == "obj":
        return (lines("v %.4f %.4f %.4f\n", points) + lines("f %d %d %d\n", triangles + 1)).encode()
    if extension == "dae":
        numbers, indices = lines("%.4f %.4f %.4f ", points), lines("%d %d %d ", triangles)
        return COLLADA.format(points.size, numbers, len(points), len(triangles), indices).encode()
    if extension == "glb":
        return glb(points, triangles)
    facets = np.zeros(len(triangles), [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")])
    facets["corners"] = corners = points[triangles]
    facets["normal"] = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    return bytes(80) + struct.pack("<I", len(facets)) + facets.tobytes()


def write_world(folder: Path, kind: str, count: float) -> Path:
    across = round(math.sqrt(count / 1e4)) if kind == "instances" else 1
    extension, step_m = "obj" if kind == "instances" else kind, SIDE_M / across
    (folder / f"hills.{extension}").write_bytes(encode(extension, *hills(count / across**2, step_m)))
    places = [(i, i % across * step_m, i // across * step_m) for i in range(across**2)]
    models = "\n".join(MODEL.format(*place, f"hills.{extension}") for place in places)
    world = folder / "world.sdf"
    world.write_text(f'<sdf version="1.9"><world name="hills">{models}</world></sdf>')
    return world


def measure(world: Path) -> dict[str, float]:
    # Through a small process of its own, since a child's peak memory starts from its parent's.
    render = f"{PROGRAM} render --pose=0,0,20,0,20,45 --threads=1".split()
    render += ["--world", str(world), "--out", str(world.with_suffix(".png"))]
    report = "import resource as r, subprocess as s, sys; s.check_output(sys.argv[1:]); "
    report += "print(*r.getrusage(r.RUSAGE_CHILDREN)[:3])"
    user_s, system_s, peak_kb = map(
        float, subprocess.check_output([sys.executable, "-c", report, *render]).split()
    )
    return {"seconds": round(user_s + system_s, 2), "peak_mb": round(peak_kb / 1024)}


def main() -> None:
    kinds = ["stl", "obj", "dae", "glb", "instances"]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--millions", type=float, nargs="+", default=[1, 10])
    parser.add_argument("--formats", nargs="+", choices=kinds, default=kinds)
    options = parser.parse_args()
    for kind in options.formats:
        for millions in options.millions:
            with tempfile.TemporaryDirectory() as folder:
                figures = measure(write_world(Path(folder), kind, millions * 1e6))
            print(json.dumps({"format": kind, "millions": millions} | figures), flush=True)


if __name__ == "__main__":
    main()
