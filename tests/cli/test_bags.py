import io

import numpy as np
import pytest
from PIL import Image
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

RGB = np.full((48, 64, 3), (120, 170, 230), np.uint8)
RGB[20:, 10:50] = (150, 60, 30)


def message_of(types, encoding):
    ros1 = "seq" in types.types["std_msgs/msg/Header"].__annotations__
    stamp = types.types["builtin_interfaces/msg/Time"](0, 0)
    header = types.types["std_msgs/msg/Header"](*([0] if ros1 else []), stamp, "")
    if encoding == "png":
        Image.fromarray(RGB).save(file := io.BytesIO(), "png")
        return types.types["sensor_msgs/msg/CompressedImage"](
            header, "png", np.frombuffer(file.getvalue(), np.uint8)
        )
    pixels = {"bgr8": RGB[..., ::-1], "rgb16": (RGB.astype(np.uint16) << 8).astype(">u2")}.get(encoding, RGB)
    rows = np.pad(np.ascontiguousarray(pixels).view(np.uint8).reshape(48, -1), ((0, 0), (0, 8)))
    return types.types["sensor_msgs/msg/Image"](header, 48, 64, encoding, 1, rows.shape[1], rows.ravel())


def write_bag(path, topics, storage=None):
    """Four images on each topic, a quarter of a second apart."""
    types = get_typestore(Stores.ROS2_JAZZY if storage else Stores.ROS1_NOETIC)
    writer = rosbag2.Writer(path, version=9, storage_plugin=storage) if storage else rosbag1.Writer(path)
    with writer:
        for topic, encoding in topics.items():
            message = message_of(types, encoding)
            link = writer.add_connection(topic, message.__msgtype__, typestore=types)
            data = (types.serialize_cdr if storage else types.serialize_ros1)(message, message.__msgtype__)
            for i in range(4):
                writer.write(link, 10**9 + i * 250_000_000, data)
    return path


@pytest.mark.parametrize(
    ("name", "storage", "encoding"),
    [
        ("a b.bag", None, "bgr8"),
        ("sqlite", rosbag2.StoragePlugin.SQLITE3, "png"),
        ("mcap", rosbag2.StoragePlugin.MCAP, "rgb16"),
    ],
)
def test_a_bags_frames_are_predicted_as_the_photo_is(whimbrel, name, storage, encoding):
    Image.fromarray(RGB).save(whimbrel.folder / "photo.png")
    bag = write_bag(whimbrel.folder / name, {"/camera": encoding}, storage)
    photo, *frames = whimbrel.json("predict", "altitude", "photo.png", bag, *bag.glob("*.mcap"))
    assert [frame["frame"] for frame in frames[:4]] == [0, 1, 2, 3]
    assert all(frame["classes"] == photo["classes"] for frame in frames)


def test_extract_thins_the_frames_and_sorts_them_if_given_a_model(whimbrel):
    bag = write_bag(whimbrel.folder / "field.bag", {"/front": "rgb8", "/depth": "32FC1"})
    assert whimbrel.json("extract", bag, "--topic", "front", "--out", "plain")["samples"] == 2
    frame = np.asarray(Image.open(whimbrel.folder / "plain/images/field.bag-000002.jpg"))
    assert np.abs(frame.astype(int) - RGB).mean() < 4
    sorted_ = whimbrel.json("extract", bag, "--topic", "/front", "--model", "altitude", "--out", "sorted")
    assert sum(sorted_["classes"].values()) == len(list(whimbrel.folder.glob("sorted/train/*/*.jpg"))) == 2


def test_what_cannot_be_read_is_refused_with_its_cause(whimbrel):
    bag = write_bag(whimbrel.folder / "field.bag", {"/front": "rgb8", "/depth": "32FC1"})
    assert "--topic, from /depth, /front" in whimbrel.refusal("predict", "altitude", bag)
    assert "32FC1" in whimbrel.refusal("extract", bag, "--topic", "depth", "--out", "data")
    assert [path.name for path in whimbrel.folder.iterdir()] == ["field.bag"]
    bag.write_bytes(bag.read_bytes()[:5000])
    assert "field.bag: " in whimbrel.refusal("predict", "altitude", bag, "--topic", "front")
