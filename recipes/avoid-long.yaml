# The default recipe with more images, for photo textures and real photos to be mixed in.
# It made the shipped model: see docs/avoid-detector.md.
format: 1
extends: avoid
name: long
credits: >-
  Generated worlds, with photo textures and panoramas from Poly Haven (CC0) mixed in, and "Boxes" by Roboflow user
  box-fh0kz (CC BY 4.0).

collect:
  count: 12000

train:
  epochs: 8
  cache_mb: 4000
