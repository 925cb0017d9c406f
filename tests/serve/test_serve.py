"""`serve` against scripted autopilots that speak the two lockstep protocols."""

import csv
import json
import math
import signal
import socket
import struct
import subprocess

import pytest
from pymavlink.dialects.v20 import common as mav
from pytest import approx

WORLD = """<sdf version="1.9"><world name="yard">
<model name="ground"><static>true</static><link name="l">
  <collision name="c"><geometry><plane><normal>0 0 1</normal></plane></geometry></collision>
</link></model>
<model name="roof"><static>true</static><pose>0 0 10 0 0 0</pose><link name="l">
  <collision name="c"><geometry><box><size>40 40 1</size></box></geometry></collision>
  <visual name="v"><geometry><box><size>40 40 1</size></box></geometry></visual>
</link></model></world></sdf>"""


def free_port(kind=socket.SOCK_STREAM):
    with socket.socket(type=kind) as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def serve(whimbrel):
    """Starts `serve` with the vehicle facing east under a roof, and gives a socket connected to it."""
    started = []

    def start(autopilot):
        kind = socket.SOCK_STREAM if autopilot == "px4" else socket.SOCK_DGRAM
        port, camera_port = free_port(kind), free_port()
        (whimbrel.folder / "yard.sdf").write_text(WORLD)
        options = f"--world yard.sdf --start 3,4,0 --port {port} --camera-port {camera_port} --speedup 1000"
        command = [whimbrel.program, "serve", autopilot, *options.split(), "--out", "run", "--json"]
        process = subprocess.Popen(
            command, cwd=whimbrel.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        link = socket.socket(type=kind)
        started.append((process, link))
        assert any("serving" in line for line in process.stderr)
        link.settimeout(60)
        link.connect(("127.0.0.1", port))
        return process, link, camera_port

    yield start
    for process, link in started:
        process.kill()
        process.communicate()
        link.close()


def finish(process, status):
    process.send_signal(signal.SIGINT)
    output, _ = process.communicate(timeout=60)
    assert process.returncode == status
    return json.loads(output)


class ArduPilot:
    def __init__(self, link):
        self.link, self.frame = link, 0

    def ask(self, pwm):
        self.link.send(struct.pack("<HHI16H", 18458, 1200, self.frame, *pwm, *[0] * 12))

    def run(self, pwm, steps=1):
        for _ in range(steps):
            self.frame += 1
            self.ask(pwm)
            reply = self.link.recv(4096)
        assert reply.startswith(b"\n") and reply.endswith(b"\n") and b" " not in reply
        return json.loads(reply)


def test_ardupilot_at_rest_and_a_repeated_frame(serve):
    process, link, _ = serve("ardupilot")
    autopilot = ArduPilot(link)
    link.send(b"not a servo packet")
    state = autopilot.run([1000] * 4, 120)
    assert state["timestamp"] == approx(0.1)
    assert state["imu"]["accel_body"] == approx([0, 0, -9.807], abs=0.01)
    assert state["position"] == approx([0, 0, 0], abs=1e-3) and 0 < state["rng_1"] < 0.3
    assert [abs(part) for part in state["quaternion"]] == approx([0.5**0.5, 0, 0, 0.5**0.5], abs=1e-4)
    assert state["quaternion"][0] * state["quaternion"][3] > 0  # East is a heading of +90 degrees.
    autopilot.ask([2000] * 4)
    assert json.loads(link.recv(4096)) == state
    summary = finish(process, 0)
    assert summary["simulated_s"] == approx(0.1) and not summary["collided"]


@pytest.mark.parametrize(("faster", "axis"), [((1, 2), 0), ((0, 2), 1), ((0, 1), 2)])
def test_ardupilots_motors_turn_it_as_its_mixer_expects(serve, faster, axis):
    autopilot = ArduPilot(serve("ardupilot")[1])
    state = autopilot.run([1850] * 4, 600)
    assert state["position"][2] < -0.3 and state["velocity"][2] < -1
    rates = autopilot.run([1850 + 20 * (motor in faster) for motor in range(4)], 120)["imu"]["gyro"]
    assert rates[axis] > 0.01 and rates[axis] == max(map(abs, rates))


def test_a_collision_and_the_true_track_are_reported(serve, whimbrel):
    process, link, _ = serve("ardupilot")
    ArduPilot(link).run([2000] * 4, 2400)
    summary = finish(process, 1)
    assert "roof" in summary["collision"]["object"] and summary["collision"]["point"][2] == approx(
        9.5, abs=0.1
    )
    track = list(csv.DictReader((whimbrel.folder / "run/track.csv").read_text().splitlines()))
    assert [float(track[0][axis]) for axis in "xy"] == [3, 4] and float(track[-1]["z"]) > 9
    assert "FRAME_TYPE 1" in (whimbrel.folder / "run/parameters.txt").read_text()
    assert "--overwrite" in whimbrel.refusal("serve", "ardupilot", "--out", "run")
    (whimbrel.folder / "run/track.csv").rename(whimbrel.folder / "run/parameters.txt")
    ports = ["--port", free_port(socket.SOCK_DGRAM), "--camera-port", free_port()]
    assert "parameters.txt exists" in whimbrel.refusal("serve", "ardupilot", "--out", "run", *ports)


def test_px4_gets_every_sensor(serve):
    process, link, _ = serve("px4")
    codec = mav.MAVLink(None, 1, 1)
    link.send(codec.heartbeat_encode(2, 12, 0, 0, 0).pack(codec))
    latest = {}

    def run(output, until_s):
        while latest.get("HIL_SENSOR") is None or latest["HIL_SENSOR"].time_usec < until_s * 1e6:
            for message in codec.parse_buffer(link.recv(4096)) or []:
                latest[message.get_type()] = message
                if message.get_type() == "HIL_SENSOR" and output is not None:
                    link.send(codec.hil_actuator_controls_encode(0, [output] * 16, 128, 1).pack(codec))

    run(None, 0.2)  # A booting PX4 sends nothing back.
    rest, fix = latest["HIL_SENSOR"], latest["HIL_GPS"]
    assert (rest.xacc, rest.yacc, rest.zacc) == approx((0, 0, -9.81), abs=0.15)
    assert rest.abs_pressure == approx(955.98, abs=0.1)
    assert math.degrees(math.atan2(-rest.ymag, rest.xmag)) == approx(87, abs=1.5) and rest.zmag > 0.4
    assert (fix.lat, fix.lon, fix.alt) == approx((473977420, 85455940, 488000), abs=200)
    run(0.8, 1.2)
    assert latest["HIL_GPS"].vd < -200 and latest["HIL_GPS"].alt > 488500
    assert latest["HIL_SENSOR"].abs_pressure < rest.abs_pressure - 0.1
    assert latest["DISTANCE_SENSOR"].current_distance > 100
    link.close()
    assert json.loads(process.communicate(timeout=60)[0])["simulated_s"] >= 1.2


def test_a_client_gets_pictures_and_a_bad_one_is_dropped(serve):
    process, link, camera_port = serve("px4")
    link.send(b"\0")
    with socket.create_connection(("127.0.0.1", camera_port), 60) as stranger:
        stranger.sendall(b"GET / HTTP/1.1\r\n")
        assert stranger.recv(1) == b""
    with socket.create_connection(("127.0.0.1", camera_port), 60) as client, client.makefile("rb") as replies:

        def ask(**request):
            client.sendall(json.dumps({"format": 1, **request}).encode() + b"\n")
            return json.loads(replies.readline())

        start = ask(lens=[32, 24, 2.0], frames_per_s=10)["time_s"]
        reply = ask(until_s=start + 0.3, picture=True)
        assert reply["time_s"] == approx(start + 0.3, abs=0.005) and reply["pose"][:2] == approx([3, 4])
        assert len(set(replies.read(32 * 24 * 3))) > 3 and start < reply["picture"]["time_s"] < start + 0.3
        assert "picture" not in ask(picture=True) and ask()["time_s"] == reply["time_s"]
    finish(process, 0)


def test_mistakes_are_named(whimbrel):
    ports = ["--port", free_port(socket.SOCK_DGRAM), "--camera-port", free_port()]
    assert "did you mean 'ardupilot'" in whimbrel.refusal("serve", "ardupilott")
    assert "is not a program" in whimbrel.refusal("serve", "ardupilot", "--program", "missing", *ports)
    program = whimbrel.folder / "arducopter"
    program.write_text("#!/bin/sh\necho unknown option\n")
    program.chmod(0o755)
    assert (
        "unknown option" in whimbrel.run("serve", "ardupilot", "--program", program, *ports, status=1).stderr
    )
