"""collect, eval, train and learn under real MPI ranks."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

TINY = """
extends: altitude
camera: {width: 64, height: 48}
collect: {count: 240, per_world: 20, depth_grid: [16, 12]}
network:
  layers:
    - {name: fine, type: conv, filters: 16, kernel: 4, stride: 4, batch_norm: true, activation: relu}
    - {name: depth, type: conv, filters: 2, kernel: 1}
    - {type: max_pool, from: fine}
    - {type: dropout, rate: 0.1}
    - {name: classes, type: linear, units: outputs}
train: {epochs: 2, batch_size: 40, shard_size: 8}
"""

DETECTOR = """
extends: detect
camera: {width: 64, height: 48}
network:
  layers:
    - {type: conv, filters: 16, kernel: 8, stride: 8, batch_norm: true, activation: relu}
    - {name: small, type: conv, filters: outputs, kernel: 1}
  outputs: [small]
train: {epochs: 2, batch_size: 8, shard_size: 4}
"""


def start(whimbrel, ranks, *args):
    return subprocess.Popen(
        ["mpirun", "-n", str(ranks), whimbrel.program, *map(str, args), "--json"],
        cwd=whimbrel.folder,
        env=os.environ | {"XDG_CACHE_HOME": str(whimbrel.folder / "cache")},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def on_ranks(whimbrel, ranks, *args, status=0):
    launcher = start(whimbrel, ranks, *args)
    result, messages = launcher.communicate(timeout=600)
    assert launcher.returncode == status, result + messages
    return (json.loads(result) if status == 0 else result), messages


def children(pid):
    found = []
    for status in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            if f"PPid:\t{pid}\n".encode() in status.read_bytes():
                found.append(int(status.parent.name))
    return sorted(found)


def kill_a_rank_when(launcher, has_begun):
    while not has_begun():
        assert launcher.poll() is None, launcher.communicate()
        time.sleep(0.005)
    (proxy,) = children(launcher.pid)
    os.kill(children(proxy)[-1], signal.SIGKILL)
    launcher.communicate(timeout=600)
    assert launcher.returncode != 0


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def has_bytes(folder, pattern):
    return lambda: any(path.stat().st_size > 0 for path in folder.glob(pattern))


@pytest.fixture
def tiny(whimbrel):
    (whimbrel.folder / "tiny.yaml").write_text(TINY)
    return ["altitude", "--recipe", "tiny.yaml"]


def test_collection_survives_a_killed_rank_and_gives_the_same_bytes(whimbrel, tiny):
    whimbrel.run("collect", *tiny, "--out", "one")
    many = whimbrel.folder / "many"
    kill_a_rank_when(start(whimbrel, 3, "collect", *tiny, "--out", many), has_bytes(many, ".groups/*.csv"))
    finished = [f"{int(record.stem):06}-*" for record in many.glob(".groups/*.csv")]
    written = {path: path.stat().st_mtime_ns for name in finished for path in many.rglob(name)}
    assert 0 < len(finished) < 12

    result, messages = on_ranks(whimbrel, 2, "collect", *tiny, "--out", many)
    assert result["samples"] == 240
    assert f"resuming: {len(finished)} of 12" in messages
    assert {path: path.stat().st_mtime_ns for path in written} == written
    assert contents(many) == contents(whimbrel.folder / "one")


@pytest.mark.parametrize(
    ("job", "journal"),
    [
        (["altitude", "--flights", 8, "--world", "airfield"], "cache/whimbrel"),
        (["takeoff", "--flights", 600, "--out", "out"], "out"),
    ],
)
def test_evaluation_survives_a_killed_rank_and_gives_the_same_results(whimbrel, job, journal):
    folder = whimbrel.folder / journal
    alone = whimbrel.json("eval", *job)
    report = contents(whimbrel.folder / "out")
    (whimbrel.folder / "out" / "report.html").unlink(missing_ok=True)

    kill_a_rank_when(start(whimbrel, 2, "eval", *job), has_bytes(folder, ".unfinished-*"))
    with next(folder.glob(".unfinished-*")).open("ab") as file:
        file.write(b"half an entry" * 5)
    result, messages = on_ranks(whimbrel, 3, "eval", *job)
    assert "resuming" in messages
    assert result == alone
    assert contents(whimbrel.folder / "out") == report
    assert not list(folder.glob(".unfinished-*"))


def test_an_unfinished_evaluation_is_not_resumed_with_a_changed_file(whimbrel):
    vehicle = whimbrel.folder / "mine.yaml"
    vehicle.write_text("extends: iris\n")
    (whimbrel.folder / "outer.yaml").write_text("extends: mine.yaml\n")
    job = ["eval", "takeoff", "--flights", 600, "--airframe", "outer.yaml", "--out", "out"]
    kill_a_rank_when(start(whimbrel, 2, *job), has_bytes(whimbrel.folder / "out", ".unfinished-*"))
    vehicle.write_text("extends: x500\n")
    assert "resuming" not in whimbrel.run(*job).stderr


def test_training_gives_the_same_model_on_any_number_of_ranks(whimbrel, tiny):
    alone = whimbrel.json("train", *tiny, "--out", "one")
    model = (whimbrel.folder / "one/model.onnx").read_bytes()
    result, _ = on_ranks(whimbrel, 3, "train", *tiny, "--data", "one/data", "--out", "three")
    assert result["accuracy"] == alone["accuracy"]
    assert (whimbrel.folder / "three/model.onnx").read_bytes() == model

    long = ["train", *tiny, "--data", "one/data", "--epochs", 60]
    whimbrel.run(*long, "--out", "long")
    kill_a_rank_when(
        start(whimbrel, 2, *long, "--out", "killed"), has_bytes(whimbrel.folder, "killed/checkpoint.bin")
    )
    assert "resuming from step" in whimbrel.run(*long, "--out", "killed").stderr
    assert (whimbrel.folder / "killed/model.onnx").read_bytes() == (
        whimbrel.folder / "long/model.onnx"
    ).read_bytes()


def test_ranks_that_see_different_images_stop(whimbrel, tiny):
    whimbrel.run("collect", *tiny, "--count", 80, "--out", "here/data")
    shutil.copytree(whimbrel.folder / "here", whimbrel.folder / "there")
    next(whimbrel.folder.glob("there/data/train/*/*.jpg")).write_bytes(b"")
    job = [
        whimbrel.program,
        "train",
        "altitude",
        "--recipe",
        "../tiny.yaml",
        "--data",
        "data",
        "--out",
        "../out",
    ]
    ranks = [
        "-n",
        "1",
        "-wdir",
        whimbrel.folder / "here",
        *job,
        ":",
        "-n",
        "1",
        "-wdir",
        whimbrel.folder / "there",
        *job,
    ]
    done = subprocess.run(["mpirun", *ranks], capture_output=True, text=True, timeout=600)
    assert done.returncode == 1
    assert "different images" in done.stderr


def test_a_detector_trains_alike_with_more_ranks_than_shards(whimbrel):
    (whimbrel.folder / "detector.yaml").write_text(DETECTOR)
    whimbrel.run("collect", "avoid", "--count", 30, "--out", "data")
    job = ["train", "detect", "--recipe", "detector.yaml", "--data", "data"]
    whimbrel.run(*job, "--out", "one")
    _, messages = on_ranks(whimbrel, 3, *job, "--out", "three")
    assert "raise --batch-size to 12" in messages
    one, three = (contents(whimbrel.folder / name) for name in ["one", "three"])
    assert three[Path("model.onnx")] == one[Path("model.onnx")]
    assert (
        json.loads(three[Path("training.json")])["epochs"] == json.loads(one[Path("training.json")])["epochs"]
    )


def test_learn_stopped_in_its_evaluation_keeps_its_model(whimbrel):
    job = ["learn", "takeoff", "--epochs", 2, "--flights", 2000, "--out", "out"]
    out = whimbrel.folder / "out"
    kill_a_rank_when(start(whimbrel, 2, *job), has_bytes(out, ".unfinished-*"))
    trained = (out / "model.onnx").stat().st_mtime_ns
    assert "exists already" in whimbrel.refusal(*job, "--seed", 1)
    result, _ = on_ranks(whimbrel, 2, *job)
    assert result["flights"] == 2000
    assert (out / "model.onnx").stat().st_mtime_ns == trained


def test_bad_input_is_said_once_and_ends_every_rank(whimbrel):
    (whimbrel.folder / "report.html").write_text("mine")
    _, messages = on_ranks(whimbrel, 3, "eval", "takeoff", "--out", ".", status=2)
    assert messages.count("exists already") == 1
    assert (whimbrel.folder / "report.html").read_text() == "mine"


def test_ranks_that_cannot_reach_each_other_are_refused(whimbrel):
    assert "cannot reach each other" in whimbrel.refusal("eval", "takeoff", env={"OMPI_COMM_WORLD_SIZE": "2"})


@pytest.mark.parametrize(("device", "cause"), [("cuda:99", "CUDA"), ("gpu", "write cpu, cuda or cuda:N")])
def test_a_device_that_is_not_there_is_refused_before_any_work(whimbrel, device, cause):
    assert cause in whimbrel.refusal("learn", "altitude", "--device", device, "--out", "out")
    assert not (whimbrel.folder / "out").exists()
