# Bitcraze Crazyflie 2, with RotorPy's figures. Legs, rotor inertia and drag areas are estimates.
format: 1
mass_kg: 0.030
inertia_kg_m2: [1.43e-5, 1.43e-5, 2.89e-5]
leg_m: 0.02
rotors:
  - {position_m: [0.0304, -0.0304], spin: ccw}
  - {position_m: [-0.0304, 0.0304], spin: ccw}
  - {position_m: [0.0304, 0.0304], spin: cw}
  - {position_m: [-0.0304, -0.0304], spin: cw}
rotor_radius_m: 0.023
rotor_inertia_kg_m2: 3e-8
thrust_n_per_rad2_s2: 2.3e-8
torque_over_thrust_m: 0.034
top_speed_rad_s: 2500
lag_up_s: 0.072
rotor_drag_kg_per_rad: 1.025e-6
side_drag_area_m2: 0.001
top_drag_area_m2: 0.002
