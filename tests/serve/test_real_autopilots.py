"""Flights through real software-in-the-loop builds, named by WHIMBREL_ARDUPILOT and WHIMBREL_PX4.

The autopilots listen on every interface, so each flight runs in a network namespace that has only loopback.
"""

import csv
import json
import math
import os
import shlex
import subprocess

import pytest

FLIGHTS = 10


@pytest.fixture(params=["ardupilot", "px4"])
def autopilot(request):
    variable = f"WHIMBREL_{request.param.upper()}"
    if variable not in os.environ:
        pytest.skip(f"{variable} does not name a software-in-the-loop program")
    return request.param, os.path.abspath(os.environ[variable])


def isolated(whimbrel, script):
    """Runs a shell script, in which $0 is the program, and returns the JSON that it prints."""
    command = [
        "unshare",
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        f"ip link set lo up; {script}",
        whimbrel.program,
    ]
    done = subprocess.run(command, cwd=whimbrel.folder, capture_output=True, text=True, timeout=900)
    assert done.stdout, done.stderr
    return json.loads(done.stdout) | {"messages": done.stderr}


def read_track(folder):
    rows = csv.DictReader((folder / "track.csv").read_text().splitlines())
    return [[float(row[axis]) for axis in "xyz"] for row in rows]


@pytest.mark.parametrize("flight", range(FLIGHTS))
def test_altitude_clears_an_obstacle(whimbrel, autopilot, flight):
    """These are the first flights of `eval altitude`: each route runs through something."""
    vehicle = shlex.quote("{}://{}".format(*autopilot))
    result = isolated(
        whimbrel, f'"$0" fly altitude --flight {flight} --vehicle {vehicle} --stay --out run --json'
    )
    assert result["outcome"] == "reached", result
    track = read_track(whimbrel.folder / "run")
    assert math.dist(track[0][:2], track[-1][:2]) > 35


def test_a_blind_flight_is_reported_as_the_collision_it_is(whimbrel, autopilot):
    vehicle = shlex.quote("{}://{}".format(*autopilot))
    (whimbrel.folder / "glass.sdf").write_text(
        """<sdf version="1.9"><world name="glass"><model name="pane"><static>true</static><link name="l">
        <collision name="ground"><geometry><plane><normal>0 0 1</normal></plane></geometry></collision>
        <visual name="ground"><geometry><plane><size>400 400</size></plane></geometry></visual>
        <collision name="pane"><pose>10 0 0 0 0 0</pose><geometry><box><size>1 90 190</size></box></geometry>
        </collision></link></model></world></sdf>"""
    )
    options = f"--world glass.sdf --target 30,0 --vehicle {vehicle} --out run --json"
    assert isolated(whimbrel, f'"$0" fly altitude {options}')["outcome"] == "collided"
    assert read_track(whimbrel.folder / "run")[-1][0] == pytest.approx(9.2, abs=0.3)


def test_a_flight_and_landing_beside_serve(whimbrel, autopilot):
    name, program = autopilot
    port = 4570 + os.getpid() % 240
    result = isolated(
        whimbrel,
        f"""mkfifo messages
        "$0" serve {name} --program {shlex.quote(program)} --port {port} --camera-port 7000 --speedup 10 \
          --world town --light day --out served --json >served.json 2>messages &
        {{ read serving; read hint; sleep 2
          "$0" fly altitude --vehicle udp://:14550 --camera sim://:7000 \
            $(echo "$hint" | grep -o -e '--target=[^ ]*') --out run --json
          kill -TERM $!; cat >&2; }} <messages; wait""",
    )
    assert result["outcome"] == "reached", result
    assert not json.loads((whimbrel.folder / "served.json").read_text())["collided"]
    flown, served = read_track(whimbrel.folder / "run"), read_track(whimbrel.folder / "served")
    assert math.dist(flown[-1], served[-1]) < 2 and served[-1][2] == pytest.approx(served[0][2], abs=0.5)
