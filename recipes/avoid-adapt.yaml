# Adapts a trained detector to one environment. Use it with --init, and --world or --light.
format: 1
extends: avoid
name: adapt

collect:
  count: 1500

train:
  epochs: 2
  fine_tune_rate: 0.1
