# A shelf in front of industrial_arm, for the simulated camera to see: docs/depth-camera.md.
# Lengths are in metres, in the arm's base frame.
floor_height: 0.0

obstacles:
  - {name: lower_board, box: [0.3, 0.8, 0.02], xyz: [0.9, 0.0, 0.2]}
  - {name: middle_board, box: [0.3, 0.8, 0.02], xyz: [0.9, 0.0, 0.52]}
  - {name: upper_board, box: [0.3, 0.8, 0.02], xyz: [0.9, 0.0, 0.84]}
  - {name: left_side, box: [0.3, 0.02, 0.85], xyz: [0.9, 0.41, 0.425]}
  - {name: right_side, box: [0.3, 0.02, 0.85], xyz: [0.9, -0.41, 0.425]}
  - {name: back, box: [0.02, 0.84, 0.85], xyz: [1.06, 0.0, 0.425]}
  - {name: can, cylinder: {radius: 0.04, length: 0.14}, xyz: [0.85, -0.25, 0.6]}
