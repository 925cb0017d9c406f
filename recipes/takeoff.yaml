# A continuous policy that commands attitude and thrust, learnt by PPO. docs/takeoff.md explains the keys.
format: 1
skill: takeoff
task:
  reward: default
  randomise: true
  episode_s: 12
  costs: {drift: 30, drift_knee_m: 0.12, action_change: 0.02, turning: 0.008, climb: 1.5}
fly: {control: attitude, decisions_per_s: 50, max_tilt_deg: 44}
network:
  layers:
    - {type: linear, units: 32, activation: tanh}
    - {type: linear, units: 32, activation: tanh}
    - {name: action, type: linear, units: outputs}
  outputs: [action]
train:
  algorithm: ppo
  vehicles: 2048
  rounds: 600
  steps: 16
  passes: 2
  batch_size: 2048
  learning_rate: 0.005
  discount: 0.95
  gae_lambda: 0.85
  exploration: 0.3
  critic:
    layers:
      - {type: linear, units: 64, activation: tanh}
      - {type: linear, units: 32, activation: tanh}
      - {name: value, type: linear, units: outputs}
    outputs: [value]
eval: {flights: 1000}
