# The default avoid skill: a small detector finds cardboard boxes, and the vehicle ranges them by its own motion.
format: 1
name: default
skill: avoid

camera: {width: 256, height: 192, fov_deg: 90}

fly:
  one_frame_in: 1

eval:
  flights: 40
