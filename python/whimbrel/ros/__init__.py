"""ROS 2 nodes: `python -m whimbrel.ros.pilot` and `python -m whimbrel.ros.simulator`."""
