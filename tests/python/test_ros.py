import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.mark.skipif("WHIMBREL_ROS" not in os.environ, reason="WHIMBREL_ROS is not set; it downloads rclpy")
def test_the_nodes_over_real_dds():
    python = ROOT / "scripts" / "ros-python"
    subprocess.run([python, "-c", ""], check=True)  # Installs it while there is still a network.
    checks = [python, "-m", "pytest", "-p", "no:cacheprovider", ROOT / "tests/python/ros/check_nodes.py"]
    done = subprocess.run(
        [ROOT / "scripts" / "loopback-only", *checks], capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stdout + done.stderr
