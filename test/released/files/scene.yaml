floor_height: -0.05
obstacles:
  - {name: shelf, box: [0.3, 0.8, 0.02], xyz: [1.7, 0, 0.5], rpy: [0, 0, !degrees 30]}
  - {name: lamp, sphere: 0.1, xyz: [0, 1.5, 1.2]}
  - {name: post, cylinder: {radius: 0.05, length: 1}, xyz: [-1.5, 0, 0.5], quaternion: [0, 0, 1, 0]}
  - {name: bin, mesh: {file: bin.stl, scale: 0.001}, xyz: [1.4, 1.4, 0]}
  - {name: table, box: [0.3, 0.3, 0.04], xyz: [0, 0, -0.02], frame: base_link, touch: [base_link]}
  - {name: pen, capsule: {radius: 0.005, length: 0.1}, xyz: [0, 0, 0.07], link: tool0}
allowed:
  - [pen, shelf]
loose_objects:
  - {name: ball, sphere: 0.05, xyz: [0.6, 0, 0.4], mass: 0.2, restitution: 0.7, velocity: [0, 1, 0]}
  - {name: die, box: [0.1, 0.1, 0.1], xyz: [0.6, 0.3, 0.05], friction: 0.8, angular_velocity: [0, 0, 2]}
