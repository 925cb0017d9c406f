# YOLOv3-tiny, with the settings of the stairs study's Table 2. docs/detection.md says where the two differ.
format: 1
name: yolov3-tiny
skill: detect

camera: {width: 416, height: 416}  # The multiple of 32 that is nearest the study's 428.

network:
  layers:
    - {type: conv, filters: 16, batch_norm: true, activation: leaky_relu}
    - {type: max_pool}
    - {type: conv, filters: 32, batch_norm: true, activation: leaky_relu}
    - {type: max_pool}
    - {type: conv, filters: 64, batch_norm: true, activation: leaky_relu}
    - {type: max_pool}
    - {type: conv, filters: 128, batch_norm: true, activation: leaky_relu}
    - {type: max_pool}
    - {name: stride16, type: conv, filters: 256, batch_norm: true, activation: leaky_relu}
    - {type: max_pool}
    - {type: conv, filters: 512, batch_norm: true, activation: leaky_relu}
    - {type: max_pool, stride: 1, padding: same}
    - {type: conv, filters: 1024, batch_norm: true, activation: leaky_relu}
    - {name: neck, type: conv, filters: 256, kernel: 1, batch_norm: true, activation: leaky_relu}
    - {type: conv, filters: 512, batch_norm: true, activation: leaky_relu}
    - {name: large, type: conv, filters: outputs, kernel: 1}
    - {type: conv, from: neck, filters: 128, kernel: 1, batch_norm: true, activation: leaky_relu}
    - {name: enlarged, type: upsample}
    - {type: concat, from: [enlarged, stride16]}
    - {type: conv, filters: 256, batch_norm: true, activation: leaky_relu}
    - {name: small, type: conv, filters: outputs, kernel: 1}
  outputs: [small, large]

detect:
  anchors: 6  # By k-means on the training boxes.
  steps: 20000  # The study's "epochs", which Darknet counts in batches.
  zoom: [0.7, 1.4]
  stretch: 0.3
  calm_share: 0

train:
  batch_size: 32
  shard_size: 8
  optimizer: sgd  # With a momentum of 0.9.
  learning_rate: 0.001
  weight_decay: 0.0005
  schedule: constant
  warmup: 0.05
  augment: {brightness: 0.5, saturation: 0.5, hue_deg: 36, flip: true}
