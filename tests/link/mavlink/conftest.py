import contextlib
import json
import subprocess

import pytest
from scripted_peer import Peer


class Pilot:
    """Works a vehicle through the program of pilot.cc. Each call returns what is then observed."""

    def __init__(self, process):
        self.process = process
        self.connected = json.loads(process.stdout.readline())

    def attempt(self, *words):
        print(json.dumps(words), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def __call__(self, *words):
        seen = self.attempt(*words)
        assert "error" not in seen, seen["error"]
        return seen

    def quit(self):
        self.process.stdin.close()
        self.process.wait(60)


@pytest.fixture
def cleanup():
    with contextlib.ExitStack() as stack:
        yield stack


@pytest.fixture
def start_peer(cleanup):
    return lambda *args, **settings: cleanup.enter_context(contextlib.closing(Peer(*args, **settings)))


@pytest.fixture
def start_pilot(cleanup, whimbrel):
    def start(*arguments):
        command = [whimbrel.program.with_name("mavlink_pilot"), *map(str, arguments)]
        process = cleanup.enter_context(
            subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        )
        cleanup.callback(process.kill)
        return Pilot(process)

    return start


@pytest.fixture
def link(start_peer, start_pilot):
    """Gives a scripted peer and a pilot that is connected to it."""

    def connect(firmware="ardupilot", query="", shadow=False, **settings):
        peer = start_peer(firmware, **settings)
        clock = [peer.clock.getsockname()[1]] if peer.clock else []
        return peer, start_pilot(peer.line.url + query, *clock, *["shadow"] * shadow)

    return connect
