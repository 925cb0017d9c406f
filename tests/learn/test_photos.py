import http.server
import json
import shutil
import struct
import threading

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from test_training import write_png

REPOSITORY = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
CUT = """
camera: {width: 32, height: 32}
network:
  backbone: %s
  layers: [{name: classes, type: linear, from: stride2, units: outputs}]
  outputs: [classes]
train: {epochs: 2, batch_size: 8, freeze: stride2}
"""
KERNEL = np.random.default_rng(0).normal(size=(32, 3, 3, 3)).astype(np.float16)


def safetensors(kernel=KERNEL):
    arrays = {f"bn1.{name}": np.ones(32, "f") for name in ["weight", "bias", "running_mean", "running_var"]}
    header, data = {}, b""
    for name, array in (arrays | {"conv_stem.weight": kernel}).items():
        offsets = [len(data), len(data) + array.nbytes]
        header[name] = {"dtype": f"F{8 * array.itemsize}", "shape": array.shape, "data_offsets": offsets}
        data += array.tobytes()
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


@pytest.fixture
def hub(tmp_path):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            is_stored = self.path.startswith("/stored")
            body = server.files.get(self.path.removeprefix("/stored"))
            self.send_response(404 if body is None else 200 if is_stored else 302)
            if not is_stored:
                self.send_header("Location", "/stored" + self.path)
                self.send_header("X-Repo-Commit", "abc123")
            self.end_headers()
            self.wfile.write(body if is_stored else b"")

    server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    server.files = {}
    server.env = {
        "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}/",
        "HF_HOME": str(tmp_path / "home"),
        "HF_HUB_CACHE": "",
        "HF_HUB_OFFLINE": "",
        "no_proxy": "127.0.0.1",
    }
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield server
    server.shutdown()


def path_at(side, random):
    """Blotches, with a pale stripe at the left, centre or right."""
    rgb = random.integers(0, 150, (8, 8, 3), dtype=np.uint8).repeat(6, 0).repeat(6, 1)
    x = {"left": 5, "centre": 21, "right": 37}[side] + random.integers(-2, 3)
    rgb[:, x : x + 6] += 100
    return rgb


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    random = np.random.default_rng(0)
    for side in ["left", "centre", "right"]:
        for _ in range(15):
            write_png(folder / side / f"{random.bytes(6).hex()}.png", path_at(side, random))
    return folder


def arrays_of(model):
    return {tensor.name: numpy_helper.to_array(tensor) for tensor in onnx.load(model).graph.initializer}


def metadata_of(model):
    return {entry.key: entry.value for entry in onnx.load(model).metadata_props}


def cut_backbone(whimbrel, photos, name="mobilenetv4_conv_small"):
    (whimbrel.folder / "cut.yaml").write_text(CUT % name)
    return ["train", "classify", "--data", photos, "--recipe", "cut.yaml", "--overwrite", "--out", "out"]


def test_a_backbone_is_downloaded_once_and_its_model_stands_alone(whimbrel, photos, hub):
    command = cut_backbone(whimbrel, photos)
    address = f"/{REPOSITORY}/resolve/main/model.safetensors"
    assert "answers 404" in whimbrel.refusal(*command, env=hub.env)
    hub.files[address] = safetensors()[:-1]
    assert "damaged" in whimbrel.refusal(*command, env=hub.env)
    assert not (whimbrel.folder / "home").exists()
    hub.files[address] = safetensors()
    assert "HF_HUB_OFFLINE" in whimbrel.refusal(*command, env=hub.env | {"HF_HUB_OFFLINE": "1"})
    whimbrel.run(*command, env=hub.env)
    cache = whimbrel.folder / "home/hub" / ("models--" + REPOSITORY.replace("/", "--"))
    assert (cache / "snapshots/abc123/model.safetensors").read_bytes() == safetensors()
    hub.files.clear()
    whimbrel.run(*command, env=hub.env)
    shutil.rmtree(cache)
    whimbrel.run(*command[:-1], "tuned", "--init", "out/model.onnx", env=hub.env)
    assert np.array_equal(arrays_of(whimbrel.folder / "tuned/model.onnx")["stride2.weight"], KERNEL)
    assert REPOSITORY in metadata_of(whimbrel.folder / "tuned/model.onnx")["credits"]


def test_other_weights_bring_their_own_normalisation(whimbrel, photos, hub):
    name = "someone/mobilenetv4_conv_small.other"
    hub.files[f"/{name}/resolve/main/model.safetensors"] = safetensors()
    config = {"pretrained_cfg": {"mean": [0.5, 0.25, 0], "std": [0.5, 0.5, 1]}}
    hub.files[f"/{name}/resolve/main/config.json"] = json.dumps(config).encode()
    whimbrel.run(*cut_backbone(whimbrel, photos, name), env=hub.env)
    arrays = arrays_of(whimbrel.folder / "out/model.onnx")
    white = (255 - arrays["input.mean"]) * arrays["input.gain"]
    seen = (white - arrays["normalise.mean"]) / np.sqrt(arrays["normalise.variance"])
    assert seen == pytest.approx([1, 1.5, 1])


def test_local_weights_are_used_and_checked(whimbrel, photos, hub):
    command = [*cut_backbone(whimbrel, photos), "--weights", "my weights"]
    weights = whimbrel.folder / "my weights/model.safetensors"
    weights.parent.mkdir()
    for content, problem in [
        (b"<html>", "not a safetensors"),
        (safetensors(KERNEL[:16]), "conv_stem.weight"),
    ]:
        weights.write_bytes(content)
        assert problem in whimbrel.refusal(*command, env=hub.env)
    weights.write_bytes(safetensors())
    whimbrel.run(*command, env=hub.env)
    assert "did you mean 'resnet18'" in whimbrel.refusal(*command, "--network", "resnet81", env=hub.env)


def test_without_the_hub_the_small_network_learns_the_trail_layout(whimbrel, photos, hub):
    for camera, side in [("lc", "right"), ("sc", "centre"), ("rc", "left")]:
        shutil.copytree(photos / side, whimbrel.folder / "trails/001/videos" / camera)
    command = ["train", "classify", "--data", "trails", "--size", 32, "--out", "out"]
    assert "cannot download" in whimbrel.refusal(*command, "--network", "resnet18", env=hub.env)
    done = whimbrel.run(*command, "--json", env=hub.env)
    assert "small network" in done.stderr
    assert {"backbone": None, "samples": 45, "refitted": True}.items() <= json.loads(done.stdout).items()
    assert {path.name for path in (whimbrel.folder / "out").iterdir()} == {
        "model.onnx",
        "report.html",
        "training.json",
    }
    assert "flip: true" in metadata_of(whimbrel.folder / "out/model.onnx")["recipe"]
    assert whimbrel.json("score", "out/model.onnx", "--data", photos)[0]["accuracy"] > 0.9


def test_the_real_backbone_gives_the_features_that_timm_does(whimbrel, photos):
    options = ["--freeze", "features", "--size", 64, "--epochs", 1, "--out", "out"]
    (whimbrel.folder / "once.yaml").write_text("extends: classify-pretrained\ndata: {refit: false}")
    try:
        whimbrel.run("train", "classify", "--data", photos, "--recipe", "once.yaml", *options)
    except AssertionError as error:
        if "cannot download" in str(error):
            pytest.skip("Hugging Face cannot be reached")
        raise
    model = onnx.load(whimbrel.folder / "out/model.onnx")
    del model.metadata_props[:]
    model.graph.output[0].name = next(node.name for node in model.graph.node if node.name.startswith("what/"))
    model.graph.output[0].type.tensor_type.shape.dim[1].dim_value = 1280
    onnx.save(model, whimbrel.folder / "features.onnx")
    write_png(
        whimbrel.folder / "pattern.png",
        (np.arange(64 * 64 * 3) * 7 % 251).astype(np.uint8).reshape(64, 64, 3),
    )
    labels = ",".join(map(str, range(1280)))
    [item] = whimbrel.json(
        "predict", "features.onnx", "pattern.png", "--labels", labels, "--outputs", "probabilities"
    )
    features = np.array(list(item["classes"].values()))
    assert (features.argmax(), features.max(), features.sum()) == pytest.approx(
        (826, 14.6778, 1790.339), rel=1e-3
    )


def test_options_folders_and_leaks(whimbrel, photos):
    shutil.copytree(photos, whimbrel.folder / "zip/set/training_set")
    for side in ["left", "right"]:
        (whimbrel.folder / "zip/set/test_set" / side).mkdir(parents=True)
        shutil.copy(min((photos / side).iterdir()), whimbrel.folder / "zip/set/test_set" / side / "copy.png")
        for index in range(3):
            write_png(
                whimbrel.folder / "real" / side.upper() / f"{index}.png",
                path_at(side, np.random.default_rng([index, len(side)])),
            )
    command = [
        "train",
        "classify",
        "--data",
        "zip",
        "--network",
        "small",
        "--size",
        32,
        "--epochs",
        2,
        "--out",
        "out",
    ]
    assert "did you mean 'left'" in whimbrel.refusal(*command, "--classes", "lefft,right")
    assert "optimizer" in whimbrel.refusal(*command, "--optimizer", "newton")
    assert "twice" in whimbrel.refusal(*command, "--data", "./zip")
    options = [
        "--classes",
        "Left, right",
        "--batch-size",
        8,
        "--optimizer",
        "RMSprop",
        "--learning-rate",
        0.002,
    ]
    done = whimbrel.run(*command, "--data", "real", *options, "--json")
    assert "2 of 2 test images" in done.stderr
    result = json.loads(done.stdout)
    assert {"classes": ["left", "right"], "samples": 36, "leaked": 2}.items() <= result.items()
    assert [folder["repeats"] for folder in result["folders"]] == [1, 2]
    recipe = metadata_of(whimbrel.folder / "out/model.onnx")["recipe"]
    assert all(line in recipe for line in ["batch_size: 8", "optimizer: RMSprop", "learning_rate: 0.002"])
    assert (
        whimbrel.json("score", "out/model.onnx", "--data", "zip", "--classes", "left,right")[0]["leaked"] == 2
    )


def channel_means(path, shape, axes, last="Identity", kind=TensorProto.FLOAT):
    nodes = [
        helper.make_node("Cast", ["image"], ["floats"], to=TensorProto.FLOAT),
        helper.make_node("ReduceMean", ["floats"], ["means"], axes=axes, keepdims=0),
        helper.make_node(last, ["means"], ["scores"]),
    ]
    ports = (
        [helper.make_tensor_value_info("image", kind, shape)],
        [helper.make_tensor_value_info("scores", TensorProto.FLOAT, None)],
    )
    graph = helper.make_graph(nodes, "means", *ports)
    onnx.save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), path)


COLOUR = np.array([204, 153, 51])
UNIT = COLOUR / 255
IMAGENET = (UNIT - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]


@pytest.mark.parametrize(
    ("graph", "options", "logits"),
    [
        ((["n", 3, 8, 12], [2, 3]), [], IMAGENET),
        (([1, 3, "h", "w"], [2, 3], "Softmax"), ["--normalise", "signed"], 2 * UNIT - 1),
        (([1, 8, 12, 3], [1, 2]), ["--bgr"], UNIT[::-1]),
        (([1, 8, 8, 3], [1, 2], "Sqrt", TensorProto.UINT8), [], np.sqrt(COLOUR)),
        (
            ([1, 3, 8, 8], [2, 3], "Identity", TensorProto.FLOAT16),
            ["--mean", "0,0.5,1", "--std", 0.5],
            2 * UNIT - [0, 1, 2],
        ),
        (([1, 1, 8, 8], [2, 3], "Sigmoid"), [], [0, UNIT @ [0.299, 0.587, 0.114]]),
    ],
)
def test_a_classifier_from_elsewhere(whimbrel, graph, options, logits):
    channel_means(whimbrel.folder / "plain.onnx", *graph)
    write_png(whimbrel.folder / "photo.png", np.full((20, 30, 3), COLOUR, np.uint8))
    [item] = whimbrel.json(
        "predict", "plain.onnx", "photo.png", "--labels", ",".join("abc"[: len(logits)]), *options
    )
    assert list(item["classes"].values()) == pytest.approx(np.exp(logits) / np.exp(logits).sum(), abs=1e-3)


def test_labels_decimals_and_comparing_models(whimbrel):
    channel_means(whimbrel.folder / "plain.onnx", [1, 8, 8, 3], [1, 2])
    channel_means(whimbrel.folder / "wrong.onnx", [1, 8, 8, 3], [1, 2], "Neg")
    write_png(whimbrel.folder / "data/rosé/a.png", np.full((8, 8, 3), COLOUR, np.uint8))
    write_png(whimbrel.folder / "data/sky blue/a.png", np.full((8, 8, 3), COLOUR[::-1], np.uint8))
    predict = ["predict", "plain.onnx", "data/rosé"]
    for text in [
        "\ufeffrosé\r\n\r\ngreen \r\nsky blue",
        "rosé, green, sky blue\n",
        '[\n"rosé",\n"green", "sky blue"]',
    ]:
        (whimbrel.folder / "names.txt").write_bytes(text.encode())
        [item] = whimbrel.json(*predict, "--labels", "names.txt", "--decimals", 2)
        assert item["classes"] == {"rosé": 0.42, "green": 0.35, "sky blue": 0.23}
    assert (
        "unsure (a 0.4, b 0.3"
        in whimbrel.run(*predict, "--labels", "a,b,c", "--decimals", 1, "--threshold", 0.5).stdout
    )
    assert "--labels" in whimbrel.refusal(*predict)
    assert "3 classes, and 2 are named" in whimbrel.refusal(*predict, "--labels", "a,b")
    assert "divide yours by 255" in whimbrel.refusal(*predict, "--labels", "a,b,c", "--mean", 127.5)
    scores = whimbrel.json("score", "plain.onnx", "wrong.onnx", "--data", "data", "--labels", "names.txt")
    assert [score["accuracy"] for score in scores] == [1, 0]
    assert scores[1]["against_first"] == {"gained": 0, "lost": 2}
