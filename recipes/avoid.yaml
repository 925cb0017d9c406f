# The default avoid skill: a small detector finds cardboard boxes, and the vehicle ranges them by its own motion.
# docs/avoid-detector.md explains the keys that collect and train read.
format: 1
name: default
skill: avoid

camera: {width: 256, height: 192, fov_deg: 90}

collect:
  count: 8000
  per_world: 10
  frame: [320, 240]
  crowded_share: 0.6

# Features learnt from photos carry what is learnt from renderings over to real cameras.
network:
  backbone: mobilenetv4_conv_small
  layers:  # base46 is two blocks short of stride32, which keeps the file under 5 MB.
    - {type: conv, from: base46, filters: 64, kernel: 1, batch_norm: true, activation: relu}
    - {name: up_coarse, type: upsample}
    - {name: middle, type: conv, from: stride16, filters: 64, kernel: 1, batch_norm: true, activation: relu}
    - {type: add, from: [up_coarse, middle]}
    - {name: scene, type: conv, filters: 64, batch_norm: true, activation: relu}
    - {type: conv, filters: 64, batch_norm: true, activation: relu}
    - {name: large, type: conv, filters: outputs, kernel: 1}
    - {type: conv, from: scene, filters: 48, kernel: 1, batch_norm: true, activation: relu}
    - {name: up_middle, type: upsample}
    - {name: fine, type: conv, from: stride8, filters: 48, kernel: 1, batch_norm: true, activation: relu}
    - {type: add, from: [up_middle, fine]}
    - {type: conv, filters: 48, batch_norm: true, activation: relu}
    - {type: conv, filters: 48, kernel: 1, batch_norm: true, activation: relu}
    - {name: small, type: conv, filters: outputs, kernel: 1}
  outputs: [small, large]

detect:
  mosaic: 0.15
  zoom: [0.9, 1.5]
  stretch: 0.8

train:
  epochs: 10
  batch_size: 32
  shard_size: 16
  freeze: stride4
  learning_rate: 0.004
  weight_decay: 0.05
  augment: {chance: 0.85, brightness: 0.6, contrast: 0.5, gamma: 0.4, colour: 0.15, saturation: 0.6, hue_deg: 8,
            grey_chance: 0.05, blur_px: 0.8, sharpen: 1.0, noise: 0.03, flip: true}

eval:
  flights: 40
