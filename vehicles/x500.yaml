# Holybro X500, with the figures of PX4's x500 model. Legs, rotor inertia and drag areas are estimates.
format: 1
mass_kg: 2.064
inertia_kg_m2: [0.021667, 0.021667, 0.04]
leg_m: 0.22
rotors:
  - {position_m: [0.174, -0.174], spin: ccw}
  - {position_m: [-0.174, 0.174], spin: ccw}
  - {position_m: [0.174, 0.174], spin: cw}
  - {position_m: [-0.174, -0.174], spin: cw}
rotor_radius_m: 0.127
rotor_inertia_kg_m2: 2.7e-5
thrust_n_per_rad2_s2: 8.54858e-6
torque_over_thrust_m: 0.016
top_speed_rad_s: 1000
lag_up_s: 0.0125
lag_down_s: 0.025
rotor_drag_kg_per_rad: 8.06428e-5
side_drag_area_m2: 0.05
top_drag_area_m2: 0.07
rangefinder_m: 40
