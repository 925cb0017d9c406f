# The default recipe with more images and a longer schedule. It made the shipped model: see docs/altitude.md.
format: 1
extends: altitude
name: long
credits: Generated worlds, with photo textures and panoramas from Poly Haven (CC0) mixed in.

collect:
  count: 200000

train:
  epochs: 20
  batch_size: 128
  shard_size: 32
  learning_rate: 0.008
  cache_mb: 8000
