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
  batch_size: 32
  freeze: stride8
  optimizer: adamw
  learning_rate: 0.001
  warmup: 0.1
