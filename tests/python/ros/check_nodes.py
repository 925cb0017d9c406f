"""Run by test_ros.py, with rclpy, where the only network is loopback."""

import json
import math
import signal
import subprocess
import sys

import numpy as np
import pytest
import rclpy
from geometry_msgs.msg import PoseStamped, TwistStamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image, LaserScan, Range
from std_msgs.msg import String
from whimbrel._core import Scan
from whimbrel.ros import messages

import whimbrel

WORLD = """<sdf version="1.9"><world name="w">
<include><uri>model://ground_plane</uri></include><include><uri>model://sun</uri></include>
<model name="wall"><static>true</static><pose>16 0 2 0 0 0</pose><link name="l">
<visual name="v"><geometry><box><size>2 14 4</size></box></geometry>
<material><diffuse>0.5 0.2 0.1 1</diffuse></material></visual>
<collision name="c"><geometry><box><size>2 14 4</size></box></geometry></collision></link></model>
</world></sdf>"""


class Graph:
    """The two nodes, and a third that listens."""

    def __init__(self, world):
        self.node = rclpy.create_node("listener")
        self.processes = []
        self.truth = self.listen(PoseStamped, "ground_truth")
        self.commands = self.listen(TwistStamped, "cmd_vel")
        self.states = self.listen(String, "whimbrel_pilot/status")
        self.detections = self.listen(String, "whimbrel_pilot/detections")
        self.simulator = self.start(
            "simulator", world=world, start="[0,0,2]", target="[30,0]", wind=0, light="day"
        )
        self.pilot = self.start("pilot", target="[30,0]", speed=3, radius=0.4, use_sim_time="true")

    def listen(self, kind, topic):
        heard = []
        self.node.create_subscription(kind, topic, heard.append, qos_profile_sensor_data)
        return heard

    def start(self, name, **parameters):
        words = [word for key, value in parameters.items() for word in ("-p", f"{key}:={value}")]
        self.processes.append(
            subprocess.Popen([sys.executable, "-m", f"whimbrel.ros.{name}", "--ros-args", *words])
        )
        return self.processes[-1]

    def spin_until(self, done):
        while not done():
            assert self.simulator.poll() is None
            rclpy.spin_once(self.node, timeout_sec=0.1)


@pytest.fixture
def graph(tmp_path):
    (tmp_path / "wall.sdf").write_text(WORLD)
    rclpy.init()
    made = Graph(tmp_path / "wall.sdf")
    yield made
    for process in made.processes:
        process.kill()
    rclpy.shutdown()


def test_the_pilot_flies_the_simulator_over_a_wall(graph):
    graph.spin_until(lambda: graph.pilot.poll() is not None)
    assert graph.pilot.returncode == 0
    path = np.array([messages.triple_of(message.pose.position) for message in graph.truth])
    over = path[abs(path[:, 0] - 16) < 1]
    assert over[:, 2].min() > 4.3 and abs(over[:, 1]).max() < 7
    assert math.dist(path[-1, :2], (30, 0)) < 1.5
    assert sum(json.loads(graph.detections[-1].data)["classes"].values()) == pytest.approx(1, abs=1e-3)
    assert any(state.data.startswith("flying") for state in graph.states)


def test_a_killed_pilot_says_to_hold_still(graph):
    def speed():
        return math.hypot(*messages.triple_of(graph.commands[-1].twist.linear)) if graph.commands else 0

    graph.spin_until(lambda: speed() > 1)
    graph.pilot.send_signal(signal.SIGTERM)
    graph.spin_until(lambda: graph.pilot.poll() is not None)
    heard = len(graph.truth)
    graph.spin_until(lambda: len(graph.truth) > heard + 10)
    assert speed() == 0


@pytest.mark.parametrize(
    ("encoding", "row", "expected"),
    [
        ("bgr8", [1, 2, 3, 0], [3, 2, 1]),
        ("bgra8", [1, 2, 3, 9], [3, 2, 1]),
        ("mono8", [7, 0, 0, 0], [7, 7, 7]),
    ],
)
def test_images_become_rgb(encoding, row, expected):
    image = Image(encoding=encoding, width=1, height=2, step=4, data=bytes(row * 2))
    assert messages.rgb_from(image).tolist() == [[expected]] * 2
    with pytest.raises(whimbrel.InputError, match="32FC1"):
        messages.rgb_from(Image(encoding="32FC1"))


def test_ranges_follow_rep_117():
    def distance(value):
        return messages.range_from(Range(range=value, max_range=4.0)).distance_m

    assert [distance(-math.inf), distance(2.0), distance(5.0)] == [0, 2, math.inf]
    assert math.isnan(distance(math.nan))


def test_a_scan_keeps_its_angles_and_times_and_its_frame_agrees():
    beams = [(i * math.pi / 2, distance, 0.075 - 0.025 * i) for i, distance in enumerate([1, 2, math.inf, 4])]
    message = messages.scan_message(Scan(10.0, beams, 40))
    scan = messages.scan_from(message, top_faces_left=False, zero_rad=0)
    assert scan.time_s == pytest.approx(10) and np.allclose(scan.beams, beams, atol=1e-5)
    mirrored = messages.scan_from(message, top_faces_left=True, zero_rad=math.pi)
    assert mirrored.beams[0][0] == pytest.approx(math.pi) and mirrored.beams[1][0] == pytest.approx(
        math.pi / 2
    )
    assert (
        messages.scan_from(LaserScan(ranges=[0.0, math.nan], range_max=9.0), False, 0).beams[1][1] == math.inf
    )

    def turned(frame, vector):
        (q,) = [
            t.transform.rotation
            for t in messages.mounts(((0, 0, 0), (0, 0, 0, 1)))
            if t.child_frame_id == frame
        ]
        axis = np.array(messages.triple_of(q))
        return vector + 2 * np.cross(axis, np.cross(axis, vector) + q.w * np.array(vector))

    assert np.allclose([turned("lidar", (1, 0, 0)), turned("lidar", (0, 1, 0))], [(0, 0, -1), (1, 0, 0)])
    assert np.allclose(
        [turned("camera_optical", (0, 0, 1)), turned("camera_optical", (1, 0, 0))], [(1, 0, 0), (0, -1, 0)]
    )
    assert np.allclose(turned("range_down", (1, 0, 0)), (0, 0, -1))
