# `train classify`: a pretrained backbone, fine-tuned on your own class folders. docs/training.md explains the keys.
extends: classify

camera: {width: 160, height: 160}

network:
  backbone: mobilenetv4_conv_small
  layers:
    # `features` says what is in the image, and this says where.
    - {name: places, type: conv, from: stride32, filters: 8, kernel: 1, batch_norm: true, activation: relu}
    - {name: where, type: flatten}
    - {name: what, type: flatten, from: features}
    - {type: concat, from: [what, where]}
    - {type: dropout, rate: 0.2}
    - {name: classes, type: linear, units: outputs}

train:
  epochs: auto
  batch_size: 16
  shard_size: 8
  freeze: stride16
  optimizer: adamw
  learning_rate: 0.001
  warmup: 0.1
  # The backbone has seen all kinds of light already, and strong changes hide fine differences between classes.
  augment: {brightness: 0.4, contrast: 0.25, gamma: 0.1, colour: 0.03, saturation: 0.15, blur_px: 0,
            noise: 0.01, vignette: 0.1}
