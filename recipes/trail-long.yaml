# The shipped trail model: the default recipe's, trained further on five times as many new pictures.
#   whimbrel train trail --recipe long --init runs/trail/model.onnx --seed 1 --out runs/trail-long
format: 1
name: long
extends: trail

collect:
  counts: [270000, 1800, 1800]

train:
  epochs: 5
  fine_tune_rate: 0.6
  cache_mb: 5500
