"""What both nodes share: parameters, and running until they are told to stop."""

import contextlib
import signal
import sys
from collections.abc import Callable
from typing import Any

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from whimbrel._core import InputError, JobError


def parameter(node: Node, name: str, default: Any = None) -> Any:
    """Loosely typed, so that `speed:=3` works as well as `speed:=3.0`."""
    value = node.declare_parameter(name, None, ParameterDescriptor(dynamic_typing=True, read_only=True)).value
    return default if value is None else value


def run_node(name: str, work: Callable[[Node], bool]) -> None:
    """Exits as the program does. Signals raise KeyboardInterrupt while the node can still publish."""
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    node = Node(name)
    status = 0
    try:
        with contextlib.suppress(KeyboardInterrupt):
            status = 0 if work(node) else 1
    except (InputError, JobError, TypeError) as error:
        node.get_logger().error(str(error))
        status = 1 if isinstance(error, JobError) else 2
    finally:
        node.destroy_node()
        rclpy.shutdown()
    sys.exit(status)
