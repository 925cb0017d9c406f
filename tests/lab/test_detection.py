import json
import shutil
import subprocess

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

WIDTH, HEIGHT = 120, 90
COLOURS = {"red": (230, 40, 40), "blue": (40, 60, 230)}
RECIPE = """
extends: detect
camera: {width: 64, height: 48}
network:
  layers:
    - {type: conv, filters: 16, kernel: 4, stride: 4, batch_norm: true, activation: relu}
    - {name: fine, type: conv, filters: 32, stride: 2, batch_norm: true, activation: relu}
    - {type: conv, filters: 32, batch_norm: true, activation: relu}
    - {name: small, type: conv, filters: outputs, kernel: 1}
    - {type: conv, from: fine, filters: 32, stride: 2, batch_norm: true, activation: relu}
    - {name: large, type: conv, filters: outputs}
  outputs: [small, large]
detect: {zoom: [0.8, 1.3], turn_deg: 5}
train: {epochs: 40, learning_rate: 0.02, augment: {chance: 0.2, grey_chance: 0}}
"""


def write_scene(image, random):
    """Paints up to three blocks, and returns each one's class, left, top, width and height."""
    pixels = random.integers(60, 160, (HEIGHT, WIDTH, 3), np.uint8)
    blocks = []
    for _ in range(random.integers(0, 4)):
        label, width, height = (int(random.integers(*limits)) for limits in [(0, 2), (15, 45), (15, 45)])
        left, top = int(random.integers(0, WIDTH - width)), int(random.integers(0, HEIGHT - height))
        pixels[top : top + height, left : left + width] = list(COLOURS.values())[label]
        blocks.append((label, left, top, width, height))
    image.parent.mkdir(parents=True, exist_ok=True)
    image.write_bytes(f"P6 {WIDTH} {HEIGHT} 255\n".encode() + pixels.tobytes())
    return blocks


def write_yolo(folder, count, seed):
    random = np.random.default_rng(seed)
    (folder / "labels").mkdir(parents=True)
    for _ in range(count):
        name = random.bytes(6).hex()
        lines = [
            f"{label} {(x + w / 2) / WIDTH} {(y + h / 2) / HEIGHT} {w / WIDTH} {h / HEIGHT}\n"
            for label, x, y, w, h in write_scene(folder / "images" / f"{name}.ppm", random)
        ]
        (folder / "labels" / f"{name}.txt").write_text("".join(lines))


@pytest.fixture(scope="module")
def trained(whimbrel_in, tmp_path_factory):
    whimbrel = whimbrel_in(tmp_path_factory.mktemp("detect"))
    data = whimbrel.folder / "data"
    write_yolo(data / "train", 96, 0)
    write_yolo(data / "valid", 24, 1)
    (data / "train/images/broken.jpg").write_text("no picture")
    (data / "data.yaml").write_text("train: ../train/images\nval: ../valid/images\nnames: [red, blue]\n")
    (whimbrel.folder / "recipe.yaml").write_text(RECIPE)
    return whimbrel, whimbrel.json(
        "train", "detect", "--recipe", "recipe.yaml", "--data", "data", "--out", "run"
    )


def train(whimbrel, out, *args, recipe="recipe.yaml"):
    return whimbrel.json("train", "detect", "--recipe", recipe, "--out", out, *args)


def test_learns_and_scores_as_the_trainer_did(trained):
    whimbrel, result = trained
    assert (result["samples"], result["skipped"], result["validation_samples"]) == (120, 1, 24)
    assert result["map50"] > 0.7
    last = json.loads((whimbrel.folder / "run/training.json").read_text())["epochs"][-1]["validation"]
    assert last["map50"] == pytest.approx(result["map50"], abs=0.01)
    (score,) = whimbrel.json("score", "run/model.onnx", "--data", "data", "--split", "val")
    assert score["map50"] == result["map50"] > 10 * score["whole_frame_map50"]
    assert "mAP50" in (whimbrel.folder / "run/report.html").read_text()


def test_metrics_agree_with_pycocotools(trained):
    whimbrel, _ = trained
    random = np.random.default_rng(2)
    coco = {
        "images": [],
        "annotations": [],
        "categories": [{"id": 0, "name": "red"}, {"id": 1, "name": "blue"}],
    }
    for image in range(150):
        name = f"{image:03}.ppm"
        coco["images"].append({"id": image, "file_name": name, "width": WIDTH, "height": HEIGHT})
        # Labels that are shrunk, missing or crowds give every kind of mistake.
        for label, x, y, w, h in write_scene(whimbrel.folder / "coco" / name, random)[image % 7 == 0 :]:
            box = [x, y, w * random.uniform(0.6, 1), h]
            annotation = {"image_id": image, "category_id": label, "bbox": box, "area": w * h}
            coco["annotations"].append(
                annotation | {"id": len(coco["annotations"]) + 1, "iscrowd": int(random.random() < 0.1)}
            )
    (whimbrel.folder / "coco/labels.json").write_text(json.dumps(coco))
    found = [
        {
            "image_id": image,
            "category_id": list(COLOURS).index(box["class"]),
            "score": box["score"],
            "bbox": [x, y, right - x, bottom - y],
        }
        for image, item in enumerate(whimbrel.json("predict", "run/model.onnx", "coco", "--threshold", 0.001))
        for box in item["boxes"]
        for x, y, right, bottom in [box["xyxy"]]
    ]
    truth = COCO(whimbrel.folder / "coco/labels.json")
    peer = COCOeval(truth, truth.loadRes(found), "bbox")
    peer.evaluate()
    peer.accumulate()
    peer.summarize()
    hits = tries = objects = 0
    for one in peer.evalImgs:
        if one and one["aRng"] == peer.params.areaRng[0]:
            counted = (np.array(one["dtScores"]) >= 0.25) & ~one["dtIgnore"][0].astype(bool)
            hits += np.count_nonzero(one["dtMatches"][0][counted])
            tries += np.count_nonzero(counted)
            objects += np.count_nonzero(one["gtIgnore"] == 0)
    expected = {
        "map50": peer.stats[1],
        "map50_95": peer.stats[0],
        "precision": hits / tries,
        "recall": hits / objects,
        "f1": 2 * hits / (tries + objects),
    }
    (score,) = whimbrel.json("score", "run/model.onnx", "--data", "coco")
    assert 0.2 < score["map50"] < 0.95
    assert {key: score[key] for key in expected} == pytest.approx(expected, abs=0.001)


def test_seed_fixes_the_model_whatever_the_threads(trained):
    whimbrel, _ = trained
    for threads in (1, 2):
        train(whimbrel, f"threads{threads}", "--data", "data", "--epochs", 1, "--threads", threads)
    assert len({(whimbrel.folder / f"threads{n}/model.onnx").read_bytes() for n in (1, 2)}) == 1


def test_fine_tuning_matches_classes_by_name_across_data_sets(trained):
    whimbrel, result = trained
    write_yolo(whimbrel.folder / "more", 10, 3)
    for labels in (whimbrel.folder / "more/labels").iterdir():
        labels.write_text(
            "".join(f"{2 - int(line[0])}{line[1:]}\n" for line in labels.read_text().splitlines())
        )
    (whimbrel.folder / "more/classes.txt").write_text("green\nBlue\nRed\n")
    tuned = train(whimbrel, "tuned", "--data", "more", "data", "--init", "run/model.onnx", "--epochs", 1)
    assert tuned["samples"] == 130 and list(tuned["classes"]) == ["Blue", "Red"]
    assert tuned["map50"] > 0.7 * result["map50"]


def test_anchors_are_fitted_and_learn(trained):
    whimbrel, _ = trained
    (whimbrel.folder / "anchors.yaml").write_text("extends: recipe.yaml\ndetect: {anchors: 2}\n")
    assert train(whimbrel, "anchors", "--data", "data", recipe="anchors.yaml")["map50"] > 0.4


def test_predict_draws_images_and_video_and_replaces_nothing(trained):
    whimbrel, _ = trained
    images = whimbrel.folder / "data/valid/images"
    clip = ["-pattern_type", "glob", "-i", images / "*.ppm", "-c:v", "ffv1", whimbrel.folder / "clip.mkv"]
    subprocess.run(["ffmpeg", "-v", "error", *clip], check=True)
    items = whimbrel.json("predict", "run/model.onnx", images, "clip.mkv", "--out", "drawn")
    assert [item["frame"] for item in items[24:]] == list(range(24))
    assert [item["boxes"] for item in items[:24]] == [item["boxes"] for item in items[24:]]
    assert any(item["boxes"] for item in items)
    assert len(whimbrel.json("predict", "run/model.onnx", "drawn", "drawn/clip.mp4")) == 48
    assert "--overwrite" in whimbrel.refusal("predict", "run/model.onnx", images, "--out", "drawn")
    assert "would replace" in whimbrel.refusal(
        "predict", "run/model.onnx", "drawn", "--out", "drawn", "--overwrite"
    )


def test_refusals(trained):
    whimbrel, _ = trained
    shutil.copytree(whimbrel.folder / "data", whimbrel.folder / "pets")
    (whimbrel.folder / "pets/data.yaml").write_text("test: valid/images\nnames: [cat, dog]\n")
    assert "same names" in whimbrel.refusal("score", "run/model.onnx", "--data", "pets")
    assert "no training split" in whimbrel.refusal("train", "detect", "--data", "pets", "--out", "none")
    assert "classifier" in whimbrel.refusal(
        "train", "detect", "--data", "data", "--init", "altitude", "--out", "none"
    )
    assert not (whimbrel.folder / "none").exists()
