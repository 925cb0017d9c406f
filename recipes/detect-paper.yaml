# The stairs study's detector: YOLOv3-tiny with an eighth convolution in its backbone.
format: 1
extends: detect-yolov3-tiny
name: paper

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
    # The added layer. The study's text gives neither its place nor its size.
    - {type: conv, filters: 512, kernel: 1, batch_norm: true, activation: leaky_relu}
    - {name: neck, type: conv, filters: 256, kernel: 1, batch_norm: true, activation: leaky_relu}
    - {type: conv, filters: 512, batch_norm: true, activation: leaky_relu}
    - {name: large, type: conv, filters: outputs, kernel: 1}
    - {type: conv, from: neck, filters: 128, kernel: 1, batch_norm: true, activation: leaky_relu}
    - {name: enlarged, type: upsample}
    - {type: concat, from: [enlarged, stride16]}
    - {type: conv, filters: 256, batch_norm: true, activation: leaky_relu}
    - {name: small, type: conv, filters: outputs, kernel: 1}
  outputs: [small, large]
