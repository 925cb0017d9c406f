# Tells home, office, dark and outdoors apart, to choose among a set of detectors. Use it with `train`, not `learn`.
format: 1
name: environment
skill: avoid

camera: {width: 64, height: 48, fov_deg: 90}

collect:
  samples: environments
  count: 6000
  per_world: 3
  frame: [128, 96]

network:
  layers:
    - {type: conv, filters: 24, stride: 2, batch_norm: true, activation: relu}
    - {type: conv, filters: 32, stride: 2, batch_norm: true, activation: relu}
    - {type: position_bias}
    - {type: conv, filters: 48, stride: 2, batch_norm: true, activation: relu}
    - {type: conv, filters: 48, batch_norm: true, activation: relu}
    - {type: global_pool}
    - {name: classes, type: linear, units: outputs}
  outputs: [classes]

train:
  epochs: 20
  batch_size: 64
  learning_rate: 0.01
  weight_decay: 0.05
  augment: {brightness: 0.15, colour: 0.1, saturation: 0.3, flip: true}
