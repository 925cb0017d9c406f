# `train detect`: a small anchor-free detector for your own boxes. docs/detection.md explains the keys.
# With no `camera` and no `train.epochs`, the input size and the length of training are fitted to the data.
format: 1
name: default
skill: detect

# Dense convolutions and ReLU, which processors run near their peak. The comments give the stride.
network:
  layers:
    - {type: conv, filters: 32, kernel: 4, stride: 4, batch_norm: true, activation: relu}  # 4
    - {name: fine, type: conv, filters: 48, stride: 2, batch_norm: true, activation: relu}  # 8
    - {name: fine_more, type: conv, filters: 48, batch_norm: true, activation: relu}
    - {name: fine_out, type: add, from: [fine, fine_more]}
    - {name: middle, type: conv, filters: 96, stride: 2, batch_norm: true, activation: relu}  # 16
    - {type: conv, filters: 64, batch_norm: true, activation: relu}
    - {name: middle_more, type: conv, filters: 96, batch_norm: true, activation: relu}
    - {name: middle_out, type: add, from: [middle, middle_more]}
    - {name: coarse, type: conv, filters: 96, stride: 2, batch_norm: true, activation: relu}  # 32
    - {type: conv, filters: 96, batch_norm: true, activation: relu}
    - {name: coarse_more, type: conv, filters: 96, batch_norm: true, activation: relu}
    - {type: add, from: [coarse, coarse_more]}
    - {name: up_coarse, type: upsample}  # 16
    - {type: add, from: [up_coarse, middle_out]}
    - {name: scene, type: conv, filters: 64, batch_norm: true, activation: relu}
    - {type: conv, filters: 64, batch_norm: true, activation: relu}
    - {name: large, type: conv, filters: outputs, kernel: 1}
    - {type: conv, from: scene, filters: 48, kernel: 1, batch_norm: true, activation: relu}
    - {name: up_middle, type: upsample}  # 8
    - {type: add, from: [up_middle, fine_out]}
    - {type: conv, filters: 48, batch_norm: true, activation: relu}
    - {name: small, type: conv, filters: outputs, kernel: 1}
  outputs: [small, large]

detect:
  mosaic: 0.3
  zoom: [0.7, 3.2]
  stretch: 1.5

train:
  batch_size: 16
  shard_size: 8
  learning_rate: 0.005
  weight_decay: 0.1
  augment: {chance: 0.9, brightness: 0.6, contrast: 0.5, gamma: 0.3, colour: 0.15, saturation: 0.7, hue_deg: 10,
            grey_chance: 0.05, blur_px: 0.8, noise: 0.03, flip: true}
