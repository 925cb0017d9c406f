"""The avoid skill's seeing, through the commands that users type."""

import csv

import pytest

TINY = """format: 1
skill: avoid
camera: {width: 64, height: 64, fov_deg: 90}
collect: {count: 30, frame: [128, 96]}
network:
  layers:
    - {type: conv, filters: 16, kernel: 8, stride: 8, activation: relu}
    - {name: boxes, type: conv, filters: outputs}
  outputs: [boxes]
train: {epochs: 1}
"""

BOX = """<sdf version="1.9"><world name="one"><model name="NAME"><static>true</static>
<pose>0 0 0.3 0 0 0</pose>
<link name="link"><visual name="v"><geometry><box><size>0.6 0.6 0.6</size></box></geometry></visual></link>
</model></world></sdf>"""


def files_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*.*") if path.is_file()}


def test_the_shipped_model_finds_boxes_in_new_worlds(whimbrel):
    whimbrel.run("collect", "avoid", "--count", 60, "--seed", 77, "--out", "data")
    assert whimbrel.json("score", "avoid", "--data", "data", "--split", "all")[0]["map50"] > 0.7


def test_the_shipped_model_finds_parcels_in_photos(whimbrel, test_data):
    assert whimbrel.json("score", "avoid", "--data", test_data / "boxes-doorstep")[0]["map50"] > 0.7


def test_a_recipe_collects_alike_on_any_threads_and_trains(whimbrel):
    (whimbrel.folder / "tiny.yaml").write_text(TINY)
    for threads in (1, 2):
        whimbrel.run("collect", "avoid", "--recipe", "tiny.yaml", "--threads", threads, "--out", threads)
    assert files_in(whimbrel.folder / "1") == files_in(whimbrel.folder / "2")
    trained = whimbrel.json("train", "avoid", "--recipe", "tiny.yaml", "--data", "1", "--out", "run")
    assert (trained["samples"], trained["skipped"]) == (27, 0)


def test_the_study_collects_both_pools_from_its_floor_grid(whimbrel):
    whimbrel.run("collect", "avoid", "--recipe", "paper", "--count", 200, "--out", "crops")
    rows = list(csv.DictReader((whimbrel.folder / "crops" / "manifest.csv").read_text().splitlines()))
    assert {row["class"] for row in rows} == {"background", "box"}
    assert {float(row["z"]) for row in rows} == {0.6, 1.2, 1.8}
    assert all(float(row[axis]).is_integer() for row in rows for axis in "xy")


def test_boxes_in_an_sdf_world_are_labelled(whimbrel):
    (whimbrel.folder / "one.sdf").write_text(BOX.replace("NAME", "cardboard_box"))
    whimbrel.run("collect", "avoid", "--world", "one.sdf", "--count", 10, "--out", "data")
    assert sum(len(file.read_text().splitlines()) for file in whimbrel.folder.glob("data/*/labels/*")) >= 5


@pytest.mark.parametrize(
    ("option", "value", "cure"),
    [("--world", "ofice", "office"), ("--light", "nigt", "night"), ("--world", "none.sdf", "no box")],
)
def test_a_wrong_world_is_refused_before_anything_is_written(whimbrel, option, value, cure):
    (whimbrel.folder / "none.sdf").write_text(BOX.replace("NAME", "plinth"))
    assert cure in whimbrel.refusal("collect", "avoid", option, value, "--out", "data")
    assert not (whimbrel.folder / "data").exists()
