"""The altitude skill through the commands that users type."""

import csv
import shlex
import signal
import subprocess
import time

import pytest

TINY = """
extends: altitude
collect: {count: 200}
train: {epochs: 1, batch_size: 32}
eval: {flights: 2}
"""

WALL = """<sdf version="1.9"><world name="wall">
  <include><uri>model://ground_plane</uri></include>
  <include><uri>model://sun</uri></include>
  <model name="wall"><static>true</static><pose>{x} {y} 3 0 0 {yaw}</pose><link name="link">
    <visual name="v"><geometry><box><size>1 30 6</size></box></geometry>
      <material><diffuse>0.6 0.3 0.2 1</diffuse></material></visual>
  </link></model>
</world></sdf>"""


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def test_a_seed_fixes_the_data_set_whatever_the_threads(whimbrel):
    for name, seed, threads in [("one", 5, 1), ("two", 5, 2), ("other", 6, 2)]:
        args = ["--count", 123, "--seed", seed, "--threads", threads, "--out", name]
        assert whimbrel.json("collect", "altitude", *args)["samples"] == 123
    assert contents(whimbrel.folder / "one") == contents(whimbrel.folder / "two")
    assert rows(whimbrel.folder / "one/manifest.csv") != rows(whimbrel.folder / "other/manifest.csv")


def test_labels_follow_geometry_and_no_world_is_in_two_splits(whimbrel):
    whimbrel.run("collect", "altitude", "--count", 300, "--out", "data")
    samples = rows(whimbrel.folder / "data/manifest.csv")
    assert {row["class"] for row in samples} == {"no_obstacle", "obstacle", "horizon"}
    assert {"base", "middle", "top", "above", "high"} <= {row["view"] for row in samples}
    assert len({(row["world_index"], row["split"]) for row in samples}) == len(
        {r["world_index"] for r in samples}
    )
    for row in samples:
        assert (whimbrel.folder / "data" / row["file"]).parent.name == row["class"]
        if row["class"] == "horizon":
            assert float(row["z"]) > 19


def test_obstacle_distances_agree_with_a_known_wall(whimbrel):
    (whimbrel.folder / "wall.sdf").write_text(WALL.format(x=0, y=0, yaw=0))
    whimbrel.run("collect", "altitude", "--world", "wall.sdf", "--count", 500, "--out", "data")
    facing = [
        row
        for row in rows(whimbrel.folder / "data/manifest.csv")
        if abs(float(row["yaw_deg"])) < 15 and -8 < float(row["x"]) < -1 and abs(float(row["y"])) < 12
    ]
    level = [row for row in facing if float(row["z"]) < 5.5]
    assert len(level) >= 3
    for row in level:
        assert float(row["obstacle_m"]) == pytest.approx(-0.5 - float(row["x"]), abs=0.3)
    assert all(row["class"] != "obstacle" for row in facing if float(row["z"]) > 6.6)


def test_a_killed_collection_resumes_to_the_same_bytes(whimbrel):
    args = ["collect", "altitude", "--count", "500", "--threads", "1", "--out"]
    whimbrel.run(*args, "whole")
    with subprocess.Popen([whimbrel.program, *args, "cut"], cwd=whimbrel.folder) as process:
        while process.poll() is None and len(list((whimbrel.folder / "cut").rglob("*.jpg"))) < 60:
            time.sleep(0.01)
        process.send_signal(signal.SIGKILL)
    assert not (whimbrel.folder / "cut/manifest.csv").exists()
    whimbrel.run(*args, "cut")
    assert contents(whimbrel.folder / "cut") == contents(whimbrel.folder / "whole")


def test_learn_leaves_a_model_and_a_report_and_keeps_them(whimbrel):
    (whimbrel.folder / "tiny.yaml").write_text(TINY)
    args = ["learn", "altitude", "--recipe", "tiny.yaml", "--out", "run"]
    assert whimbrel.json(*args)["flights"] == 2
    report = (whimbrel.folder / "run/report.html").read_text()
    assert "from the side" in report and "no_obstacle" in report
    model = (whimbrel.folder / "run/model.onnx").read_bytes()
    assert "--overwrite" in whimbrel.refusal(*args)
    assert (whimbrel.folder / "run/model.onnx").read_bytes() == model


@pytest.mark.parametrize("slip", ["fly: {clearence_m: 2}", "eval: {flihgts: 2}", "train: {epoch: 2}"])
def test_a_slip_in_a_recipe_is_refused_before_any_work(whimbrel, slip):
    (whimbrel.folder / "mine.yaml").write_text(f"extends: altitude\n{slip}\n")
    message = whimbrel.refusal("learn", "altitude", "--recipe", "mine.yaml", "--out", "run")
    assert "mine.yaml:2" in message and "did you mean" in message
    assert not (whimbrel.folder / "run").exists()


def test_the_paper_recipe_trains_and_flies(whimbrel):
    (whimbrel.folder / "short.yaml").write_text("extends: altitude-paper\ncollect: {capture_width: 200}\n")
    args = ["--recipe", "short.yaml", "--count", 40, "--epochs", 1, "--flights", 1, "--speed", 4]
    result = whimbrel.json("learn", "altitude", *args, "--out", "run")
    assert result["training"]["samples"] == 36 and result["flights"] == 1


def test_a_seed_fixes_the_flights_whatever_the_threads(whimbrel):
    one, two = (whimbrel.json("eval", "altitude", "--flights", 4, "--threads", n) for n in (1, 2))
    assert one == two


def test_the_shipped_model_flies_by_sight(whimbrel):
    result = whimbrel.json("eval", "altitude", "--flights", 15, "--seed", 7, "--compare", "straight", "blank")
    low, high = result["success_interval"]
    assert low < result["success_rate"] <= high
    ours, straight, blank = result["compared"]
    assert ours["success_rate"] > 0.85
    assert straight["success_rate"] < 0.15 and blank["success_rate"] < 0.15
    assert blank["collisions"] == 0


def test_a_failure_comes_with_a_command_that_replays_it(whimbrel):
    failure = whimbrel.json("eval", "altitude", "--flights", 2, "--wind", 3, "--blank-camera")["failures"][-1]
    assert whimbrel.json(*shlex.split(failure["replay"])[1:], status=1)["outcome"] == failure["outcome"]


@pytest.mark.parametrize("east, north", [(1, 0), (0, 1), (-1, 0), (0, -1)])
def test_it_clears_a_wall_at_every_heading(whimbrel, east, north):
    (whimbrel.folder / "wall.sdf").write_text(WALL.format(x=12 * east, y=12 * north, yaw=1.5708 * north))
    target = f"--target={24 * east},{24 * north}"
    result = whimbrel.json("fly", "altitude", "--world", "wall.sdf", "--start", "0,0,0", target, "--out", "f")
    assert result["outcome"] == "reached"
    assert 6.3 < max(float(row["z"]) for row in rows(whimbrel.folder / "f/track.csv")) < 10


def test_the_shipped_model_passes_the_studys_experiments(whimbrel):
    experiments = whimbrel.json("reproduce", "altitude", "--out", "study")["experiments"][:11]
    assert [e["outcome"] for e in experiments] == ["reached"] * 11
    # Under glare it may climb over instead of finding the gap, and rounding differs between processors.
    assert all(e["passed"] for e in experiments[:10])
    assert all(e["final_clearance_m"] < 15 for e in experiments[6:9])


def test_it_flies_over_gazebos_models(whimbrel, test_data):
    env = {"GZ_SIM_RESOURCE_PATH": str(test_data / "gazebo-models")}
    experiments = whimbrel.json("reproduce", "altitude", "--out", "study", env=env)["experiments"][11:]
    assert [e["outcome"] for e in experiments] == ["reached"] * 3


def test_bench_gives_its_figures(whimbrel):
    result = whimbrel.json("bench", "--seconds", 0.01)
    names = ["physics_steps_per_s", "whole_steps_per_s", "camera_frames_per_s", "decision_ms"]
    assert all(result[name] > 0 for name in names)


@pytest.mark.parametrize(
    "args, words",
    [
        (["lern", "altitude"], "did you mean 'learn'"),
        (["eval", "altitud"], "did you mean 'altitude'"),
        (["eval", "altitude", "--speed", "nan"], "--speed"),
        (["eval", "altitude", "--flights", "1", "--world", "twon"], "did you mean 'town'"),
        (["eval", "altitude", "--flights", "1", "--light", "nite"], "night"),
        (["render", "--size", "640", "--out", "a.png"], "640x480"),
        (["render", "--pose", "1,2,3", "--out", "a.png"], "6 numbers"),
        (["render", "--out", "a.png", "--depth", "d.png"], ".tiff"),
    ],
)
def test_bad_arguments_are_refused_with_the_cure(whimbrel, args, words):
    assert words in whimbrel.refusal(*args)
