# Every kind of step, for the desk arm.
version: 1
frames:
  table: {xyz: [0.25, 0, 0]}
  tray: {frame: table, xyz: [0, 0.08, 0], rpy: [0, 0, !degrees 35]}
poses:
  rest: {joints: {base_yaw: 0, shoulder: 0.2, elbow: 0.4, wrist: 0.6}}
  above: {frame: table, xyz: [0, 0, 0.08], rpy: [!degrees 180, 0, 0]}
  slot: {frame: tray, xyz: [0, 0, 0.02]}
steps:
  - add: pawn
    cylinder: {radius: 0.008, length: 0.04}
    frame: table
    xyz: [0, -0.08, 0.02]
    payload: {mass: 0.02, centre: [0, 0, -0.005]}
  - {add: bin, mesh: {file: bin.stl, scale: 0.001}, xyz: [-0.6, 0, 0]}
  - move_j: above
    speed_scale: 0.5
    blend: 0.01
  - {move_l: {frame: above, xyz: [0.02, 0, 0]}, speed: 0.05}
  - move_c: above
    via: [0.26, 0.01, 0.08]
  - pick: pawn
    grasps:
      - {xyz: [0, 0, 0.005], quaternion: [1, 0, 0, 0], distance: 0.04, open: 0.015, closed: 0.002}
    lift: 0.03
  - place: pawn
    pose: slot
    upright: true
  - wait: 0.25
  - {grip: 0, effort: 2}
  - allow: [pawn, hand]
  - attach: pawn
  - detach: pawn
  - remove: pawn
  - move_j: rest
    profile: constant_acceleration
    detour: true
    constraints:
      - stay_inside: {box: [2, 2, 2]}
