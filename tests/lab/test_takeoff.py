import csv
import math

import pytest

SHORT = "extends: takeoff\ntrain: {vehicles: 256, rounds: 4}\n"


def track(folder):
    with open(folder / "track.csv") as file:
        return [{key: float(row[key]) for key in "txyz"} for row in csv.DictReader(file)]


def test_the_shipped_policy_holds_the_goal_in_the_studys_gusts(whimbrel):
    result = whimbrel.json("eval", "takeoff", "--flights", 200, "--seed", 5)
    assert result["gust_m_s"] == 10.73
    assert result["success_rate"] == 1
    assert 0.02 < result["drift_p95_m"] < 0.25


def test_a_flight_really_holds_six_metres_for_five_seconds(whimbrel, tmp_path):
    assert whimbrel.json("fly", "takeoff", "--out", "f")["outcome"] == "reached"
    rows = track(tmp_path / "f")
    assert rows[0]["z"] < 0.2
    last = [row for row in rows if row["t"] >= rows[-1]["t"] - 5]
    assert all(math.hypot(row["x"], row["y"], row["z"] - 6) < 0.5 for row in last)


@pytest.mark.parametrize("start", ["3,4,0", "3,4,25"])
def test_it_goes_to_another_target_from_the_ground_or_the_air(whimbrel, tmp_path, start):
    whimbrel.run("fly", "takeoff", "--start", start, "--target", "9,1,12", "--out", "f")
    last = track(tmp_path / "f")[-1]
    assert math.dist((last["x"], last["y"], last["z"]), (9, 1, 12)) < 0.3


def test_a_hurricane_is_reported_as_a_failure(whimbrel):
    assert whimbrel.json("eval", "takeoff", "--flights", 30, "--wind", 40)["success_rate"] < 0.8


def test_the_tuned_pid_is_a_real_rival(whimbrel):
    compared = whimbrel.json("eval", "takeoff", "--flights", 20, "--compare", "pid", "untuned")["compared"]
    _, tuned, untuned = (row["drift_p95_m"] for row in compared)
    assert tuned < untuned / 2


def test_learning_from_nothing_takes_off(whimbrel, tmp_path):
    result = whimbrel.json("learn", "takeoff", "--epochs", 200, "--flights", 100, "--out", "r")
    assert result["success_rate"] >= 0.95
    assert "Success while training" in (tmp_path / "r" / "report.html").read_text()


@pytest.mark.parametrize("recipe", [SHORT, SHORT + "fly: {control: motors}", "extends: takeoff-paper"])
def test_the_seed_fixes_the_model_whatever_the_threads(whimbrel, tmp_path, recipe):
    (tmp_path / "r.yaml").write_text(recipe)
    for threads in (1, 2):
        whimbrel.run(
            "train", "takeoff", "--recipe", "r.yaml", "--epochs", 4, "--threads", threads, "--out", threads
        )
    assert (tmp_path / "1" / "model.onnx").read_bytes() == (tmp_path / "2" / "model.onnx").read_bytes()
    assert whimbrel.json("eval", "takeoff", "--model", "1/model.onnx", "--flights", 2)["success_rate"] == 0


def test_reproduce_draws_the_studys_figures(whimbrel, tmp_path):
    result = whimbrel.json("reproduce", "takeoff", "--out", "r")
    assert [one["outcome"] for one in result["experiments"]] == ["reached"] * 3
    report = (tmp_path / "r" / "report.html").read_text()
    for title in ("Position error", "Attitude error", "Actions to reach", "from above", "from the side"):
        assert title in report


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("train: {vehicles: 100}", "multiple of 64"),
        ("train: {round: 3}", "did you mean 'rounds'"),
        ("fly: {control: discrete}", "ppo needs"),
        ("network: {layers: [{name: action, type: linear, units: 5}]}", "units: outputs"),
    ],
)
def test_a_wrong_recipe_is_refused(whimbrel, tmp_path, change, message):
    (tmp_path / "r.yaml").write_text("extends: takeoff\n" + change)
    assert message in whimbrel.refusal("train", "takeoff", "--recipe", "r.yaml", "--out", "r")


def test_a_model_flies_only_the_control_that_it_learnt(whimbrel):
    assert "another kind of control" in whimbrel.refusal("eval", "takeoff", "--set", "control=motors")
