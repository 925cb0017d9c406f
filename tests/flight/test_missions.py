import csv
import json
import math

import pytest

WORLD = """<sdf version="1.7"><world name="wall">
<model name="ground"><static>true</static><link name="link">
  <visual name="v"><geometry><plane><normal>0 0 1</normal><size>99 99</size></plane></geometry></visual>
  <collision name="c"><geometry><plane><normal>0 0 1</normal><size>99 99</size></plane></geometry></collision>
</link></model>
<model name="wall"><static>true</static><pose>14 2 1.5 0 0 0</pose><link name="link">
  <visual name="v"><geometry><box><size>1 8 3</size></box></geometry>
    <material><diffuse>0.6 0.2 0.1 1</diffuse></material></visual>
  <collision name="c"><geometry><box><size>1 8 3</size></box></geometry></collision>
</link></model></world></sdf>"""

MISSION = """format: 1
start: [2, 2, 0]
places: {Gate: [22, 2]}
simulator: {world: wall.sdf, wind_m_s: 4}
limits: {ceiling_m: 20}
legs:
  - {skill: takeoff, target: [2, 2, 3]}
  - {name: over, skill: altitude, start_z_m: 1.5, target: gate, speed_m_s: 3, wind_share: 0.5}
  - {skill: altitude, target: [22, 8, 2], options: {pass: over}, limits: {max_speed_m_s: 1.5}}
"""


@pytest.fixture
def write(tmp_path):
    (tmp_path / "plans").mkdir()
    (tmp_path / "plans" / "wall.sdf").write_text(WORLD)

    def write_mission(old="", new=""):
        assert old in MISSION
        (tmp_path / "plans" / "m.yaml").write_text(MISSION.replace(old, new))
        return "plans/m.yaml"

    return write_mission


def track_by_leg(path):
    legs = {}
    with open(path) as file:
        for row in csv.DictReader(file):
            legs.setdefault(int(row["leg"]), []).append({key: float(value) for key, value in row.items()})
    return legs


def test_a_users_mission_flies_its_legs_and_shows_them(whimbrel, write, tmp_path):
    result = whimbrel.json("fly", write(), "--out", "out", "--poster", "poster.jpg")
    assert [(leg["name"], leg["outcome"]) for leg in result["legs"]] == [
        (name, "reached") for name in ["takeoff", "over", "altitude"]
    ]
    legs = track_by_leg(tmp_path / "out" / "track.csv")
    assert math.dist([legs[1][-1][axis] for axis in "xyz"], [2, 2, 3]) < 0.5
    assert min(row["z"] for row in legs[2] if abs(row["x"] - 14) < 0.5) > 3
    assert max(math.hypot(row["vx"], row["vy"]) for row in legs[3]) < 2
    assert math.dist([legs[3][-1][axis] for axis in "xyz"], [22, 8, 0]) < 1.5
    assert "--model" in whimbrel.refusal("extract", "out", "--out", "data")
    assert "no camera frames" in whimbrel.refusal("extract", "out", "--model", "trail", "--out", "data")
    assert whimbrel.json("extract", "out", "--model", "altitude", "--out", "data")["samples"] > 10

    header, *lines = map(json.loads, (tmp_path / "out" / "log.jsonl").read_text().splitlines())
    assert header["legs"][1]["target"] == [22, 2]
    assert {(line["leg"], line["state"]) for line in lines if line["kind"] == "tick"} >= {
        (1, "flying"),
        (2, "handing over"),
        (3, "landing: arrived"),
    }
    assert "over: handing over" in (tmp_path / "out" / "report.html").read_text()
    assert (tmp_path / "poster.jpg").stat().st_size > 10_000


def test_eval_names_the_leg_that_fails_and_replays_it(whimbrel, write):
    mission = write("speed_m_s: 3,", "speed_m_s: 3, limits: {max_time_s: 7},")
    result = whimbrel.json("eval", mission, "--flights", 2, "--seed", 3)
    assert result["success_rate"] == 0
    assert [leg["flights"] for leg in result["by_leg"].values()] == [2, 2, 0]
    failure = result["failures"][1]
    assert failure["cause"] == "over: out of time"
    replay = [word for word in failure["replay"].split()[1:] if word != "--video"]
    assert whimbrel.json(*replay, status=1)["reason"] == failure["cause"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("format: 1", "format: 2", "upgrade"),
        ("legs:", "leg:", "legs"),
        (
            "skill: takeoff",
            "skill: takeof",
            "m.yaml:7: legs[0].skill: 'takeof' is unknown; did you mean 'takeoff'",
        ),
        ("speed_m_s: 3", "speed: 3", "did you mean 'speed_m_s'"),
        ("target: gate", "target: gait", "m.yaml:8: legs[1].target: neither"),
        ("target: gate", "target: '22, 2'", "write [X, Y]"),
        ("target: gate, ", "", "legs[1].target: missing"),
        ("pass: over", "pass: ovr", "m.yaml:9"),
        ("options: {pass: over}", "model: takeoff", "trained for 'takeoff'"),
        ("options: {pass: over}", "model: mine.onnx", "plans/mine.onnx"),
        ("options: {pass: over}", "route: [[0, 0], [9, 9]]", "only trail"),
        ("options: {pass: over}", "name: over", "a name of its own"),
        ("options: {pass: over}", "speed_m_s: 2", "leg 3 (altitude): the speed is 2.0 m/s"),
        ("skill: altitude, target: [22, 8, 2], options: {pass: over}", "skill: takeoff", "the first leg"),
        ("[22, 8, 2]", "[22, 8, 25]", "ceiling_m in the whole mission's limits"),
        ("world: wall.sdf, ", "", "give --world"),
    ],
)
def test_a_wrong_mission_is_refused_before_it_flies(whimbrel, write, tmp_path, old, new, message):
    assert message in whimbrel.refusal("fly", write(old, new), "--out", "out")
    assert not (tmp_path / "out" / "log.jsonl").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--speed", 2], "its own `speed_m_s`"),
        (["--target", "1,2"], "its own `target`"),
        (["--max-distance", 15], "--max-distance"),
        (["--poster", "poster.gif"], ".jpg or .png"),
    ],
)
def test_options_that_do_not_suit_a_mission_are_refused(whimbrel, write, options, message):
    assert message in whimbrel.refusal("fly", write(), "--out", "out", *options)


def test_a_mistyped_name_suggests_a_shipped_mission(whimbrel):
    assert "did you mean 'journey'" in whimbrel.refusal("fly", "journy", "--out", "out")


def test_the_shipped_journey_flies_all_five_skills_and_lands_upstairs(whimbrel, tmp_path):
    result = whimbrel.json("fly", "journey", "--flight", 1, "--light", "day", "--out", "out")
    assert [leg["outcome"] for leg in result["legs"]] == 6 * ["reached"]
    legs = track_by_leg(tmp_path / "out" / "track.csv")
    assert max(row["z"] for row in legs[3]) > 6 and max(row["z"] for row in legs[4]) < 3
    assert legs[6][-1]["z"] > 1 and legs[6][-1]["x"] > 140
