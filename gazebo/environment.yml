# Gazebo itself, and Mesa to draw its cameras without a GPU. scripts/gazebo installs it apart from Whimbrel's own.
name: whimbrel-gazebo
channels: [conda-forge, nodefaults]
dependencies:
  - gz-sim=10.1
  - gz-tools=2
  - gz-transport-python=15
  - mesa-llvmpipe=26
