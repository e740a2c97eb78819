# The released topics, services and actions, by the launch arguments that switch them on.
# "in" is subscribed to or served, and "out" is published or called.

simulated:
  arguments: {moveit: true, rviz: markers, scene: loose_objects}
  in:
    target_pose: geometry_msgs/msg/PoseStamped
    joint_target: sensor_msgs/msg/JointState
    joint_waypoints: trajectory_msgs/msg/JointTrajectory
    pose_waypoints: nav_msgs/msg/Path
    stop: std_srvs/srv/Trigger
    resume: std_srvs/srv/Trigger
    joint_states: sensor_msgs/msg/JointState
    /tf: tf2_msgs/msg/TFMessage
    /tf_static: tf2_msgs/msg/TFMessage
    obstacles: visualization_msgs/msg/MarkerArray
    controller_state: control_msgs/msg/JointTrajectoryControllerState
    joint_trajectory: trajectory_msgs/msg/JointTrajectory
    follow_joint_trajectory: control_msgs/action/FollowJointTrajectory
    gripper_cmd: control_msgs/action/GripperCommand
    commands: std_msgs/msg/Float64MultiArray
    joint_commands: sensor_msgs/msg/JointState
    target_marker/feedback: visualization_msgs/msg/InteractiveMarkerFeedback
    target_marker/get_interactive_markers: visualization_msgs/srv/GetInteractiveMarkers
    robot_description_semantic: std_msgs/msg/String
    compute_ik: moveit_msgs/srv/GetPositionIK
    compute_fk: moveit_msgs/srv/GetPositionFK
    check_state_validity: moveit_msgs/srv/GetStateValidity
    plan_kinematic_path: moveit_msgs/srv/GetMotionPlan
    compute_cartesian_path: moveit_msgs/srv/GetCartesianPath
    apply_planning_scene: moveit_msgs/srv/ApplyPlanningScene
    get_planning_scene: moveit_msgs/srv/GetPlanningScene
    move_action: moveit_msgs/action/MoveGroup
    execute_trajectory: moveit_msgs/action/ExecuteTrajectory
    trajectory_execution_event: std_msgs/msg/String
    collision_object: moveit_msgs/msg/CollisionObject
    attached_collision_object: moveit_msgs/msg/AttachedCollisionObject
    planning_scene: moveit_msgs/msg/PlanningScene
    planning_scene_world: moveit_msgs/msg/PlanningSceneWorld
  out:
    joint_target: sensor_msgs/msg/JointState
    ik_status: diagnostic_msgs/msg/DiagnosticArray
    trajectory_status: diagnostic_msgs/msg/DiagnosticArray
    joint_trajectory: trajectory_msgs/msg/JointTrajectory
    planned_path: nav_msgs/msg/Path
    scene_markers: visualization_msgs/msg/MarkerArray
    contact_markers: visualization_msgs/msg/MarkerArray
    /tf: tf2_msgs/msg/TFMessage
    /tf_static: tf2_msgs/msg/TFMessage
    robot_description: std_msgs/msg/String
    tool/pose: geometry_msgs/msg/PoseStamped
    tool/body_twist: geometry_msgs/msg/TwistStamped
    tool/spatial_twist: geometry_msgs/msg/TwistStamped
    tool/velocity: geometry_msgs/msg/TwistStamped
    joint_states: sensor_msgs/msg/JointState
    controller_state: control_msgs/msg/JointTrajectoryControllerState
    loose_objects: visualization_msgs/msg/MarkerArray
    target_marker/update: visualization_msgs/msg/InteractiveMarkerUpdate
    preview_markers: visualization_msgs/msg/MarkerArray
    twist_markers: visualization_msgs/msg/MarkerArray
    display_planned_path: moveit_msgs/msg/DisplayTrajectory

action:
  arguments: {controller: arm}
  in:
    robot_description: std_msgs/msg/String
    arm/controller_state: control_msgs/msg/JointTrajectoryControllerState
  out:
    arm/follow_joint_trajectory: control_msgs/action/FollowJointTrajectory

trajectory:
  arguments: {controller: arm, output: trajectory}
  out:
    arm/joint_trajectory: trajectory_msgs/msg/JointTrajectory

positions:
  arguments: {urdf: desk_arm, controller: arm, output: positions, gripper_joint: gripper_joint}
  in:
    gripper_cmd: control_msgs/action/GripperCommand
  out:
    arm/commands: std_msgs/msg/Float64MultiArray

joint_state:
  arguments: {urdf: desk_arm, controller: arm, output: joint_state}
  out:
    arm/joint_commands: sensor_msgs/msg/JointState

beside:
  arguments: {urdf: desk_arm, moveit: beside, output: move_group}
  in:
    monitored_planning_scene: moveit_msgs/msg/PlanningScene
    moveit_bridge/compute_ik: moveit_msgs/srv/GetPositionIK
    moveit_bridge/compute_fk: moveit_msgs/srv/GetPositionFK
    moveit_bridge/path: moveit_msgs/msg/RobotTrajectory
  out:
    get_planning_scene: moveit_msgs/srv/GetPlanningScene
    execute_trajectory: moveit_msgs/action/ExecuteTrajectory
    moveit_bridge/trajectory: moveit_msgs/msg/RobotTrajectory
