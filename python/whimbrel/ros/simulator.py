"""The simulator as a ROS 2 node: velocity in; sensors, the clock and transforms out."""

import importlib.util
import math
from functools import partial
from typing import Any

import rclpy
from geometry_msgs.msg import PoseStamped, TransformStamped, TwistStamped
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rosgraph_msgs.msg import Clock as ClockMessage

from whimbrel._core import InputError, JobError, Observation, Scenarios, Simulation
from whimbrel.aliases import Triple
from whimbrel.ros import messages
from whimbrel.ros.node import parameter, run_node

STEP_S = 1 / 30
COMMAND_LIFE_S = 0.5  # Without a newer one, the vehicle holds still.
HOLD = ((0.0, 0.0, 0.0), 0.0)


class SimulatorNode:
    def __init__(self, node: Node) -> None:
        self._node = node
        read = partial(parameter, node)
        names = {name: name for name in ("seed", "flight", "world", "light", "start", "target", "airframe")}
        given = {
            key: value
            for name, key in (names | {"wind": "wind_m_s"}).items()
            if (value := read(name)) is not None
        }
        self._simulation = Simulation(
            read("skill", "altitude"), Scenarios(**given), tuple(read("image_size", (0, 0)))
        )
        self._command: tuple[Triple, float] = HOLD
        self._command_age_s = math.inf
        self._publishers: dict[str, Any] = {}
        self._sent_s: dict[str, float] = {}
        # It is in every ROS installation, but has no wheel.
        self._has_tf = importlib.util.find_spec("tf2_msgs") is not None
        if not self._has_tf:
            node.get_logger().warning("tf2_msgs is not installed, so no transforms are published")
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._publish_transforms("/tf_static", messages.mounts(self._simulation.camera_mount), latched)
        node.create_subscription(TwistStamped, "cmd_vel", self._on_command, qos_profile_sensor_data)
        speedup = read("speedup", 1)
        if not 0 < speedup <= 100:
            raise InputError("speedup must be above 0 and at most 100")
        node.create_timer(STEP_S / speedup, self._step, clock=Clock(clock_type=ClockType.STEADY_TIME))
        node.get_logger().info(f"hovering; the scenario's target is {self._simulation.target_m}")

    def run(self) -> bool:
        rclpy.spin(self._node)
        return True

    def _on_command(self, message: TwistStamped) -> None:
        velocity, turn = messages.triple_of(message.twist.linear), message.twist.angular.z
        if message.header.frame_id not in ("", "map", messages.ODOM) or not math.isfinite(
            sum(velocity) + turn
        ):
            self._node.get_logger().warning(
                "cmd_vel must be finite and in the odom frame", throttle_duration_sec=5
            )
            return
        self._command, self._command_age_s = (velocity, turn), 0

    def _step(self) -> None:
        self._simulation.advance(*(self._command if self._command_age_s < COMMAND_LIFE_S else HOLD), STEP_S)
        self._command_age_s += STEP_S
        self._publish_readings(self._simulation.observe())
        if self._simulation.collided:
            raise JobError("the vehicle collided")

    def _publish_readings(self, seen: Observation) -> None:
        now = messages.header(seen.time_s, messages.ODOM)
        self._publish("/clock", ClockMessage(clock=now.stamp))
        self._publish("odom", messages.odometry_message(seen.estimate))
        self._publish(
            "ground_truth", PoseStamped(header=now, pose=messages.pose(*self._simulation.true_pose))
        )
        body = messages.transform(now, messages.BODY, seen.estimate.position_m, seen.estimate.orientation)
        self._publish_transforms("/tf", [body], QoSProfile(depth=100))
        if self._is_new("camera", seen.frame.time_s):
            image, info = messages.camera_messages(seen.frame)
            self._publish("camera/camera_info", info)
            self._publish("camera/image_raw", image)
        if seen.range_down:
            self._publish("range/down", messages.range_message(seen.range_down, messages.DOWN))
        if seen.range_forward:
            self._publish("range/forward", messages.range_message(seen.range_forward, messages.BODY))
        if seen.scan and self._is_new("scan", seen.scan.time_s):
            self._publish("scan", messages.scan_message(seen.scan))

    def _is_new(self, sensor: str, time_s: float) -> bool:
        sent_s, self._sent_s[sensor] = self._sent_s.get(sensor), time_s
        return sent_s != time_s

    def _publish(self, topic: str, message: Any, qos: QoSProfile = qos_profile_sensor_data) -> None:
        if topic not in self._publishers:
            self._publishers[topic] = self._node.create_publisher(type(message), topic, qos)
        self._publishers[topic].publish(message)

    def _publish_transforms(self, topic: str, transforms: list[TransformStamped], qos: QoSProfile) -> None:
        if self._has_tf:
            from tf2_msgs.msg import TFMessage

            self._publish(topic, TFMessage(transforms=transforms), qos)


if __name__ == "__main__":
    run_node("whimbrel_simulator", lambda node: SimulatorNode(node).run())
