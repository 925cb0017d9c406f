# The stairs study's method: its improved YOLOv3-tiny, trained on 700 of 1,000 images.
# The schedule is shortened. The study's own, which takes days on two cores, is in detect-yolov3-tiny.yaml.
format: 1
extends: detect-paper
name: paper
skill: stairs

camera: {width: 128, height: 128, fov_deg: 90}

collect:
  count: 1000
  per_world: 10
  frame: [256, 192]
  test_share: 0.3

train:
  epochs: 14
  batch_size: 16
  schedule: cosine

fly:
  law: steps

eval:
  flights: 20
