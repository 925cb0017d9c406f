"""Disks that fill, and names that are meant to be more than text."""

import os
import resource
import subprocess

import numpy as np
import pytest

RENDER = ["render", "--world", "home", "--size", "64x64", "--out", "out/f.png"]


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_write_that_fails_keeps_the_old_result(whimbrel):
    whimbrel.run(*RENDER)
    before = files_in(whimbrel.folder)
    failed = whimbrel.run(*RENDER, "--seed", 1, "--overwrite", status=1, caps={resource.RLIMIT_FSIZE: 2000})
    assert "cannot write out/f.png: File too large" in failed.stderr
    assert files_in(whimbrel.folder) == before


def test_a_full_standard_output_is_an_error(whimbrel):
    with open("/dev/full", "w") as full:
        done = subprocess.run(
            [whimbrel.program, *RENDER], cwd=whimbrel.folder, stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 1
    assert "cannot write to standard output" in done.stderr


@pytest.mark.parametrize("command", ["learn", "eval", "fly", "reproduce"])
def test_an_output_that_cannot_be_written_is_refused_before_the_work(whimbrel, command):
    (whimbrel.folder / "file").touch()
    refusal = whimbrel.refusal(command, "altitude", "--out", "file/run", caps={resource.RLIMIT_CPU: 10})
    assert "Not a directory" in refusal


def test_class_names_stay_text_and_stay_apart(whimbrel):
    names = [b"<script>", b"\x1b[2J", b'=1+1, "a": [b]\n#', b"caf\xe8", b"caf\xe9"]
    random = np.random.default_rng(0)
    for name in names:
        folder = whimbrel.folder / "d" / os.fsdecode(name)
        folder.mkdir(parents=True)
        for i in range(3):
            (folder / os.fsdecode(name + b"%d.ppm" % i)).write_bytes(b"P6 8 8 255\n" + random.bytes(192))
    options = ["--network", "small", "--size", 16, "--epochs", 1]
    trained = whimbrel.run("train", "classify", "--data", "d", *options, "--out", "out")
    assert "\\x1B[2J" in trained.stdout and "\x1b" not in trained.stdout + trained.stderr
    page = (whimbrel.folder / "out/report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page
    [score] = whimbrel.json("score", "out/model.onnx", "--data", "d")
    assert set(score["classes"]) == {"<script>", "\x1b[2J", '=1+1, "a": [b]\n#', "caf\\xE8", "caf\\xE9"}
    assert [sum(row) for row in score["confusion"]] == [3] * 5
    assert "\x1b" not in whimbrel.run("predict", "out/model.onnx", "d").stdout
