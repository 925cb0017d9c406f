# James M. Ballow's "Drone Object Avoidance", as published. What the study leaves open is marked "ours".
format: 1
name: paper
skill: avoid

camera: {width: 100, height: 100, fov_deg: 90}  # The field of view is ours.

collect:
  samples: crops
  count: 8000  # "Thousands of images taken from different rooms".
  per_world: 50
  frame: [320, 240]
  crowded_share: 1

network:  # Ours: the study names no layers.
  layers:
    - {type: conv, filters: 16, kernel: 3, padding: valid, activation: relu}
    - {type: max_pool, kernel: 2}
    - {type: conv, filters: 16, kernel: 3, padding: valid, activation: relu}
    - {type: max_pool, kernel: 2}
    - {type: conv, filters: 32, kernel: 3, padding: valid, activation: relu}
    - {type: max_pool, kernel: 2}
    - {type: linear, units: 64, activation: relu}
    - {name: classes, type: linear, units: outputs}
  outputs: [classes]

train:  # Ours, but for the kinds of augmentation: Keras's defaults.
  epochs: 10
  batch_size: 32
  optimizer: adam
  learning_rate: 0.001
  schedule: constant
  warmup: 0
  weight_decay: 0
  augment: {shift: 0.1, rotate_deg: 15, flip: true}

fly: {one_frame_in: 5, speed_m_s: 1}

eval:
  flights: 10
