import json
import os
import signal
import socket
import subprocess
import sys
import time

import pytest
from rerun.chunk import RrdReader

FLIGHT = ["fly", "altitude", "--world", "grassland", "--start", "0,0,30", "--target", "8,0", "--wind", 4]


def rows_by_entity(recording):
    rows = {}
    for chunk in RrdReader(recording).stream():
        rows[chunk.entity_path] = rows.get(chunk.entity_path, 0) + chunk.num_rows
    return rows


def images_in(unfinished):
    try:
        return rows_by_entity(unfinished).get("/world/camera/image", 0)
    except (RuntimeError, ValueError):
        return 0


@pytest.fixture
def deaf_port():
    """It accepts connections and never reads them."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


def test_a_viewer_that_takes_nothing_changes_neither_the_flight_nor_the_recording(whimbrel, deaf_port):
    whimbrel.run(*FLIGHT, "--out", "plain")
    flown = whimbrel.json(*FLIGHT, "--viewer", f"127.0.0.1:{deaf_port}", "--out", "viewed")
    tracks = [(whimbrel.folder / name / "track.csv").read_text() for name in ("plain", "viewed")]
    assert tracks[0] == tracks[1]
    rows = rows_by_entity(whimbrel.folder / flown["recording"])
    assert rows["/world/camera/image"] == rows["/classes"] == flown["decisions"]
    assert {"/world/wind", "/world/command", "/world/track/0", "/world/true_track/0"} <= rows.keys()
    assert any(entity.startswith("/world/things/") for entity in rows)
    truth = [json.loads(line) for line in (whimbrel.folder / "viewed" / "truth.jsonl").open()]
    assert truth[-1]["position"][0] == pytest.approx(8, abs=1.5) and any(truth[-1]["wind"])


@pytest.mark.filterwarnings("ignore:RRD file has no footer")
def test_a_past_flight_reaches_a_ground_station(whimbrel):
    flown = whimbrel.json(*FLIGHT, "--out", "past")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    received = whimbrel.folder / "received.rrd"
    station = [
        sys.executable,
        "-m",
        "rerun_cli",
        "--bind",
        "127.0.0.1",
        "--port",
        str(port),
        "--save",
        received,
    ]
    with subprocess.Popen(station, start_new_session=True, stderr=subprocess.PIPE, text=True) as process:
        try:
            next(line for line in process.stderr if "Listening" in line)
            assert "no viewer" not in whimbrel.run("view", "past", "--viewer", f"127.0.0.1:{port}").stderr
            deadline = time.monotonic() + 60  # It writes what it received in its own time.
            while images_in(received) < flown["decisions"] and time.monotonic() < deadline:
                time.sleep(0.2)
        finally:
            os.killpg(process.pid, signal.SIGKILL)
    assert images_in(received) == flown["decisions"]


def test_a_wrong_viewer_is_refused_before_the_flight(whimbrel):
    assert "HOST:PORT" in whimbrel.refusal(*FLIGHT, "--viewer", "http://a b", "--out", "none")
    assert not (whimbrel.folder / "none").exists()
