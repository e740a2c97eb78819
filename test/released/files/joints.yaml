joint_names: [joint_2, joint_1, joint_3, joint_4, joint_5, joint_6]
waypoints:
  - [0.2, 0, 0.2, 0, 1, 0]
  - {positions: [0.3, 0.4, 0.1, 0.2, 0.9, 0.1]}
  - {joint_1: 0.8, joint_2: 0.2, joint_3: 0.3, joint_4: 0, joint_5: 1.1, joint_6: 0.3}
times: [0, 1.5, 3]
