# "Outdoor Dataset for Flying a UAV at an Appropriate Altitude", as published. What the study leaves
# open is marked "ours".
format: 1
name: paper
skill: altitude

camera: {width: 200, height: 200, fov_deg: 80}  # The field of view is ours.

collect:
  count: 39960
  per_world: 40
  capture_width: 640
  obstacle_m: 4   # Ours: the study's images were sorted by eye.
  too_high_m: 70  # The study's drone settles at about this height.
  tilt_deg: 8     # It took its pictures while hovering.

network:
  layers:
    - {type: conv, filters: 32, kernel: 3, padding: valid, activation: relu}
    - {type: max_pool, kernel: 2}
    - {type: conv, filters: 32, kernel: 3, padding: valid, activation: relu}
    - {type: max_pool, kernel: 2}
    - {type: linear, units: 128, activation: relu}
    - {name: classes, type: linear, units: outputs}
  outputs: [classes]

train:  # All but the epochs are ours: Keras's defaults.
  epochs: 30
  batch_size: 32
  optimizer: adam
  learning_rate: 0.001
  schedule: constant
  warmup: 0
  weight_decay: 0
  balance_classes: false

fly:
  law: classes
  speed_m_s: 0.3
  launch_height_m: 1
  decisions_per_s: 5
  sight_range_m: 150  # Ours: "horizon" arises because distant ground drops out of view.

eval:
  flights: 20
