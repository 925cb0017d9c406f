# The default stairs skill: a small detector on an ImageNet backbone finds flights of steps.
format: 1
name: default
skill: stairs

camera: {width: 192, height: 192, fov_deg: 90}

collect:
  count: 14000
  per_world: 5
  frame: [256, 192]
  handheld_share: 0.5
  background_share: 0.12

network:
  backbone: mobilenetv4_conv_small
  layers:
    - {name: deep, type: conv, from: stride32, filters: 48, kernel: 1, batch_norm: true, activation: relu}
    - {name: coarse, type: conv, filters: 48, batch_norm: true, activation: relu}
    - {name: large, type: conv, filters: outputs, kernel: 1}
    - {name: enlarged, type: upsample, from: coarse}
    - {name: middle, type: conv, from: stride16, filters: 48, kernel: 1, batch_norm: true, activation: relu}
    - {type: add, from: [middle, enlarged]}
    - {type: conv, filters: 48, batch_norm: true, activation: relu}
    - {name: small, type: conv, filters: outputs, kernel: 1}
  outputs: [small, large]

detect:
  mosaic: 0.25
  zoom: [0.9, 1.4]
  stretch: 0.3
  least_visible: 0.25

train:
  epochs: 17
  batch_size: 32
  shard_size: 16
  freeze: stride8
  learning_rate: 0.002
  weight_decay: 0.05
  augment: {chance: 0.85, brightness: 0.6, contrast: 0.6, gamma: 0.5, colour: 0.2, saturation: 0.6, hue_deg: 20,
            grey_chance: 0.15, blur_px: 0.9, sharpen: 1.2, noise: 0.04, vignette: 0.4, flip: true}
