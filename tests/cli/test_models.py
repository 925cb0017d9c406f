"""Model files that are quantised, damaged or oddly named, through the commands that users type."""

import json
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper
from PIL import Image

MODELS = Path(__file__).resolve().parents[2] / "models"


def changed(name, **metadata):
    model = onnx.load(MODELS / f"{name}.onnx")
    for entry in model.metadata_props:
        entry.value = metadata.get(entry.key, entry.value)
    return model


def weights_of(model):
    return {array.name: array.raw_data for array in model.graph.initializer}


@pytest.fixture
def photo(whimbrel):
    Image.linear_gradient("L").save(whimbrel.folder / "photo.png")
    return "photo.png"


def test_a_quantised_model_answers_alike_and_keeps_its_float_weights(whimbrel):
    whimbrel.run("collect", "trail", "--count", 40, "--out", "data")
    whimbrel.run("quantise", "trail", "--data", "data", "--out", "fast.onnx")
    before, after = (
        np.array([list(item["classes"].values()) for item in whimbrel.json("predict", model, "data/train")])
        for model in ("trail", "fast.onnx")
    )
    assert before.std() > 0.1 and 0 < np.abs(after - before).mean() < 0.02
    fast = onnx.load(whimbrel.folder / "fast.onnx")
    onnx.checker.check_model(fast, full_check=True)
    assert weights_of(changed("trail")).items() <= weights_of(fast).items()
    assert "already" in whimbrel.refusal("quantise", "fast.onnx", "--data", "data", "--out", "again.onnx")
    assert "--overwrite" in whimbrel.refusal("quantise", "trail", "--data", "data", "--out", "fast.onnx")


@pytest.mark.parametrize(
    "metadata, words",
    [
        ({"whimbrel_format": "2", "kind": "segmenter"}, "newer Whimbrel"),
        ({"input_size": "[100000, 100000]"}, "the limit is 4096"),
        ({"input_size": "[4294967552, 192]"}, "the limit is 4096"),
        ({"input_size": "[64, 64]"}, "damaged"),
        ({"classes": "[]"}, "impossible"),
        ({"horizontal_fov_deg": "0"}, "impossible"),
        ({"kind": "classifier"}, "predicts 0"),
    ],
)
def test_impossible_metadata_is_refused(whimbrel, photo, metadata, words):
    onnx.save(changed("avoid", **metadata), whimbrel.folder / "bad.onnx")
    refusal = whimbrel.refusal("predict", "bad.onnx", photo)
    assert "bad.onnx" in refusal and words in refusal


def test_nan_weights_are_refused_even_where_rounding_would_hide_them(whimbrel, photo):
    model = changed("avoid")
    weights = next(array for array in model.graph.initializer if len(array.dims) == 4)
    weights.raw_data = np.float32("nan").tobytes() + weights.raw_data[4:]
    onnx.save(model, whimbrel.folder / "bad.onnx")
    assert "NaN" in whimbrel.refusal("predict", "bad.onnx", photo)


def test_a_detector_that_gives_nan_in_flight_ends_the_flight(whimbrel):
    # It adds sqrt(-contrast), which is a number for the grey image that is tried on loading.
    model = changed("avoid")
    graph, output = model.graph, model.graph.output[0].name
    next(node for node in graph.node if node.output[0] == output).output[0] = "sound"
    graph.node.extend(
        [
            helper.make_node("Cast", ["input"], ["pixels"], to=onnx.TensorProto.FLOAT),
            helper.make_node("ReduceMin", ["pixels"], ["darkest"]),
            helper.make_node("ReduceMax", ["pixels"], ["lightest"]),
            helper.make_node("Sub", ["darkest", "lightest"], ["range"]),
            helper.make_node("Sqrt", ["range"], ["root"]),
            helper.make_node("Add", ["sound", "root"], [output]),
        ]
    )
    onnx.save(model, whimbrel.folder / "bad.onnx")
    result = whimbrel.json("fly", "avoid", "--model", "bad.onnx", "--out", "out", status=1)
    assert result["outcome"] == "aborted" and "NaN" in result["reason"]


def test_names_stay_text(whimbrel, photo):
    name = "../../\x1b[2J\n<b>"
    onnx.save(changed("avoid", classes=json.dumps([name])), whimbrel.folder / "odd.onnx")
    command = ["predict", "odd.onnx", photo, "--threshold", 0.0001]
    assert {box["class"] for box in whimbrel.json(*command)[0]["boxes"]} == {name}
    text = whimbrel.run(*command, "--out", "drawn").stdout
    assert "\x1b" not in text and "\n<b>" not in text
    assert [file.name for file in (whimbrel.folder / "drawn").iterdir()] == [photo]


def test_a_large_turned_jpeg_gives_the_boxes_of_its_full_decoding(whimbrel):
    whimbrel.run("collect", "avoid", "--count", 1, "--out", "data")
    frame = Image.open(next((whimbrel.folder / "data").rglob("*.jpg")))
    turned = Image.Exif()
    turned[0x112] = 6
    frame.resize((2801, 2103)).rotate(90, expand=True).save(whimbrel.folder / "large.jpg", exif=turned)
    # Drawing needs the whole image.
    quick, whole = (
        whimbrel.json("predict", "avoid", "large.jpg", *more)[0]["boxes"] for more in ([], ["--out", "drawn"])
    )
    assert any(box["xyxy"] == pytest.approx(whole[0]["xyxy"], abs=10) for box in quick)
