import csv
import json
import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[2]

# $0 is the folder of programs and $1 the world.
SCRIPT = """
export WHIMBREL_BESIDE_GAZEBO=1
"$0/link_gazebo_test" --gtest_filter='*Image*'
"$0/link_gazebo_test" --gtest_filter='-*Image*'
"$0/whimbrel" fly altitude --vehicle gz://quadcoptr --target 9,9 --out typo 2>typo.txt || true
fly() { "$0/whimbrel" fly altitude --vehicle gz://quadcopter --stay --json "$@"; }
fly --start=-10,0,0 --target=-10,3 --out hop >hop.json
fly --start 0,-19.2,2 --target 0,-30 --out into >into.json || true
"$0/whimbrel" collect altitude --vehicle gz://quadcopter --world "$1" --count 6 --out data
"""

needs_gazebo = pytest.mark.skipif(
    "WHIMBREL_GAZEBO" not in os.environ, reason="set WHIMBREL_GAZEBO=1 to install and run Gazebo"
)


@needs_gazebo
def test_flies_collides_and_collects_in_real_gazebo(whimbrel):
    world, folder = HERE / "range.sdf", whimbrel.folder
    command = [
        ROOT / "scripts" / "beside-gazebo",
        world,
        "bash",
        "-ec",
        SCRIPT,
        whimbrel.program.parent,
        world,
    ]
    subprocess.run(command, cwd=folder, check=True, timeout=1500)

    assert json.loads((folder / "hop.json").read_text())["outcome"] == "reached"
    track = list(csv.DictReader((folder / "hop" / "track.csv").read_text().splitlines()))
    assert [float(track[0][axis]) for axis in "xyz"] == pytest.approx([-10, 0, 0], abs=0.15)
    assert [float(track[-1][axis]) for axis in "xy"] == pytest.approx([-10, 3], abs=1)

    crash = json.loads((folder / "into.json").read_text())
    assert crash["outcome"] == "collided"
    assert "glass" in crash["reason"]
    assert "did you mean 'quadcopter'" in (folder / "typo.txt").read_text()
    assert len(list((folder / "data").rglob("*.jpg"))) == 6


@needs_gazebo
def test_avoid_goes_round_a_block_by_an_rgbd_camera(whimbrel):
    model = (ROOT / "gazebo" / "models" / "quadcopter" / "model.sdf").read_text()
    model = model[model.index("<model ") : model.index("</sdf>")].replace('"camera">', '"rgbd_camera">')
    world = whimbrel.folder / "rgbd.sdf"
    world.write_text((HERE / "range.sdf").read_text().replace("</world>", model + "</world>"))
    fly = "fly avoid --vehicle gz://quadcopter --start 5,0,0 --target 13.5,0 --stay --out out"
    settings = "--set min_score=0.99 lane_m=3.5"
    command = [ROOT / "scripts" / "beside-gazebo", world, whimbrel.program, *fly.split(), *settings.split()]
    subprocess.run(command, cwd=whimbrel.folder, check=True, timeout=1500)


def test_refuses_a_world_that_gazebo_cannot_be_running(whimbrel):
    assert "whimbrel export" in whimbrel.refusal(
        "collect", "altitude", "--vehicle", "gz://quadcopter", "--out", "data"
    )


def test_export_keeps_an_earlier_result(whimbrel):
    export = ["export", "--world", HERE / "range.sdf", "--out", "copy"]
    whimbrel.run(*export)
    assert "--overwrite" in whimbrel.refusal(*export)
