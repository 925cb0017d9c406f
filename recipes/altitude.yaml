# The default altitude skill: a small network predicts three classes and a coarse depth map with its own
# error, and the vehicle flies by a memory of that depth.
format: 1
name: default
skill: altitude

camera: {width: 128, height: 96, fov_deg: 90}

collect:
  count: 40000
  per_world: 25
  supersampled_share: 0.5
  levelled_share: 0.7  # The rest keep their tilt, as a lone photo does.
  plain_share: 0.15
  depth_grid: [32, 24]
  depth_range_m: 45
  obstacle_m: 3
  too_high_m: 20
  tilt_deg: 35

network:
  layers:
    - {type: standardise}
    - {type: local_contrast}
    - {name: fine, type: conv, filters: 32, kernel: 4, stride: 4, batch_norm: true, activation: relu}  # 32x24
    - {name: middle, type: conv, filters: 48, stride: 2, batch_norm: true, activation: relu}  # 16x12
    - {name: middle_more, type: conv, filters: 48, batch_norm: true, activation: relu}
    - {name: middle_out, type: add, from: [middle, middle_more]}
    - {type: position_bias}
    - {name: coarse, type: conv, filters: 64, stride: 2, batch_norm: true, activation: relu}  # 8x6
    - {type: conv, filters: 64, batch_norm: true, activation: relu}
    - {name: coarse_more, type: conv, filters: 64, batch_norm: true, activation: relu}
    - {name: coarse_out, type: add, from: [coarse, coarse_more]}
    - {type: conv, filters: 128, stride: 2, batch_norm: true, activation: relu}  # 4x3
    - {name: deep, type: conv, filters: 64, batch_norm: true, activation: relu}
    - {type: linear, units: 128, batch_norm: true, activation: relu}  # Sees the whole image.
    - {name: whole, type: linear, units: 64}
    - {type: add, from: [deep, whole]}
    - {name: up_coarse, type: upsample}
    - {type: add, from: [up_coarse, coarse_out]}
    - {type: conv, filters: 64, batch_norm: true, activation: relu}
    - {name: scene, type: conv, filters: 48, batch_norm: true, activation: relu}
    - {name: up_middle, type: upsample}
    - {type: add, from: [up_middle, middle_out]}
    - {type: conv, filters: 48, batch_norm: true, activation: relu}
    - {type: conv, filters: 64, kernel: 1, batch_norm: true, activation: relu}
    - {type: conv, filters: 8, kernel: 1}
    - {name: depth, type: pixel_shuffle}  # 32x24, 2 channels
    - {type: conv, from: scene, filters: 16, kernel: 1, batch_norm: true, activation: relu}
    - {type: linear, units: 64, activation: relu}
    - {name: classes, type: linear, units: outputs}
  outputs: [classes, depth]

train:
  epochs: 10
  batch_size: 64
  learning_rate: 0.01
  weight_decay: 0.05
  class_weight: 0.3
  balance_classes: false
  depth: {far_m: 45, near_m: 15, near_weight: 2, too_far_weight: 1.4}
  augment: {chance: 0.85, brightness: 0.6, contrast: 0.6, gamma: 0.5, colour: 0.2, saturation: 0.6, hue_deg: 25,
            grey_chance: 0.25, blur_px: 1.0, sharpen: 1.0, noise: 0.05, vignette: 0.5, flip: true}

fly:
  law: map
  level_frames: true

eval:
  flights: 100
