# All five skills in one flight. Its places are those of the generated world; docs/missions.md explains the keys.
format: 1
start: pad
simulator: {world: journey, airframe: bebop, wind_m_s: 10.73}
limits: {ceiling_m: 30, max_distance_m: 220, max_time_s: 420}
legs:
  - {name: take-off, skill: takeoff}
  - name: forest
    skill: trail
    start_z_m: 1.4
    target: trail_end
    speed_m_s: 3
    wind_share: 0.3
    limits: {ceiling_m: 15, max_time_s: 120}
  - name: village
    skill: altitude
    target: yard_gate
    speed_m_s: 3
    wind_share: 0.5
    limits: {max_time_s: 120}
  - name: yard
    skill: avoid
    target: yard_end
    speed_m_s: 2
    wind_share: 0.3
    limits: {ceiling_m: 4, max_distance_m: 30, max_time_s: 60}
  # From the yard the stairs are too far off to be recognised, so it first goes in by lidar.
  - {name: door, skill: stairs, target: hall, speed_m_s: 1, wind_share: 0, limits: {max_time_s: 60}}
  - name: stairs
    skill: stairs
    face: stairs_foot
    target: upstairs
    speed_m_s: 1
    wind_share: 0
    limits: {max_time_s: 150}
