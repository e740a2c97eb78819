# The cell of bin_to_shelf.py: a bin on the right, a shelf on the left, and a pillar between them.
floor_height: 0.0

obstacles:
  - {name: bin_front, box: [0.01, 0.3, 0.05], xyz: [0.35, -0.35, 0.025]}
  - {name: bin_back, box: [0.01, 0.3, 0.05], xyz: [0.65, -0.35, 0.025]}
  - {name: bin_left, box: [0.3, 0.01, 0.05], xyz: [0.5, -0.2, 0.025]}
  - {name: bin_right, box: [0.3, 0.01, 0.05], xyz: [0.5, -0.5, 0.025]}
  - {name: pillar, cylinder: {radius: 0.04, length: 0.5}, xyz: [0.52, 0.1, 0.25]}
  - {name: shelf_board, box: [0.5, 0.2, 0.02], xyz: [0.15, 0.7, 0.29]}
  - {name: shelf_top, box: [0.5, 0.2, 0.02], xyz: [0.15, 0.7, 0.61]}
  - {name: shelf_back, box: [0.5, 0.02, 0.62], xyz: [0.15, 0.81, 0.31]}

# The real parts, which only the simulator knows. The example tells the nodes about them.
loose_objects:
  - {name: block_1, box: [0.04, 0.04, 0.04], xyz: [0.45, -0.42, 0.02], restitution: 0}
  - {name: block_2, box: [0.04, 0.04, 0.04], xyz: [0.57, -0.42, 0.02], restitution: 0}
  - {name: open_carton, box: [0.05, 0.05, 0.12], xyz: [0.56, -0.28, 0.06], restitution: 0}
