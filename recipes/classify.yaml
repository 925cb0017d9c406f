# `train classify --network small`: a small network that needs no download. docs/training.md explains the keys.
format: 1
name: default
skill: classify

camera: {width: 96, height: 96}

data: {refit: true}

network:
  layers:
    - {type: conv, filters: 32, kernel: 4, stride: 4, batch_norm: true, activation: relu}
    - {type: conv, filters: 48, stride: 2, batch_norm: true, activation: relu}
    - {type: conv, filters: 48, batch_norm: true, activation: relu}
    - {type: position_bias}
    - {type: conv, filters: 96, stride: 2, batch_norm: true, activation: relu}
    - {type: conv, filters: 96, batch_norm: true, activation: relu}
    - {type: global_pool}
    - {name: classes, type: linear, units: outputs}
  outputs: [classes]

train:
  epochs: 40
  batch_size: 32
  weight_decay: 0.05
  label_smoothing: 0.05
  # Hue is left alone, and flips mostly are, since a class may be a colour or a direction.
  augment: {chance: 0.9, brightness: 0.5, contrast: 0.4, gamma: 0.3, colour: 0.1, saturation: 0.3,
            blur_px: 0.8, noise: 0.03, vignette: 0.3,
            zoom: 0.25, aspect: 0.15, shift: 0.08, rotate_deg: 8, flip: auto}
