"""The real `fly` command, in real time, against the scripted peer. Reaction times are tested elsewhere."""

import contextlib
import json
import random
import signal
import subprocess
import time

import pytest
from pymavlink.dialects.v20 import ardupilotmega as mav
from rtsp_camera import RtspCamera
from scripted_peer import ARM, HOLD, LAND

SET_POINT = "SET_POSITION_TARGET_LOCAL_NED"


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def entries(folder, kind):
    path = folder / "out" / "log.jsonl"
    whole_lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [entry for entry in map(json.loads, whole_lines) if entry["kind"] == kind]


@pytest.fixture
def peer(start_peer):
    return start_peer("ardupilot", real_time=True)


@pytest.fixture
def command(peer, tmp_path):
    noise = random.Random(1)
    frames = b"".join(b"FRAME\n" + noise.randbytes(32 * 32) for _ in range(30 * 120))
    (tmp_path / "camera.y4m").write_bytes(b"YUV4MPEG2 W32 H32 F30:1 Cmono\n" + frames)
    rig = "--camera camera.y4m"
    return f"fly altitude --vehicle {peer.line.url} --target 200,0 {rig} --out out".split()


@pytest.fixture
def start(whimbrel, command, cleanup, tmp_path):
    def start_flying(*options):
        arguments = [whimbrel.program, *command, "--camera-fov", "130", "--json", *options]
        process = cleanup.enter_context(subprocess.Popen(arguments, cwd=tmp_path, stdout=subprocess.PIPE))
        cleanup.callback(process.kill)
        wait_for(lambda: len(entries(tmp_path, "decision")) >= 3)
        return process

    return start_flying


def assert_untouched(peer):
    assert not peer.armed and peer.mode == HOLD["ardupilot"] and not peer.got(SET_POINT)


def test_nothing_is_armed_without_being_asked(whimbrel, command, peer, tmp_path):
    assert "Add --arm" in whimbrel.refusal(*command, "--camera-fov", 130)
    assert_untouched(peer)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--camera-fov"),
        (["--camera-fov", 30], "too narrow"),
        (["--camera-fov", 130, "--max-distance", 100], "--max-distance"),
        (["--camera-fov", 130, "--world", "town"], "--world"),
    ],
)
def test_refused_before_arming(whimbrel, command, peer, tmp_path, options, message):
    assert message in whimbrel.refusal(*command, "--arm", *options)
    assert_untouched(peer)
    assert not (tmp_path / "out" / "log.jsonl").exists()


def test_a_vehicle_of_unknown_or_excessive_size_is_not_armed(whimbrel, command, peer):
    avoid = ["fly", "avoid", *command[2:]]
    assert "give --radius" in whimbrel.refusal(*avoid, "--camera-fov", 130, "--arm")
    assert "0.7 m at most" in whimbrel.refusal(*command, "--camera-fov", 130, "--arm", "--radius", 0.9)
    assert_untouched(peer)


def test_ctrl_c_stops_and_lands_however_often_it_is_pressed(start, peer):
    process = start("--arm")
    for _ in range(3):
        process.send_signal(signal.SIGINT)
        time.sleep(0.01)
    result = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, result["outcome"], result["reason"]) == (1, "aborted", "interrupted")
    last = peer.got(SET_POINT)[-1]
    assert (last.vx, last.vy, last.vz) == (0, 0, 0)
    assert peer.mode == LAND["ardupilot"] and peer.height == 0
    assert not peer.got("COMMAND_LONG", command=ARM, param1=0)


def test_it_exits_when_the_pilot_takes_over(start, peer):
    process = start("--arm")
    peer.mode = HOLD["ardupilot"]
    assert "pilot" in json.loads(process.communicate(timeout=60)[0])["reason"]
    assert peer.mode == HOLD["ardupilot"] and not peer.got("COMMAND_LONG", command=mav.MAV_CMD_NAV_LAND)


def test_a_killed_shadow_flight_leaves_a_data_set(start, peer, whimbrel, tmp_path):
    process = start("--shadow")
    process.kill()
    process.wait()
    assert_untouched(peer)
    assert not peer.got("COMMAND_LONG")
    header, *rows = (tmp_path / "out" / "track.csv").read_text().splitlines()
    assert header.startswith("t,x,y,z,qw,qx,qy,qz") and len(rows) >= 2
    extracted = whimbrel.json("extract", "out", "--every", 0, "--out", "data")
    assert extracted["samples"] == len(entries(tmp_path, "decision"))
    assert len(whimbrel.json("predict", "altitude", "data/train")) == extracted["samples"]
    assert "exists already" in whimbrel.refusal("extract", "out", "--out", "data")


def test_a_stream_that_falls_behind_is_stale_until_it_catches_up(start, command, cleanup, tmp_path):
    camera = cleanup.enter_context(contextlib.closing(RtspCamera()))
    command[command.index("camera.y4m")] = camera.url.replace("//", "//pilot:secret@")
    start("--shadow")

    def newest():
        return entries(tmp_path, "tick")[-1]

    camera.lag_s = 1.5
    wait_for(lambda: newest()["state"] == "waiting: camera stale")
    stalled = newest()["frame_t"]
    wait_for(lambda: newest()["frame_t"] > stalled + 0.3)
    assert newest()["state"] == "waiting: camera stale"
    camera.lag_s = 0
    wait_for(lambda: newest()["state"] == "shadowing")
    assert "secret" not in (tmp_path / "out" / "log.jsonl").read_text()


def test_the_avoid_study_reads_one_frame_in_five_of_a_remote_stream(start, command, peer, cleanup, tmp_path):
    camera = cleanup.enter_context(contextlib.closing(RtspCamera()))
    command[command.index("camera.y4m")] = camera.url
    command[command.index("altitude")] = "avoid"
    start("--shadow", "--model", "avoid-paper")
    wait_for(lambda: len(entries(tmp_path, "decision")) >= 8)
    frames_s = [entry["frame"]["t"] for entry in entries(tmp_path, "decision")]
    assert len(set(frames_s)) > 2
    decided_s = [entry["t"] for entry in entries(tmp_path, "decision")]
    # A loaded machine reads fewer, never more.
    assert decided_s[-1] - decided_s[0] > (len(decided_s) - 2) * 5 / 30
    assert_untouched(peer)


def test_a_mission_checks_every_legs_view_before_arming_and_changes_it_in_flight(
    whimbrel, command, peer, cleanup, tmp_path
):
    (tmp_path / "mission.yaml").write_text(
        "start: [100, 50, 0]\n"
        "legs:\n"
        "  - {name: up, skill: altitude, target: start}\n"
        "  - {name: on, skill: trail, target: [100, 52], face: start, start_z_m: 2, speed_m_s: 1}\n"
    )
    mission = ["fly", "mission.yaml", *command[2:4], *command[6:]]
    assert "leg 2 (on): the camera is too narrow" in whimbrel.refusal(*mission, "--camera-fov", 95, "--arm")
    assert "on: within 52 m" in whimbrel.refusal(*mission, "--camera-fov", 130)
    assert_untouched(peer)

    process = cleanup.enter_context(
        subprocess.Popen([whimbrel.program, *mission, "--camera-fov", "130", "--arm"], cwd=tmp_path)
    )
    cleanup.callback(process.kill)
    wait_for(lambda: any("centre" in entry["classes"] for entry in entries(tmp_path, "decision")))
    process.send_signal(signal.SIGINT)
    process.wait(timeout=60)
    assert {(tick["leg"], tick["state"]) for tick in entries(tmp_path, "tick")} >= {
        (1, "flying"),
        (2, "handing over"),
    }
    assert (tmp_path / "out" / "track.csv").read_text().endswith(",2\n")
    assert peer.mode == LAND["ardupilot"] and peer.height == 0
