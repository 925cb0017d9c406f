"""Follows a flight's files into a Rerun recording and, if asked, to a viewer.

It says "ready" once it has started, and takes the end of its input for the end of the flight.
"""

import argparse
import os
import signal
import subprocess
import sys
import threading
import uuid
from pathlib import Path

LOCAL_VIEWER = "127.0.0.1:9876"
VIEWER_PATIENCE_S = 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("recording", type=Path)
    parser.add_argument("viewer", help="HOST:PORT, local or none")
    parser.add_argument("since_s", type=float, help="Files older than this are an earlier flight's")
    arguments = parser.parse_args()
    try:
        import rerun as rr
        from view_scene import Scene
    except ImportError:
        print("the view needs the Python package rerun-sdk; install it with pip")
        return
    os.nice(10)  # The flight comes first.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C lands the vehicle, which is worth recording.
    ended = threading.Event()
    identity = str(uuid.uuid4())

    def follow(stream: rr.RecordingStream) -> None:
        Scene(stream, arguments.folder).follow(arguments.since_s, ended)
        stream.flush()

    # Each has a stream and a thread of its own, so a viewer that takes nothing cannot hold up the recording.
    def record() -> None:
        partial = arguments.recording.with_name(f".{arguments.recording.name}.partial")
        stream = rr.RecordingStream("whimbrel", recording_id=identity)
        stream.save(partial)
        follow(stream)
        stream.disconnect()
        partial.replace(arguments.recording)

    def await_end() -> None:
        sys.stdin.read()
        ended.set()

    def show(address: str) -> None:
        if address == "none":
            return
        stream = rr.RecordingStream("whimbrel", recording_id=identity)
        stream.connect_grpc(f"rerun+http://{address}/relay")
        try:
            follow(stream)
        except RuntimeError:
            print(f"warning: no viewer answered at {address}", file=sys.stderr)

    if arguments.viewer == "local":
        quiet = subprocess.DEVNULL
        viewer = [sys.executable, "-m", "rerun", "--bind", "127.0.0.1"]
        subprocess.Popen(viewer, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True)
    address = LOCAL_VIEWER if arguments.viewer == "local" else arguments.viewer
    showing = threading.Thread(target=show, args=[address], daemon=True)
    showing.start()
    threading.Thread(target=await_end, daemon=True).start()
    print("ready", flush=True)
    record()
    showing.join(VIEWER_PATIENCE_S)
    os._exit(0)  # Rerun's own exit would wait for the viewer.


if __name__ == "__main__":
    main()
