"""Streams the images of a ROS bag to the program: for each, a line of JSON and then its bytes.

Usage: bags.py BAG TOPIC, where TOPIC may be empty.
"""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

RAW, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"


def choose_topic(topics: set[str], wanted: str) -> str:
    if not topics:
        raise ValueError("it holds no Image or CompressedImage messages")
    fitting = [topic for topic in topics if not wanted or topic.strip("/") == wanted.strip("/")]
    if len(fitting) != 1:
        raise ValueError(f"choose its images with --topic, from {', '.join(sorted(topics))}")
    return fitting[0]


def images_in(bag: Path, wanted: str) -> Iterator[tuple[dict[str, Any], bytes]]:
    from rosbags.highlevel import AnyReader
    from rosbags.typesys import Stores, get_typestore

    # Bags from before ROS 2 Iron do not hold their messages' definitions.
    with AnyReader([bag], default_typestore=get_typestore(Stores.LATEST)) as reader:
        cameras = [link for link in reader.connections if link.msgtype in (RAW, COMPRESSED) and link.msgcount]
        topic = choose_topic({link.topic for link in cameras}, wanted)
        chosen = [link for link in cameras if link.topic == topic]
        frames_per_s = (sum(link.msgcount for link in chosen) - 1) / max(reader.duration * 1e-9, 1e-3)
        for link, time_ns, raw in reader.messages(chosen):
            message: Any = reader.deserialize(raw, link.msgtype)
            header = {
                "time_s": (time_ns - reader.start_time) * 1e-9,
                "frames_per_s": min(max(frames_per_s, 1), 240),
            }
            if link.msgtype == RAW:
                header |= {name: getattr(message, name) for name in ("encoding", "width", "height", "step")}
                header["big_endian"] = bool(message.is_bigendian)
            yield header, message.data.tobytes()


def send(header: dict[str, Any], data: bytes = b"") -> None:
    sys.stdout.buffer.writelines([json.dumps(header | {"bytes": len(data)}).encode(), b"\n", data])


if __name__ == "__main__":
    try:
        for image in images_in(Path(sys.argv[1]), sys.argv[2]):
            send(*image)
    except ImportError:
        send({"error": "reading bags needs the Python package rosbags; install it with pip"})
    except Exception as error:  # A damaged bag raises whatever its storage library does.
        send({"error": str(error) or "it is damaged"})
