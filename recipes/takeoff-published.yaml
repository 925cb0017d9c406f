# The study's DQN with its Table 1 as printed. docs/takeoff.md lists what had to be chosen.
format: 1
skill: takeoff
task: {reward: study, randomise: false, episode_s: 20}
fly: {control: discrete, decisions_per_s: 10, max_tilt_deg: 30}
network:
  layers:
    - {type: linear, units: 64, activation: relu}
    - {type: linear, units: 64, activation: relu}
    - {name: values, type: linear, units: outputs}
  outputs: [values]
train:
  algorithm: dqn
  episodes: 1000
  learning_rate: 0.025
  epsilon_decay: 0.0003
  batch_size: 5
  discount: 0.95
  least_epsilon: 0.01
  replay_size: 100000
  target_period: 500
  double: false
  dueling: false
eval: {flights: 1000}
