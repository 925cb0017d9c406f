"""Between Whimbrel's readings and ROS messages. Both use east-north-up and forward-left-up (REP 103)."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, Quaternion, Transform, TransformStamped, Twist, Vector3
from nav_msgs.msg import Odometry
from numpy.typing import NDArray
from sensor_msgs.msg import CameraInfo, Image, LaserScan
from sensor_msgs.msg import Range as RangeMessage
from std_msgs.msg import Header

from whimbrel import aliases
from whimbrel._core import Estimate, Frame, Range, Scan, rgb_from_ros
from whimbrel.aliases import Triple

ODOM, BODY = "odom", "base_link"
CAMERA, OPTICAL, LIDAR, DOWN = "camera_link", "camera_optical", "lidar", "range_down"


def stamp_of(time_s: float) -> Time:
    seconds, nanoseconds = divmod(round(time_s * 1e9), 10**9)
    return Time(sec=seconds, nanosec=nanoseconds)


def header(time_s: float, frame: str) -> Header:
    return Header(stamp=stamp_of(time_s), frame_id=frame)


def time_of(message: Any) -> float:
    return float(message.header.stamp.sec + message.header.stamp.nanosec * 1e-9)


def filled(kind: type, values: Sequence[float]) -> Any:
    return kind(**dict(zip("xyzw", map(float, values), strict=False)))


def triple_of(vector: Any) -> Triple:
    return vector.x, vector.y, vector.z


def twist(linear: Sequence[float], angular: Sequence[float]) -> Twist:
    return Twist(linear=filled(Vector3, linear), angular=filled(Vector3, angular))


def pose(position: Sequence[float], orientation: Sequence[float]) -> Pose:
    return Pose(position=filled(Point, position), orientation=filled(Quaternion, orientation))


def transform(
    parent: Header, child: str, position: Sequence[float], orientation: Sequence[float]
) -> TransformStamped:
    moved = Transform(translation=filled(Vector3, position), rotation=filled(Quaternion, orientation))
    return TransformStamped(header=parent, child_frame_id=child, transform=moved)


def mounts(camera: tuple[Triple, aliases.Quaternion]) -> list[TransformStamped]:
    """Where the simulator's sensors sit."""
    body, origin, half = header(0, BODY), (0, 0, 0), math.sqrt(0.5)
    return [
        transform(body, CAMERA, *camera),
        transform(header(0, CAMERA), OPTICAL, origin, (-0.5, 0.5, -0.5, 0.5)),  # z ahead, x right, y down.
        transform(body, LIDAR, origin, (0.5, 0.5, -0.5, 0.5)),  # x down, y ahead, z right.
        transform(body, DOWN, origin, (0, half, 0, half)),  # x down.
    ]


def odometry_message(estimate: Estimate) -> Odometry:
    message = Odometry(header=header(estimate.time_s, ODOM), child_frame_id=BODY)
    message.pose.pose = pose(estimate.position_m, estimate.orientation)
    message.twist.twist = twist(estimate.velocity_body, estimate.angular_velocity_body)
    return message


def estimate_from(message: Odometry) -> Estimate:
    where, motion = message.pose.pose, message.twist.twist
    orientation = (*triple_of(where.orientation), where.orientation.w)
    return Estimate(
        time_of(message),
        triple_of(where.position),
        orientation,
        triple_of(motion.linear),
        triple_of(motion.angular),
    )


def camera_messages(frame: Frame) -> tuple[Image, CameraInfo]:
    rgb = frame.rgb
    height, width, _ = rgb.shape
    shared = {"header": header(frame.time_s, OPTICAL), "height": height, "width": width}
    image = Image(encoding="rgb8", step=3 * width, **shared)
    image.data.frombytes(rgb.tobytes())  # Assigning would check each byte in Python.
    matrix = np.array(
        [[frame.focal_px, 0, (width - 1) / 2], [0, frame.focal_px, (height - 1) / 2], [0, 0, 1]]
    )
    projection = np.column_stack([matrix, np.zeros(3)])
    lens = {"k": matrix.ravel(), "r": np.eye(3).ravel(), "p": projection.ravel()}
    return image, CameraInfo(distortion_model="plumb_bob", d=[0.0] * 5, **lens, **shared)


def rgb_from(message: Image) -> NDArray[np.uint8]:
    size, data = (message.width, message.height), np.frombuffer(message.data, np.uint8)
    return rgb_from_ros(message.encoding, size, message.step, bool(message.is_bigendian), data)


def range_message(reading: Range, frame: str) -> RangeMessage:
    return RangeMessage(
        header=header(reading.time_s, frame), range=reading.distance_m, max_range=reading.max_distance_m
    )


def range_from(message: RangeMessage) -> Range:
    """By REP 117, minus infinity is too near to measure. NaN is a fault, which the supervisor drops."""
    distance_m = math.inf if message.range > message.max_range else max(message.range, 0.0)
    return Range(time_of(message), distance_m, message.max_range)


def scan_message(scan: Scan) -> LaserScan:
    (first_rad, _, first_age_s), (_, _, last_age_s) = scan.beams[0], scan.beams[-1]
    distances = [distance_m for _, distance_m, _ in scan.beams]
    turn_rad = math.remainder(scan.beams[1][0] - first_rad, math.tau)
    step_s = (first_age_s - last_age_s) / (len(distances) - 1)
    return LaserScan(
        header=header(scan.time_s - first_age_s, LIDAR),
        angle_min=first_rad,
        angle_max=first_rad + turn_rad * (len(distances) - 1),
        angle_increment=turn_rad,
        time_increment=step_s,
        scan_time=step_s * len(distances),
        range_max=scan.max_distance_m,
        ranges=distances,
    )


def scan_from(message: LaserScan, top_faces_left: bool, zero_rad: float) -> Scan:
    """ROS's angles run anticlockwise as seen from the lidar's top, and its stamp is the first beam's."""
    last = len(message.ranges) - 1
    sense = -1 if top_faces_left else 1
    beams = [
        (
            (zero_rad + sense * (message.angle_min + i * message.angle_increment)) % math.tau,
            distance_m
            if distance_m > 0 and message.range_min <= distance_m <= message.range_max
            else math.inf,
            (last - i) * message.time_increment,
        )
        for i, distance_m in enumerate(message.ranges)
    ]
    return Scan(time_of(message) + last * message.time_increment, beams, message.range_max)
