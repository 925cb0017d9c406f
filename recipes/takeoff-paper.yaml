# The study's DQN with the smallest change that converges: neither of these two is enough alone.
format: 1
extends: takeoff-published
train: {learning_rate: 0.001, batch_size: 64}
