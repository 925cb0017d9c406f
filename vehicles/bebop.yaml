# Parrot Bebop 2 with the stairs study's payload. Only its size and bare mass are the maker's; the rest is derived.
format: 1
# 0.50 kg, and about 0.25 kg of lidar, computer and carrier board.
mass_kg: 0.75
# Four 30 g motors at the rotors, and the rest as a solid block of 0.20 x 0.07 x 0.12 m.
inertia_kg_m2: [0.0026, 0.0038, 0.0049]
leg_m: 0.08
# It is 0.328 m long and 0.382 m wide over its 6-inch rotors.
rotors:
  - {position_m: [0.088, -0.115], spin: ccw}
  - {position_m: [-0.088, 0.115], spin: ccw}
  - {position_m: [0.088, 0.115], spin: cw}
  - {position_m: [-0.088, -0.115], spin: cw}
rotor_radius_m: 0.076
# A 3 g rotor as rods of that radius, and the motor's bell.
rotor_inertia_kg_m2: 7e-6
# C_T rho D^4 / (2 pi)^2, with a thrust coefficient of 0.12, as is usual for small three-bladed rotors.
thrust_n_per_rad2_s2: 1.95e-6
# C_P / C_T x D / (2 pi), with a power coefficient of 0.06.
torque_over_thrust_m: 0.012
# 12,000 rpm, which lifts 2.5 times its bare weight and 1.7 times this one.
top_speed_rad_s: 1257
lag_up_s: 0.03
# Slows it by 0.3 per second in a hover, which lies between the X500 and the Iris.
rotor_drag_kg_per_rad: 5.8e-5
side_drag_area_m2: 0.02
top_drag_area_m2: 0.03
# Its downward sonar.
rangefinder_m: 5
