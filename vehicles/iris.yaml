# 3DR Iris, with the figures of PX4's iris.sdf.jinja. Legs and rotor inertia are estimates.
format: 1
mass_kg: 1.545
inertia_kg_m2: [0.029125, 0.029125, 0.055225]
leg_m: 0.18
rotors:
  - {position_m: [0.13, -0.22], spin: ccw}
  - {position_m: [-0.13, 0.20], spin: ccw}
  - {position_m: [0.13, 0.22], spin: cw}
  - {position_m: [-0.13, -0.20], spin: cw}
rotor_radius_m: 0.128
rotor_inertia_kg_m2: 2.7e-5
thrust_n_per_rad2_s2: 5.84e-6
torque_over_thrust_m: 0.06
top_speed_rad_s: 1100
lag_up_s: 0.0125
lag_down_s: 0.025
rotor_drag_kg_per_rad: 1.75e-4
# The take-off study's drag coefficient of 1.1 on 0.068 square metres, its 0.26 m arm squared.
side_drag_area_m2: 0.0748
top_drag_area_m2: 0.0748
rangefinder_m: 40
