# The study's future work: the policy commands each motor. Only the simulator accepts that.
format: 1
extends: takeoff
fly: {control: motors}
task:
  costs: {drift: 12, action_change: 0.05, turning: 0.03}
