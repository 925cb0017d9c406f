# Fine-tunes the long recipe's model with more views from near the ground. See docs/altitude.md.
format: 1
extends: altitude-long
name: finish

collect:
  count: 70000
  low_share: 0.4
  levelled_share: 0.6

train:
  epochs: 5
  class_weight: 0.5
  augment: {grey_chance: 0.35, brightness: 0.9, gamma: 0.7}
