"""The avoid skill's flying, through the commands that users type."""

import csv
import json
import re
import shutil
from pathlib import Path

MODELS = Path(__file__).resolve().parents[2] / "models"

PILLAR = """<sdf version="1.9"><world name="pillar">
  <include><uri>model://ground_plane</uri></include>
  <include><uri>model://sun</uri></include>
  <model name="pillar"><static>true</static><pose>0 3.5 2 0 0 0</pose><link name="link">
    <visual name="v"><geometry><cylinder><radius>0.15</radius><length>4</length></cylinder></geometry>
      <material><diffuse>0.1 0.2 0.9 1</diffuse></material></visual>
  </link></model>
</world></sdf>"""


def decisions(folder):
    entries = map(json.loads, (folder / "log.jsonl").read_text().splitlines())
    return [entry for entry in entries if entry["kind"] == "decision"]


def test_the_shipped_model_passes_courses_that_blind_pilots_do_not(whimbrel):
    result = whimbrel.json("eval", "avoid", "--flights", 2, "--compare", "blank", "straight", "high")
    compared = {row["name"]: (row["success_rate"], row["collisions"]) for row in result["compared"]}
    assert compared == {"this model": (1, 0), "blank": (0, 0), "straight": (0, 2), "high": (0, 2)}


def test_a_flight_logs_the_range_and_size_of_what_it_sees(whimbrel):
    assert (
        whimbrel.json("fly", "avoid", "--world", "yard", "--light", "day", "--out", "out")["outcome"]
        == "reached"
    )
    names = [box["class"] for entry in decisions(whimbrel.folder / "out") for box in entry.get("boxes", [])]
    assert sum(bool(re.fullmatch(r"box [\d.]+ m, [\d.]+x[\d.]+", name)) for name in names) > 50


def test_depth_guards_against_what_the_detector_does_not_know(whimbrel):
    (whimbrel.folder / "pillar.sdf").write_text(PILLAR)
    fly = ["fly", "avoid", "--world", "pillar.sdf", "--start", "0,0,0", "--target", "0,6"]
    fly += ["--set", "min_score=0.99"]
    assert whimbrel.json(*fly, "--out", "plain", status=1)["outcome"] == "collided"
    assert whimbrel.json(*fly, "--depth-camera", "--out", "depth")["outcome"] == "reached"
    track = list(csv.DictReader((whimbrel.folder / "depth" / "track.csv").read_text().splitlines()))
    assert 0.55 < max(abs(float(row["x"])) for row in track) < 2


def test_the_classifier_beside_a_model_chooses_the_detector(whimbrel):
    shutil.copy(MODELS / "avoid.onnx", whimbrel.folder / "mine.onnx")
    shutil.copy(MODELS / "altitude.onnx", whimbrel.folder / "mine-environment.onnx")
    environments = {"no_obstacle", "obstacle", "horizon"}
    for name in environments:
        renamed = (MODELS / "avoid.onnx").read_bytes().replace(b'"box"', b'"bin"')
        (whimbrel.folder / f"mine-{name}.onnx").write_bytes(renamed)
    for environment, found, classes in [("auto", "bin", environments), ("none", "box", set())]:
        options = ["--set", f"environment={environment}", "--max-time", 1, "--out", environment]
        whimbrel.run("fly", "avoid", "--model", "mine.onnx", *options, status=1)
        last = decisions(whimbrel.folder / environment)[-1]
        assert {box["class"][:3] for box in last["boxes"]} == {found}
        assert set(last.get("classes", {})) == classes


def test_a_wrong_model_or_option_is_refused_with_its_cure(whimbrel):
    def refusal(*args):
        return whimbrel.refusal("fly", "avoid", *args, "--out", "out")

    shutil.copy(MODELS / "avoid.onnx", whimbrel.folder / "mine.onnx")
    assert "did you mean 'box'" in refusal("--set", "classes=[boxs]")
    assert "mine-dark.onnx" in refusal("--model", "mine.onnx", "--set", "environment=dark")
    assert "trained for 'altitude'" in refusal("--model", "altitude")
    assert "--target" in refusal("--world", "grassland")
