import csv

import pytest

SHORT = ["fly", "altitude", "--world", "grassland", "--seed", 4, "--max-time", 2]


def test_a_simulated_flight_repeats_exactly_and_is_kept(whimbrel, tmp_path):
    first = whimbrel.json(*SHORT, "--video", "--threads", 1, "--out", "a", status=1)
    assert first["outcome"] == "timeout"
    assert all((tmp_path / first[name]).stat().st_size > 1000 for name in ["track", "report", "log", "video"])
    with open(tmp_path / "a" / "track.csv") as file:
        header, *rows = csv.reader(file)
    assert header[:8] == ["t", "x", "y", "z", "qw", "qx", "qy", "qz"]
    assert len(rows) >= 20 * float(rows[-1][0]) >= 40

    assert "exists already" in whimbrel.refusal(*SHORT, "--out", "a")
    before = {
        name: (tmp_path / "a" / name).read_bytes() for name in ["track.csv", "log.jsonl", "frames.mjpeg"]
    }
    whimbrel.run(*SHORT, "--threads", 2, "--out", "a", "--overwrite", status=1)
    assert before == {name: (tmp_path / "a" / name).read_bytes() for name in before}
    assert not (tmp_path / "a" / "video.mp4").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "pass=arond"], "did you mean 'around'"),
        (["--set", "pas=around"], "did you mean 'pass'"),
        (["--set", "around"], "KEY=VALUE"),
        (["--vehicle", "upd://127.0.0.1:1"], "udp://"),
        (["--arm", "--shadow"], "choose one"),
        (["--shadow"], "another --vehicle"),
        (["--speed", 5, "--max-speed", 3], "--max-speed"),
    ],
)
def test_bad_options_are_refused(whimbrel, options, message):
    assert message in whimbrel.refusal(*SHORT, "--out", "out", *options)


def test_a_model_fine_tuned_on_a_flights_log_can_fly(whimbrel, tmp_path):
    whimbrel.run(*SHORT, "--out", "flight", status=1)
    samples = whimbrel.json("extract", "flight", "--every", 0, "--out", "data")["samples"]
    classes = sorted((tmp_path / "data" / "train").iterdir())
    for index, image in enumerate(sorted((tmp_path / "data").glob("train/*/*.jpg"))):
        image.rename(classes[index % len(classes)] / image.name)
    trained = whimbrel.json(
        "train", "altitude", "--data", "data", "--init", "altitude", "--epochs", 1, "--out", "tuned"
    )
    assert trained["samples"] == samples >= 20
    assert (
        whimbrel.json(*SHORT, "--model", "tuned/model.onnx", "--out", "again", status=1)["outcome"]
        == "timeout"
    )
