"""The stairs skill and its shipped detector, through the commands that users type."""

import csv
import json

import pytest

WORLD = """<sdf version="1.9"><world name="stairs">
  <include><uri>model://ground_plane</uri></include>
  <include><uri>model://sun</uri></include>
  {}
</world></sdf>"""


def block(name, middle, size):
    shape = f"<geometry><box><size>{' '.join(map(str, size))}</size></box></geometry>"
    return f"""<model name="{name}"><static>true</static><pose>{" ".join(map(str, middle))} 0 0 0</pose>
      <link name="link"><collision name="c">{shape}</collision>
      <visual name="v">{shape}</visual></link></model>"""


def write_staircase(folder):
    """Twelve plain steps that climb northwards from (5, 2), to a platform 2.04 m high."""
    steps = [block(f"step{i}", (5, 1.85 + 0.3 * i, 0.085 * i), (1.4, 0.3, 0.17 * i)) for i in range(1, 13)]
    (folder / "stairs.sdf").write_text(
        WORLD.format("".join(steps) + block("top", (5, 7.1, 1.02), (3, 3, 2.04)))
    )


def landing(folder):
    with (folder / "track.csv").open(newline="") as file:
        last = list(csv.DictReader(file))[-1]
    return [float(last[axis]) for axis in "xyz"]


@pytest.mark.parametrize(("start", "target"), [((5, 0, 0), (5, 7, 2.04)), ((5, 6.6, 2.04), (5, 0, 0))])
def test_it_flies_a_users_staircase_both_ways(whimbrel, start, target):
    write_staircase(whimbrel.folder)
    route = ["--start", ",".join(map(str, start)), "--target", ",".join(map(str, target))]
    result = whimbrel.json("fly", "stairs", "--world", "stairs.sdf", *route, "--out", "run")
    assert result["outcome"] == "reached"
    x, y, z = landing(whimbrel.folder / "run")
    assert (x, y) == pytest.approx(target[:2], abs=0.8)
    assert z == pytest.approx(target[2] + 0.08, abs=0.02)
    lines = [json.loads(line) for line in (whimbrel.folder / "run/log.jsonl").read_text().splitlines()]
    assert any(len(line.get("scan", {}).get("distances_mm", [])) == 360 for line in lines)


def test_it_climbs_the_nist_stairs(whimbrel, test_data):
    parts = "<include><uri>model://nist_stairs_120</uri></include>" + block(
        "top", (0, 1.79, 0.515), (2.4, 2.4, 1.03)
    )
    (whimbrel.folder / "nist.sdf").write_text(WORLD.format(parts))
    route = ["--world", "nist.sdf", "--start", "0,-2.5,0", "--target", "0,1.8,1.03", "--out", "run"]
    env = {"GZ_SIM_RESOURCE_PATH": str(test_data / "gazebo-models")}
    assert whimbrel.json("fly", "stairs", *route, env=env)["outcome"] == "reached"


def test_it_needs_its_camera(whimbrel):
    result = whimbrel.json("eval", "stairs", "--world", "stairs-study", "--flights", 2, "--compare", "blank")
    assert result["success_rate"] == 1
    assert result["take_off_to_landing_s"] < 14
    blank = result["compared"][1]
    assert (blank["success_rate"], blank["collisions"]) == (0, 0)


def test_it_refuses_what_it_cannot_fly(whimbrel):
    write_staircase(whimbrel.folder)
    fly = ["fly", "stairs", "--out", "run"]
    assert "--target" in whimbrel.refusal(*fly, "--world", "stairs.sdf")
    assert "height_m" in whimbrel.refusal(*fly, "--set", "height=1")
    assert "--airframe" in whimbrel.refusal(*fly, "--radius", 0.3)
    assert "another --vehicle" in whimbrel.refusal(*fly, "--lidar", "port")
    real = [*fly, "--vehicle", f"serial://{whimbrel.folder}/absent:57600", "--target", "3,0,2"]
    assert "--lidar" in whimbrel.refusal(*real)
    assert "left or right" in whimbrel.refusal(
        *real, "--lidar", "port", "--lidar-top", "up", "--lidar-zero", 0
    )
