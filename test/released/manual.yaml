# What the released manual describes beyond surface.json. A release adds to it, and changes nothing.

attributes:
  arm: [joint_names, dof, limits, home, notes]
  limits: [lower, upper, velocity, acceleration, jerk]
  solver: [family, method, exhaustive]
  batch: [success, status, q, position_error, rotation_error, method]
  planner: [limits]
  plan: [status, success, message, trajectory, fraction, contact]
  points: [times, positions, velocities, accelerations]
  contact: [first, second, distance, depth, point, first_point, second_point, normal]
  hit: [time, q, contact]
  body: [mass, inertia, position, velocity, angular_velocity]
  rebound: [first, second]
  impact: [speed, impulse, energy]

executables:
  [arm_nodes, ik_node, moveit_bridge, sim_arm, target_marker, tf_broadcaster, trajectory_node]

states: [accepted, succeeded, refused, preempted, stopped, failed]

status_codes: [solved, invalid_input, stale_target, out_of_reach, joint_limit, not_converged,
  orientation_error, branch_change, collision, too_fast, singularity, start_mismatch,
  unchecked_links, no_scene, no_joint_state, stale_joint_state, rival_joint_states, arm_moving,
  tracking_error, not_arrived, no_controller, controller_rejected, controller_aborted, stalled,
  preempted, stopped, cancelled, latched, clock_jump, new_description, rejected]

# A limit may be raised.
limits:
  base.text_files.MAX_TEXT_BYTES: 8000000
  base.xml_files.MAX_DEPTH: 100
  base.xml_files.MAX_ELEMENTS: 50000
  model.xacro_expansion.MAX_MACRO_CALLS: 5000
  model.urdf.MAX_JOINTS: 2000
  model.arm.MAX_CHAIN_JOINTS: 64
  model.urdf_joints.MAX_MIMIC_DEPTH: 20
  model.urdf_links.MAX_MAGNITUDE: 1000000000
  model.srdf.MAX_GROUPS: 500
  base.yaml_files.MAX_YAML_BYTES: 4000000
  base.yaml_files.MAX_DEPTH: 50
  base.yaml_files.MAX_VALUES: 300000
  cli.table.MAX_CSV_BYTES: 50000000
  cli.table.MAX_ROWS: 200000
  cli.csv_rows.MAX_COLUMNS: 1000
  cli.csv_rows.MAX_TITLE_ROWS: 50
  cli.trajectory_files.MAX_SAMPLES: 200000
  trajectory.inputs.MAX_WAYPOINTS: 200000
  trajectory.inputs.MAX_VALUES: 4000000
  trajectory.inputs.MAX_SIZE: 1000000000000
  trajectory.inputs.MAX_DURATION: 10000000
  trajectory.polynomial.MAX_DEGREE: 7
  trajectory.inputs.MAX_POINTS: 100000
  planning.planner.MAX_STOPS: 10000
  planning.tracing.MAX_SAMPLES: 50000
  planning.joint_moves.MAX_MOVE_SECONDS: 86400
  collision.mesh_files.MAX_MESH_BYTES: 100000000
  collision.mesh_files.MAX_TRIANGLES: 500000
  collision.contents.MAX_SHAPES: 20000
  collision.kernels.layout.MAX_CARRIED_SOLIDS: 2000
  collision.shapes.MAX_LENGTH: 10000
  collision.scene_file.MAX_LOOSE_OBJECTS: 50
  simulation.loose_objects.MAX_STEP: 60
  ros.moveit.constraints.MAX_CONSTRAINTS: 200
  ros.moveit.kinematics.MAX_LINKS: 1000
  ros.moveit.allowed.MAX_NAMES: 1000
  ros.moveit.allowed.MAX_RULES: 3000
  ros.moveit.execution.MAX_WAITING: 100

parameters_by_node:
  ik_node: [robot_description, urdf, xacro_args, base_link, tip_link, tool, joint_limits,
    frame_prefix, controller, output, moveit, robot_description_semantic, srdf, scene, floor_height,
    padding, check_collisions, method, goal, position_tolerance, rotation_tolerance,
    max_orientation_error, max_target_age, max_joint_state_age, max_transform_age,
    allow_branch_change]
  trajectory_node: [robot_description, urdf, xacro_args, base_link, tip_link, tool, joint_limits,
    frame_prefix, controller, output, moveit, robot_description_semantic, srdf, scene, floor_height,
    padding, check_collisions, method, goal, position_tolerance, rotation_tolerance,
    max_orientation_error, max_target_age, max_joint_state_age, max_transform_age, profile,
    speed_scale, max_velocity, max_acceleration, max_jerk, path, tool_speed, start_tolerance,
    tracking_tolerance, arrival_tolerance, limit_tolerance, stall_timeout, arrival_timeout,
    allow_unchecked_links, open_loop, rate, initial_positions, gripper_joint, command_joints]
  moveit_bridge: [robot_description, urdf, xacro_args, base_link, tip_link, tool, joint_limits,
    frame_prefix, controller, output, moveit, robot_description_semantic, srdf, scene, floor_height,
    padding, check_collisions, method, goal, position_tolerance, rotation_tolerance,
    max_orientation_error, max_target_age, max_joint_state_age, max_transform_age]
  tf_broadcaster: [robot_description, urdf, xacro_args, base_link, tip_link, tool, joint_limits,
    frame_prefix, publish_tf]
  sim_arm: [robot_description, urdf, xacro_args, base_link, tip_link, tool, joint_limits,
    frame_prefix, rate, initial_positions, gripper_joint, command_joints, controller, output, scene,
    speed_factor, lag, sag, path_tolerance]
  target_marker: [robot_description, urdf, xacro_args, base_link, tip_link, tool, joint_limits,
    frame_prefix, method, goal, position_tolerance, rotation_tolerance, max_orientation_error,
    max_target_age, max_joint_state_age, max_transform_age, allow_branch_change, rviz, live_drag]

live_parameters: [allow_branch_change, allow_unchecked_links, arrival_timeout, arrival_tolerance,
  goal, lag, limit_tolerance, live_drag, max_acceleration, max_jerk, max_joint_state_age,
  max_orientation_error, max_target_age, max_transform_age, max_velocity, method, path,
  path_tolerance, position_tolerance, profile, rotation_tolerance, sag, speed_factor, speed_scale,
  stall_timeout, start_tolerance, tool_speed, tracking_tolerance]

# Each choice, or the two ends of the range.
parameter_values:
  arrival_timeout: [0.1, 60]
  arrival_tolerance: [0.000001, 1]
  goal: [pose, position, axis, position_first]
  lag: [0, 1000]
  limit_tolerance: [0.000001, 1]
  max_acceleration: [0.000001, 1000000]
  max_jerk: [0.000001, 1000000]
  max_joint_state_age: [0.01, 60]
  max_orientation_error: [0, 3.1416]
  max_target_age: [0.01, 10000000000]
  max_transform_age: [0, 60]
  max_velocity: [0.000001, 1000000]
  method: [auto, analytic, jacobian, fabrik, ccd]
  moveit: ["false", "true", beside]
  output: [action, trajectory, positions, joint_state, move_group]
  padding: [0, 1]
  path: [line, screw]
  path_tolerance: [0, 10]
  position_tolerance: [0.0000000001, 0.1]
  profile: [minimum_snap, constant_acceleration]
  rate: [20, 1000]
  rotation_tolerance: [0.0000000001, 1]
  rviz: ["false", "true", markers]
  sag: [0, 1]
  speed_factor: [0, 1]
  speed_scale: [0.001, 1]
  stall_timeout: [0.1, 3600]
  start_tolerance: [0.000001, 1]
  tool_speed: [0, 100]
  tracking_tolerance: [0.000001, 1]
