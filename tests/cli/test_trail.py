"""The trail skill through the commands that users type."""

import csv
import math
from collections import Counter
from itertools import pairwise

import pytest

BEND = [(-4, 0), (10, 0), (17, 7), (17, 20)]
FORK = [(10, 0), (18, -6), (30, -6)]


def model(name, pose, geometry, colour):
    return f"""<model name="{name}"><static>true</static><pose>{pose}</pose><link name="link">
      <visual name="v"><geometry>{geometry}</geometry>
        <material><ambient>{colour} 1</ambient><diffuse>{colour} 1</diffuse></material></visual>
      <collision name="c"><geometry>{geometry}</geometry></collision></link></model>"""


def write_park(path, *trails, trunks=()):
    """Brown strips on a green plane, as someone would write it by hand."""
    parts = [model("grass", "0 0 -0.5 0 0 0", "<box><size>200 200 1</size></box>", "0.2 0.4 0.15")]
    for (x0, y0), (x1, y1) in (leg for trail in trails for leg in pairwise(trail)):
        pose = f"{(x0 + x1) / 2} {(y0 + y1) / 2} 0 0 0 {math.atan2(y1 - y0, x1 - x0)}"
        box = f"<box><size>{math.hypot(x1 - x0, y1 - y0) + 0.6} 1.6 0.02</size></box>"
        parts.append(model(f"path{len(parts)}", pose, box, "0.55 0.42 0.28"))
    for x, y in trunks:
        cylinder = "<cylinder><radius>0.2</radius><length>6</length></cylinder>"
        parts.append(model(f"trunk{len(parts)}", f"{x} {y} 3 0 0 0", cylinder, "0.3 0.2 0.1"))
    sun = "<include><uri>model://sun</uri></include>"
    path.write_text(f'<sdf version="1.9"><world name="park">{sun}{"".join(parts)}</world></sdf>')


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def nearest(folder, point):
    return min(math.dist(point, (float(row["x"]), float(row["y"]))) for row in rows(folder / "track.csv"))


PARK = ["fly", "trail", "--world", "park.sdf", "--start", "0,0,0", "--out", "flight"]


def test_follows_a_hand_written_trail_round_its_bends_and_past_a_trunk(whimbrel):
    write_park(whimbrel.folder / "park.sdf", BEND, trunks=[(17, 12), (6, 3), (12, 8)])
    assert whimbrel.json(*PARK, "--target", "17,19")["outcome"] == "reached"
    assert nearest(whimbrel.folder / "flight", (10, 0)) < 1.2


def test_a_route_overrules_the_target_at_a_fork(whimbrel):
    write_park(whimbrel.folder / "park.sdf", BEND, [*FORK, (36, 2), (36, 30)])
    (whimbrel.folder / "route.csv").write_bytes(
        b"\xef\xbb\xbfX; Y\r\n1;1\r\n11;1\r\n\r\n19;-5,5\r\n37;-5\r\n37;29"
    )
    assert whimbrel.json(*PARK, "--target", "36,28", "--route", "route.csv")["outcome"] == "reached"
    assert nearest(whimbrel.folder / "flight", (17, 7)) > 5


def test_stays_put_where_there_is_no_trail(whimbrel):
    write_park(whimbrel.folder / "park.sdf")
    assert whimbrel.json(*PARK, "--target", "20,0", status=1)["reason"] == "lost the trail"
    assert nearest(whimbrel.folder / "flight", (20, 0)) > 18


@pytest.mark.parametrize(
    ("text", "message"),
    [("1,2\n3,4\n", "x,y"), ("x,y\n1,2\n3,\n", "route.csv:3"), ("x,y\n47.1,8.5\n47.2,8.5\n", "not degrees")],
)
def test_a_bad_route_is_refused(whimbrel, text, message):
    (whimbrel.folder / "route.csv").write_text(text)
    assert message in whimbrel.refusal("fly", "trail", "--route", "route.csv", "--out", "flight")


def test_the_shipped_model_finishes_a_forest_that_the_baselines_do_not(whimbrel):
    result = whimbrel.json("eval", "trail", "--flights", 1, "--compare", "straight", "--compare", "blank")
    assert [pilot["success_rate"] for pilot in result["compared"]] == [1, 0, 0]
    assert result["km_between_failures"] == pytest.approx(0.3, abs=0.04)


def test_the_paper_recipe_is_balanced_and_keeps_forests_apart(whimbrel):
    whimbrel.run("collect", "trail", "--recipe", "paper", "--count", 60, "--out", "data")
    samples = rows(whimbrel.folder / "data/manifest.csv")
    assert len(samples) == 60
    assert len({(row["world_index"], row["split"]) for row in samples}) == len(
        {r["world_index"] for r in samples}
    )
    counts = Counter(row["class"] for row in samples if row["split"] == "train").values()
    assert max(counts) - min(counts) <= 1
    for row in samples:
        middle = {"left": 30, "centre": 0, "right": -30}[row["class"]]
        assert math.degrees(float(row["heading_rad"])) == pytest.approx(middle, abs=15)
    trained = whimbrel.json(
        "train", "trail", "--recipe", "paper", "--data", "data", "--epochs", 1, "--out", "m"
    )
    refusal = whimbrel.refusal("fly", "trail", "--model", trained["model"], "--set", "law=ways", "--out", "f")
    assert "law=classes" in refusal
