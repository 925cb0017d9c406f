"""A skill as a ROS 2 node: sensors in, velocity out, through the same supervisor as `whimbrel fly`."""

import json
import math
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo, Image, LaserScan, Range
from std_msgs.msg import String

from whimbrel._core import InputError, Limits, Pilot
from whimbrel.aliases import Sighting, Triple
from whimbrel.ros import messages
from whimbrel.ros.node import parameter, run_node

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class PilotNode:
    def __init__(self, node: Node) -> None:
        self._node = node
        read = partial(parameter, node)
        self._target = read("target")
        if not isinstance(self._target, list):
            raise InputError("say where to fly: --ros-args -p target:=[X,Y] or [X,Y,Z]")
        self._speed_m_s = read("speed")
        self._radius_m = read("radius")
        self._mount = read("camera_position", [0, 0, 0]), read("camera_mount", [0, 0, 0])
        self._limits = limits = Limits()
        limits.speed_m_s, limits.ceiling_m = read("max_speed"), read("ceiling")
        limits.distance_m, limits.duration_s = read("max_distance"), read("max_time")
        self._pilot = Pilot(
            read("skill", "altitude"), read("model", ""), read("set", []), self._now_s, self._send
        )
        self._state = ""
        self._waiting_for = {"odom", "camera/camera_info"}

        self._velocity = node.create_publisher(TwistStamped, "cmd_vel", 1)
        self._status = node.create_publisher(String, "~/status", LATCHED)
        self._detections = node.create_publisher(String, "~/detections", qos_profile_sensor_data)
        listen = partial(node.create_subscription, qos_profile=qos_profile_sensor_data)
        listen(Odometry, "odom", self._on_odometry)
        listen(CameraInfo, "camera/camera_info", self._on_camera_info)
        listen(Image, "camera/image_raw", self._on_image)
        listen(
            Range, "range/down", lambda message: self._pilot.feed_range(messages.range_from(message), False)
        )
        listen(
            Range, "range/forward", lambda message: self._pilot.feed_range(messages.range_from(message), True)
        )
        if self._pilot.needs_lidar:
            top, zero_deg = read("lidar_top"), read("lidar_zero")
            if top not in ("left", "right") or zero_deg is None:  # A guess could swap ahead and behind.
                raise InputError("name the lidar's mounting, such as -p lidar_top:=right -p lidar_zero:=0")
            scan_from = partial(
                messages.scan_from, top_faces_left=top == "left", zero_rad=math.radians(zero_deg)
            )
            listen(LaserScan, "scan", lambda message: self._pilot.feed_scan(scan_from(message)))

    def run(self) -> bool:
        executor = SingleThreadedExecutor()
        executor.add_node(self._node)
        while self._waiting_for or self._now_s() == 0:  # A simulated clock is zero until it is first heard.
            self._report("waiting for " + (" and ".join(sorted(self._waiting_for)) or "/clock"))
            executor.spin_once(0.1)
        with ThreadPoolExecutor(1) as thread:
            flight: Future[tuple[bool, str]] = thread.submit(
                self._pilot.fly_to,
                self._target,
                self._speed_m_s,
                self._radius_m,
                self._limits,
                self._report,
                self._on_decision,
            )
            try:
                while not flight.done():
                    executor.spin_once(0.1)
            finally:
                self._pilot.interrupt()  # The supervisor's last command is then to hold still.
        arrived, reason = flight.result()
        self._report("arrived" if arrived else f"ended: {reason}")
        return arrived

    def _now_s(self) -> float:
        return float(self._node.get_clock().now().nanoseconds * 1e-9)

    def _on_odometry(self, message: Odometry) -> None:
        self._pilot.feed_estimate(messages.estimate_from(message))
        self._waiting_for.discard("odom")

    def _on_camera_info(self, message: CameraInfo) -> None:
        if "camera/camera_info" in self._waiting_for:
            fisheye = message.distortion_model == "equidistant"
            self._pilot.set_camera(
                (message.width, message.height), list(message.k), list(message.d), fisheye, *self._mount
            )
            self._waiting_for.remove("camera/camera_info")

    def _on_image(self, message: Image) -> None:
        self._pilot.feed_image(messages.time_of(message), messages.rgb_from(message))

    def _send(self, velocity: Triple, yaw_rate_rad_s: float) -> None:
        motion = messages.twist(velocity, (0, 0, yaw_rate_rad_s))
        self._velocity.publish(
            TwistStamped(header=messages.header(self._now_s(), messages.ODOM), twist=motion)
        )

    def _report(self, state: str) -> None:
        if state != self._state:
            self._state = state
            self._node.get_logger().info(state)
            self._status.publish(String(data=state))

    def _on_decision(self, time_s: float, classes: list[tuple[str, float]], boxes: list[Sighting]) -> None:
        found = [{"class": name, "score": score, "xyxy": box} for name, score, box in boxes]
        self._detections.publish(
            String(data=json.dumps({"time_s": time_s, "classes": dict(classes), "boxes": found}))
        )


if __name__ == "__main__":
    run_node("whimbrel_pilot", lambda node: PilotNode(node).run())
