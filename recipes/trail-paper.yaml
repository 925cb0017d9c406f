# "Intelligent autonomous navigation system for UAV in randomly changing environmental conditions", as
# published. What the study's text leaves open is marked "ours".
format: 1
name: paper
skill: trail

camera: {width: 101, height: 101, fov_deg: 120}

collect:
  counts: [46366, 1500, 10490]  # Training, validation (ours), test.
  per_world: 90

network:  # Convolution, subsampling and a dense layer, with 500,000 weights. The sizes are ours.
  layers:
    - {type: conv, filters: 32, kernel: 3, padding: valid, activation: relu}
    - {type: max_pool, kernel: 2}
    - {type: conv, filters: 32, kernel: 3, padding: valid, activation: relu}
    - {type: max_pool, kernel: 2}
    - {type: conv, filters: 32, kernel: 3, padding: valid, activation: relu}
    - {type: max_pool, kernel: 2}
    - {type: linear, units: 150, activation: relu}
    - {name: classes, type: linear, units: outputs}
  outputs: [classes]

train:  # Ours: Keras's defaults.
  epochs: 10
  batch_size: 32
  optimizer: adam
  learning_rate: 0.001
  schedule: constant
  warmup: 0
  balance_classes: false
  augment: {brightness: 0.3, contrast: 0.3, flip: true}

fly:
  law: classes
  frame_aspect: 1.333  # A 4:3 frame, squeezed.
  speed_m_s: 1.5       # Ours.

eval:
  flights: 20
