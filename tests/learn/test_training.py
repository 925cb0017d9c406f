import json
import math
import shutil
import struct
import subprocess
import zlib

import numpy as np
import pytest

CLASSES = ["large", "none", "small"]

# It uses every type of layer and every option of one.
RECIPE = """
camera: {width: 32, height: 24}
network:
  layers:
    - {type: standardise}
    - {type: local_contrast}
    - {name: a, type: conv, filters: 8, kernel: 4, stride: 2, batch_norm: true, activation: relu}
    - {name: b, type: max_pool}
    - {name: c, type: average_pool, from: a}
    - {type: concat, from: [b, c]}
    - {type: position_bias}
    - {name: d, type: conv, filters: 16, groups: 2, dilation: 2, activation: tanh}
    - {type: conv, filters: 16, padding: valid, activation: relu}
    - {type: global_pool}
    - {type: flatten}
    - {name: e, type: linear, units: 16, batch_norm: true, activation: sigmoid}
    - {type: dropout, rate: 0.05}
    - {name: classes, type: linear, units: outputs}
    - {name: f, type: add, from: [d, e], activation: relu}
    - {name: g, type: pixel_shuffle}
    - {name: h, type: upsample, from: f}
    - {type: concat, from: [g, h]}
    - {name: depth, type: conv, filters: 2, kernel: 1}
  outputs: [classes, depth]
train:
  epochs: 20
  batch_size: 16
  shard_size: 8
  learning_rate: 0.03
  depth: {far_m: 20}
  augment: {brightness: 0.1, hue_deg: 10, blur_px: 0.5, noise: 0.02, flip: true}
"""


def write_png(path, pixels, exif=None):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    colour_type = {3: 2, 4: 6}[pixels.shape[2]] if pixels.ndim == 3 else 0
    header = struct.pack(
        ">IIBBBBB", pixels.shape[1], pixels.shape[0], 8 * pixels.itemsize, colour_type, 0, 0, 0
    )
    rows = b"".join(b"\0" + row.tobytes() for row in pixels.astype(pixels.dtype.newbyteorder(">")))
    chunks = (
        chunk(b"IHDR", header) + (chunk(b"eXIf", exif) if exif else b"") + chunk(b"IDAT", zlib.compress(rows))
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + chunks + chunk(b"IEND", b""))


def scene(name, random):
    """A dark square, larger when nearer, and its depth in centimetres on a 16x12 grid."""
    side = {"large": 8, "none": 0, "small": 4}[name]
    x, y = random.integers(0, 17 - side), random.integers(0, 13 - side)
    rgb = random.integers(140, 200, (48, 64, 3), dtype=np.uint8)
    rgb[4 * y : 4 * (y + side), 4 * x : 4 * (x + side)] //= 4
    depth = np.full((12, 16), 65535, np.uint16)
    depth[y : y + side, x : x + side] = 1600 // max(side, 1)
    return rgb, depth


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    random = np.random.default_rng(0)
    for index in range(126):
        name = CLASSES[index % 3]
        rgb, depth = scene(name, random)
        write_png(folder / ("train" if index < 96 else "val") / name / f"{index}.png", rgb)
        write_png(folder / "depth" / f"{index}.png", depth)
    shutil.copytree(folder / "val", folder / "test")
    (folder / "base.yaml").write_text(RECIPE)
    return folder


def training(whimbrel, data, out, settings=""):
    recipe = whimbrel.folder / f"{out}.yaml"
    recipe.write_text(f"extends: {data / 'base.yaml'}\ntrain: {{{settings}}}")
    return ["train", "classify", "--data", data, "--recipe", recipe, "--out", out]


@pytest.fixture(scope="module")
def model(data, whimbrel_in, tmp_path_factory):
    out = tmp_path_factory.mktemp("model")
    whimbrel_in(out).run("train", "classify", "--data", data, "--recipe", data / "base.yaml", "--out", out)
    return out / "model.onnx"


def test_it_learns_and_onnx_runtime_agrees_with_libtorch(whimbrel, data, model):
    libtorch = json.loads((model.parent / "training.json").read_text())["epochs"][-1]["validation"]
    [score] = whimbrel.json("score", model, "--data", data)
    assert score["accuracy"] == libtorch["accuracy"] >= 0.9
    assert score["depth_error"] == pytest.approx(libtorch["depth_error"], abs=1e-5)
    assert score["depth_error"] < 0.2
    items = whimbrel.json("predict", model, data / "val")
    entropy = np.mean([-math.log(item["classes"][item["file"].split("/")[-2]]) for item in items])
    assert entropy + score["depth_error"] == pytest.approx(libtorch["loss"], abs=1e-5)


def test_threads_and_streaming_change_nothing_but_the_seed_does(whimbrel, data, model):
    def record(out, settings, *options):
        whimbrel.run(*training(whimbrel, data, out, settings), *options)
        return json.loads((whimbrel.folder / out / "training.json").read_text())["epochs"]

    expected = json.loads((model.parent / "training.json").read_text())["epochs"]
    assert record("one", "", "--threads", 1) == expected
    assert (whimbrel.folder / "one/model.onnx").read_bytes() == model.read_bytes()
    assert record("streamed", "cache_mb: 0") == expected
    assert record("seeded", "", "--seed", 1) != expected


def test_geometry_is_left_alone_where_there_are_depth_labels(whimbrel, data, model):
    whimbrel.run(*training(whimbrel, data, "out", "augment: {zoom: 1, shift: 0.3, rotate_deg: 90}"))
    records = [
        json.loads((out / "training.json").read_text()) for out in [whimbrel.folder / "out", model.parent]
    ]
    assert records[0]["epochs"] == records[1]["epochs"]


def test_a_killed_run_resumes_to_the_same_model(whimbrel, data):
    whimbrel.run(*training(whimbrel, data, "whole", "epochs: 40"))
    command = training(whimbrel, data, "killed", "epochs: 40")
    with subprocess.Popen(
        [whimbrel.program, *command], cwd=whimbrel.folder, stderr=subprocess.PIPE, text=True
    ) as run:
        next(line for line in run.stderr if "10%" in line)
        run.kill()
        run.stderr.read()  # It ends once the trainer has died too.
    assert not (whimbrel.folder / "killed/model.onnx").exists()
    assert "other data, settings or seed" in whimbrel.refusal(*command, "--seed", 5)
    shutil.copytree(whimbrel.folder / "killed", whimbrel.folder / "lean")
    assert "resuming" in whimbrel.run(*training(whimbrel, data, "lean", "cache_mb: 0, epochs: 40")).stderr
    assert "resuming" in whimbrel.run(*command).stderr
    assert (whimbrel.folder / "killed/model.onnx").read_bytes() == (
        whimbrel.folder / "whole/model.onnx"
    ).read_bytes()
    assert "--overwrite" in whimbrel.refusal(*command)


@pytest.mark.parametrize(
    ("optimizer", "rate"),
    [("adamw", 0.02), ("adam", 0.02), ("sgd", 0.1), ("rmsprop", 0.01), ("adagrad", 0.1), ("adadelta", 3)],
)
def test_every_optimizer_learns(whimbrel, data, optimizer, rate):
    settings = f"optimizer: {optimizer}, learning_rate: {rate}, weight_decay: 0.0001, bfloat16: false"
    assert whimbrel.json(*training(whimbrel, data, "out", settings))["accuracy"] >= 0.8


def test_divergence_fails_and_writes_no_model(whimbrel, data):
    command = training(whimbrel, data, "out", "optimizer: sgd, learning_rate: 100, weight_decay: 1")
    assert "diverged" in whimbrel.run(*command, status=1).stderr
    assert not list((whimbrel.folder / "out").iterdir())


def test_fine_tuning_needs_only_the_model_and_follows_classes_by_name(whimbrel, data, model):
    for name in ["none", "small"]:
        shutil.copytree(data / "train" / name, whimbrel.folder / "photos" / name)
    (whimbrel.folder / "still.yaml").write_text(
        "extends: classify\ntrain: {learning_rate: 1e-8, augment: {chance: 0}}"
    )
    shutil.copytree(data / "train/large", whimbrel.folder / "photos/was large")
    command = ["--data", "photos", "--recipe", "still.yaml", "--init", model, "--epochs", 3, "--out", "out"]
    assert "no depth output" in whimbrel.run("train", "classify", *command).stderr
    for item in whimbrel.json("predict", "out/model.onnx", data / "val/none", data / "val/small"):
        assert (item["classes"]["none"] > item["classes"]["small"]) == ("/none/" in item["file"])


def test_broken_images_are_skipped_counted_and_named(whimbrel, data):
    photos = shutil.copytree(data / "val", whimbrel.folder / "photos")
    (photos / "none/empty.JPG").write_bytes(b"")
    (photos / "none/text.png").write_text("not a picture")
    (photos / "none/.DS_Store").write_text("junk")
    command = ["train", "classify", "--data", photos, "--epochs", 1, "--out", "out", "--overwrite"]
    command += ["--network", "small"]
    done = whimbrel.run(*command, "--json")
    assert {"samples": 30, "skipped": 2}.items() <= json.loads(done.stdout).items()
    assert "empty.JPG" in done.stderr and "text.png" in done.stderr
    for image in (photos / "large").iterdir():
        image.write_bytes(b"")
    assert "12 of 32 images cannot be read" in whimbrel.refusal(*command)


def test_a_photo_gives_the_same_answer_however_it_is_stored(whimbrel, model):
    grey = scene("small", np.random.default_rng(1))[0][:45, :61, 0]
    turn_clockwise = b"MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
    folder = whimbrel.folder / "photos"
    write_png(folder / "grey é.PNG", grey)
    write_png(folder / "deep.png", grey.astype(np.uint16) * 257)
    write_png(folder / "alpha.png", np.dstack([grey] * 3 + [np.full_like(grey, 255)]))
    write_png(folder / "turned.png", np.rot90(grey), turn_clockwise)
    (folder / "lone.pgm").write_bytes(b"P5 61 45 255\n" + grey.tobytes())
    [lone] = whimbrel.json("predict", model, folder / "lone.pgm")
    assert lone["class"] == "small"
    assert [item["classes"] for item in whimbrel.json("predict", model, folder)] == [lone["classes"]] * 5
    assert whimbrel.json("predict", model, folder / "lone.pgm", "--threshold", 1)[0]["class"] is None


def test_a_video_gives_an_item_for_each_frame(whimbrel, model):
    frames = [b"FRAME\n" + scene(name, np.random.default_rng(2))[0][:, :, 0].tobytes() for name in CLASSES]
    (whimbrel.folder / "clip.y4m").write_bytes(b"YUV4MPEG2 W64 H48 F10:1 Cmono\n" + b"".join(frames))
    items = whimbrel.json("predict", model, "clip.y4m")
    assert [(item["frame"], item["class"]) for item in items] == list(enumerate(CLASSES))


def test_one_shared_class_is_scored_against_the_rest(whimbrel, data, model):
    shutil.copytree(data / "val/large", whimbrel.folder / "two/Large")
    shutil.copytree(data / "val/none", whimbrel.folder / "two/free")
    shutil.copytree(data / "val/small", whimbrel.folder / "two/free/more")
    [score] = whimbrel.json("score", model, "--data", "two")
    assert score["classes"] == ["Large", "not Large"]
    assert "against the rest" in score["note"]
    assert [sum(row) for row in score["confusion"]] == [10, 20]
    assert score["balanced_accuracy"] >= 0.9
    (whimbrel.folder / "two/Large").rename(whimbrel.folder / "two/big")
    assert "name the folders after" in whimbrel.refusal("score", model, "--data", "two")


def test_bad_input_is_refused_with_its_cause(whimbrel, data, model):
    (whimbrel.folder / "cut.onnx").write_bytes(model.read_bytes()[:3000])
    (whimbrel.folder / "empty.jpg").write_bytes(b"")
    shutil.copytree(data / "val/none", whimbrel.folder / "single/none")
    assert "cut short" in whimbrel.refusal("predict", "cut.onnx", data)
    assert "empty.jpg is empty" in whimbrel.refusal("predict", model, "empty.jpg")
    assert "no file or folder" in whimbrel.refusal("predict", model, "missing.jpg")
    assert "neither an image nor a video" in whimbrel.refusal("predict", model, "cut.onnx")
    assert "no class folders" in whimbrel.refusal("score", model, "--data", data / "val/none")
    assert "two class folders" in whimbrel.refusal(
        "train", "classify", "--data", "single", "--network", "small", "--out", "out"
    )
    assert "out.yaml:2: train.epoch: unknown key" in whimbrel.refusal(
        *training(whimbrel, data, "out", "epoch: 3")
    )
