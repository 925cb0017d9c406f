# The default trail skill: a small network gives the three classes, measures the trail ahead, and sees coarse depth.
format: 1
name: default
skill: trail

camera: {width: 96, height: 64, fov_deg: 100}

collect:
  counts: [53400, 600, 600]  # Training, validation, test.
  per_world: 60
  free_share: 0.75
  plain_share: 0.12
  supersampled_share: 0.1
  depth_grid: [12, 8]

network:
  layers:
    - {type: standardise}
    - {type: conv, filters: 32, kernel: 4, stride: 4, batch_norm: true, activation: relu}  # 24x16
    - {type: conv, filters: 32, batch_norm: true, activation: relu}
    - {name: middle, type: conv, filters: 48, stride: 2, batch_norm: true, activation: relu}  # 12x8
    - {name: middle_more, type: conv, filters: 48, batch_norm: true, activation: relu}
    - {name: middle_out, type: add, from: [middle, middle_more]}
    - {type: position_bias}
    - {name: coarse, type: conv, filters: 64, stride: 2, batch_norm: true, activation: relu}  # 6x4
    - {type: conv, filters: 64, batch_norm: true, activation: relu}
    - {name: coarse_more, type: conv, filters: 64, batch_norm: true, activation: relu}
    - {name: coarse_out, type: add, from: [coarse, coarse_more]}
    - {type: conv, filters: 128, stride: 2, batch_norm: true, activation: relu}  # 3x2
    - {type: linear, units: 192, batch_norm: true, activation: relu}
    - {name: whole, type: linear, units: 128, activation: relu}
    - {name: classes, type: linear, units: outputs}
    - {name: values, type: linear, from: whole, units: 16}
    - {type: conv, from: coarse_out, filters: 48, kernel: 1}
    - {name: up, type: upsample}
    - {type: add, from: [up, middle_out], activation: relu}
    - {type: conv, filters: 32, kernel: 1, batch_norm: true, activation: relu}
    - {name: depth, type: conv, filters: 2, kernel: 1}
  outputs: [classes, values, depth]

train:
  epochs: 18
  batch_size: 128
  shard_size: 64
  learning_rate: 0.008
  weight_decay: 0.05
  class_weight: 0.5
  balance_classes: false
  depth: {weight: 0.7, far_m: 15, near_m: 3, near_weight: 2}
  values:
    - {column: on_trail, logistic: true, weight: 0.7}
    - {column: heading_rad, negate: true, weight: 2}
    - {column: offset_m, negate: true, weight: 0.5, tolerance: 0.1}
    - {column: fork, logistic: true, weight: 1.2}
    - {column: leftmost_near, mirror: rightmost_near, negate: true, weight: 1.5}
    - {column: leftmost_middle, mirror: rightmost_middle, negate: true, weight: 1.5}
    - {column: leftmost_far, mirror: rightmost_far, negate: true, weight: 1.3}
    - {column: rightmost_near, mirror: leftmost_near, negate: true, weight: 1.5}
    - {column: rightmost_middle, mirror: leftmost_middle, negate: true, weight: 1.5}
    - {column: rightmost_far, mirror: leftmost_far, negate: true, weight: 1.3}
    - {column: height_m, weight: 0.4, tolerance: 0.1}
    - {column: slope, weight: 1.5, tolerance: 0.03}
    - {column: branch, logistic: true}
    - {column: headroom_m, weight: 0.5, tolerance: 0.1}
    - {column: log, logistic: true, weight: 0.5}
    - {column: hurdle_m, weight: 0.5, tolerance: 0.1}
  augment: {chance: 0.6, brightness: 0.4, contrast: 0.4, gamma: 0.3, colour: 0.2, saturation: 0.5, hue_deg: 20,
            grey_chance: 0.05, blur_px: 0.8, noise: 0.02, flip: true}

fly:
  law: ways
  level_frames: true

eval:
  flights: 20
