"""Every refusal here must come under caps on memory and processor time."""

import os
import re
import resource
import struct
import zlib
from pathlib import Path

import onnx
import pytest

ROOT = Path(__file__).resolve().parents[2]
# A sanitizer's shadow memory cannot start under them.
CAPS = {} if "ASAN_OPTIONS" in os.environ else {resource.RLIMIT_DATA: 1 << 30, resource.RLIMIT_CPU: 10}
PIXEL = b"P6 1 1 255\n\x10\x20\x30"


@pytest.fixture
def refusal(whimbrel):
    return lambda *words: whimbrel.refusal(*words, "--threads", 2, caps=CAPS)


def write(whimbrel, name, content):
    path = whimbrel.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return name


COMMON = ["", "camera", "collect", "train", "train.augment", "network", "fly", "eval"]
SECTIONS = {
    "altitude": [*COMMON, "train.depth"],
    "trail": COMMON,
    "avoid": [*COMMON, "detect"],
    "stairs": [*COMMON, "detect"],
    "takeoff": ["", "task", "task.costs", "network", "train", "train.critic", "fly", "eval"],
}


@pytest.mark.parametrize("skill", SECTIONS)
def test_an_unknown_key_in_any_section_stops_learning_before_it_starts(whimbrel, refusal, skill):
    for section in SECTIONS[skill]:
        change = "oops: 1"
        for key in reversed(section.split(".") if section else []):
            change = f"{key}: {{{change}}}"
        recipe = write(whimbrel, "mine.yaml", f"extends: {skill}\n{change}")
        key = f"{section}.oops".lstrip(".")
        assert f"mine.yaml:2: {key}: unknown key" in refusal(
            "learn", skill, "--recipe", recipe, "--out", "out"
        )
        assert not (whimbrel.folder / "out").exists()


def test_slips_get_the_nearest_name(whimbrel, refusal):
    write(whimbrel, "m.yaml", "lges: [{skill: takeoff}]")
    assert "did you mean 'legs'" in refusal("fly", "m.yaml", "--out", "out")
    write(whimbrel, "r.yaml", "extends: trail\nfly: {level_frame: true}")
    assert "'level_frames'" in refusal("train", "trail", "--recipe", "r.yaml", "--data", "d", "--out", "out")
    write(whimbrel, "r.yaml", "extends: Classify\ntrain: {epoch: 3}")
    assert "'epochs'" in refusal("train", "classify", "--recipe", "r.yaml", "--data", "d", "--out", "out")
    write(whimbrel, "r.yaml", "extends: altitud")
    assert "r.yaml:1: extends:" in refusal("learn", "altitude", "--recipe", "r.yaml")
    assert "did you mean '--threshold'" in refusal("predict", "altitude", "a.jpg", "--treshold=0.3")


@pytest.mark.parametrize("option", ["--speed", "--speeds", "--flights", "--seed"])
def test_no_kind_of_numeric_option_takes_nan(whimbrel, option):
    for typed in ["nan", "1e999"]:
        assert f"{option}: '{typed}' is not" in whimbrel.refusal("eval", "trail", f"{option}={typed}")


def network(layers, more=""):
    listed = ", ".join([*layers, "{type: global_pool}", "{name: classes, type: linear, units: outputs}"])
    return f"extends: altitude\nnetwork: {{layers: [{listed}], outputs: [classes]}}\n{more}"


WIDE = "{type: conv, filters: 3000}"
RECIPES = {
    "alias": "k0: &k0 [x]\n" + "".join(f"k{i + 1}: &k{i + 1} [*k{i}, *k{i}]\n" for i in range(45)),
    "100000 values": f"a: &a {'x' * 10**6}\nb: [{'*a,' * 10**4}]",
    "50 levels": "a: " + "[" * 100_000,
    "2000000 bytes": "#" * 3_000_000,
    "circle": "extends: r.yaml",
    "1000 layers": network(["{type: standardise}"] * 1001),
    "100000000 weights": network(["{type: linear, units: 65536}"]),
    "50000000 activations": network(["{type: upsample, factor: 16}"] * 900),
    "a batch may hold": network([WIDE], "train: {batch_size: 4096}"),
    "4 to 4096": network([], "camera: {width: 100000}"),
    "did you mean 'filters'": network(["{type: conv, filter: 8}", "{type: standardise, from: input}"]),
}


@pytest.mark.parametrize("cause", RECIPES)
def test_a_recipe_past_a_limit_is_refused(whimbrel, refusal, cause):
    assert cause in refusal("learn", "altitude", "--recipe", write(whimbrel, "r.yaml", RECIPES[cause]))


def huge_png(side=30_000):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(10**6))) + chunk(b"IEND", b"")


def model_of(content):
    return f"<sdf version='1.9'><model name='m'><static>true</static>{content}</model></sdf>"


def link_of(geometry):
    return f"<link name='l'><visual name='v'><geometry>{geometry}</geometry></visual></link>"


def test_a_huge_image_is_refused_before_it_is_decoded(whimbrel, refusal):
    for name, content in [("a.png", huge_png()), ("a.ppm", b"P6 30000 30000 255\n")]:
        assert f"{name} is 30000x30000" in refusal("predict", "altitude", write(whimbrel, name, content))
    world = write(whimbrel, "w.sdf", model_of(link_of("<heightmap><uri>a.png</uri></heightmap>")))
    assert "a.png is 30000x30000" in refusal("render", "--world", world, "--out", "f.png")
    paint = "<material><pbr><metal><albedo_map>a.png</albedo_map></metal></pbr></material></visual>"
    write(whimbrel, world, model_of(link_of("<box><size>1 1 1</size></box>").replace("</visual>", paint)))
    drawn = whimbrel.run(
        "render", "--world", world, "--size", "8x8", "--threads", 2, "--out", "g.png", caps=CAPS
    )
    assert "a.png is 30000x30000" in drawn.stderr
    assert "--size" in refusal("render", "--world", "town", "--size", "90000x90000", "--out", "f.png")


@pytest.mark.parametrize("files, each, cause", [(40, 1, "32 deep"), (8, 10, "elements")])
def test_includes_past_a_limit_are_refused(whimbrel, refusal, files, each, cause):
    write(whimbrel, "0.sdf", model_of(link_of("<box><size>1 1 1</size></box>")))
    for i in range(files):
        write(whimbrel, f"{i + 1}.sdf", model_of(f"<include><uri>{i}.sdf</uri></include>" * each))
    # From the bottom up, each file is known already when the next includes it.
    every = "".join(f"<include><uri>{i}.sdf</uri></include>" for i in range(files + 1))
    for world in [f"{files}.sdf", write(whimbrel, "all.sdf", model_of(every))]:
        assert cause in refusal("render", "--world", world, "--out", "f.png")


def changed_model(**metadata):
    model = onnx.load(ROOT / "models/trail.onnx")
    for entry in model.metadata_props:
        entry.value = metadata.get(entry.key, entry.value)
    return model.SerializeToString()


MODELS = {
    "cut short": lambda: changed_model()[:100_000],
    "newer Whimbrel": lambda: changed_model(whimbrel_format="99"),
    "input_size": lambda: changed_model(input_size="[60000, 60000]"),
    "policy|'takeoff'": (ROOT / "models/takeoff.onnx").read_bytes,
}


@pytest.mark.parametrize("cause", MODELS)
def test_every_command_refuses_a_bad_model_and_writes_nothing(whimbrel, refusal, cause):
    model = write(whimbrel, "m.onnx", MODELS[cause]())
    for name in ["left/a", "left/b", "right/a", "right/b"]:
        write(whimbrel, f"d/{name}.ppm", PIXEL)
    for words in [
        ["fly", "trail", "--model", model, "--out", "out"],
        ["eval", "trail", "--model", model, "--out", "out"],
        ["score", model, "--data", "d"],
        ["predict", model, "d"],
        ["train", "classify", "--init", model, "--data", "d", "--out", "out"],
    ]:
        assert re.search(f"m.onnx.*({cause})", refusal(*words))
    assert not list(whimbrel.folder.glob("out/*"))
