# Wire format of moveit_msgs 2.6.0.
msg/AllowedCollisionEntry: |
  bool[] enabled

msg/AllowedCollisionMatrix: |
  string[] entry_names
  AllowedCollisionEntry[] entry_values
  string[] default_entry_names
  bool[] default_entry_values

msg/AttachedCollisionObject: |
  string link_name
  CollisionObject object
  string[] touch_links
  trajectory_msgs/JointTrajectory detach_posture
  float64 weight

msg/BoundingVolume: |
  shape_msgs/SolidPrimitive[] primitives
  geometry_msgs/Pose[] primitive_poses
  shape_msgs/Mesh[] meshes
  geometry_msgs/Pose[] mesh_poses

msg/CartesianPoint: |
  geometry_msgs/Pose pose
  geometry_msgs/Twist velocity
  geometry_msgs/Accel acceleration

msg/CartesianTrajectory: |
  std_msgs/Header header
  string tracked_frame
  CartesianTrajectoryPoint[] points

msg/CartesianTrajectoryPoint: |
  CartesianPoint point
  builtin_interfaces/Duration time_from_start

msg/CollisionObject: |
  std_msgs/Header header
  geometry_msgs/Pose pose
  string id
  object_recognition_msgs/ObjectType type
  shape_msgs/SolidPrimitive[] primitives
  geometry_msgs/Pose[] primitive_poses
  shape_msgs/Mesh[] meshes
  geometry_msgs/Pose[] mesh_poses
  shape_msgs/Plane[] planes
  geometry_msgs/Pose[] plane_poses
  string[] subframe_names
  geometry_msgs/Pose[] subframe_poses
  byte operation
  byte ADD=0
  byte REMOVE=1
  byte APPEND=2
  byte MOVE=3

msg/ConstraintEvalResult: |
  bool result
  float64 distance

msg/Constraints: |
  string name
  JointConstraint[] joint_constraints
  PositionConstraint[] position_constraints
  OrientationConstraint[] orientation_constraints
  VisibilityConstraint[] visibility_constraints

msg/ContactInformation: |
  std_msgs/Header header
  geometry_msgs/Point position
  geometry_msgs/Vector3 normal
  float64 depth
  string contact_body_1
  uint32 body_type_1
  string contact_body_2
  uint32 body_type_2
  uint32 ROBOT_LINK=0
  uint32 WORLD_OBJECT=1
  uint32 ROBOT_ATTACHED=2

msg/CostSource: |
  float64 cost_density
  geometry_msgs/Vector3 aabb_min
  geometry_msgs/Vector3 aabb_max

msg/DisplayTrajectory: |
  string model_id
  RobotTrajectory[] trajectory
  RobotState trajectory_start

msg/GenericTrajectory: |
  std_msgs/Header header
  trajectory_msgs/JointTrajectory[] joint_trajectory
  CartesianTrajectory[] cartesian_trajectory

msg/JointConstraint: |
  string joint_name
  float64 position
  float64 tolerance_above
  float64 tolerance_below
  float64 weight

msg/LinkPadding: |
  string link_name
  float64 padding

msg/LinkScale: |
  string link_name
  float64 scale

msg/MotionPlanRequest: |
  WorkspaceParameters workspace_parameters
  RobotState start_state
  Constraints[] goal_constraints
  Constraints path_constraints
  TrajectoryConstraints trajectory_constraints
  GenericTrajectory[] reference_trajectories
  string pipeline_id
  string planner_id
  string group_name
  int32 num_planning_attempts
  float64 allowed_planning_time
  float64 max_velocity_scaling_factor
  float64 max_acceleration_scaling_factor
  string cartesian_speed_limited_link
  float64 max_cartesian_speed

msg/MotionPlanResponse: |
  RobotState trajectory_start
  string group_name
  RobotTrajectory trajectory
  float64 planning_time
  MoveItErrorCodes error_code

msg/MotionSequenceItem: |
  MotionPlanRequest req
  float64 blend_radius

msg/MotionSequenceRequest: |
  MotionSequenceItem[] items

msg/MotionSequenceResponse: |
  MoveItErrorCodes error_code
  RobotState sequence_start
  RobotTrajectory[] planned_trajectories
  float64 planning_time

msg/MoveItErrorCodes: |
  int32 val
  string message
  string source
  int32 SUCCESS=1
  int32 UNDEFINED=0
  int32 FAILURE=99999
  int32 PLANNING_FAILED=-1
  int32 INVALID_MOTION_PLAN=-2
  int32 MOTION_PLAN_INVALIDATED_BY_ENVIRONMENT_CHANGE=-3
  int32 CONTROL_FAILED=-4
  int32 UNABLE_TO_AQUIRE_SENSOR_DATA=-5
  int32 TIMED_OUT=-6
  int32 PREEMPTED=-7
  int32 START_STATE_IN_COLLISION=-10
  int32 START_STATE_VIOLATES_PATH_CONSTRAINTS=-11
  int32 START_STATE_INVALID=-26
  int32 GOAL_IN_COLLISION=-12
  int32 GOAL_VIOLATES_PATH_CONSTRAINTS=-13
  int32 GOAL_CONSTRAINTS_VIOLATED=-14
  int32 GOAL_STATE_INVALID=-27
  int32 UNRECOGNIZED_GOAL_TYPE=-28
  int32 INVALID_GROUP_NAME=-15
  int32 INVALID_GOAL_CONSTRAINTS=-16
  int32 INVALID_ROBOT_STATE=-17
  int32 INVALID_LINK_NAME=-18
  int32 INVALID_OBJECT_NAME=-19
  int32 FRAME_TRANSFORM_FAILURE=-21
  int32 COLLISION_CHECKING_UNAVAILABLE=-22
  int32 ROBOT_STATE_STALE=-23
  int32 SENSOR_INFO_STALE=-24
  int32 COMMUNICATION_FAILURE=-25
  int32 CRASH=-29
  int32 ABORT=-30
  int32 NO_IK_SOLUTION=-31

msg/ObjectColor: |
  string id
  std_msgs/ColorRGBA color

msg/OrientationConstraint: |
  std_msgs/Header header
  geometry_msgs/Quaternion orientation
  string link_name
  float64 absolute_x_axis_tolerance
  float64 absolute_y_axis_tolerance
  float64 absolute_z_axis_tolerance
  uint8 parameterization
  float64 weight
  uint8 XYZ_EULER_ANGLES=0
  uint8 ROTATION_VECTOR=1

msg/PlannerInterfaceDescription: |
  string name
  string pipeline_id
  string[] planner_ids

msg/PlannerParams: |
  string[] keys
  string[] values
  string[] descriptions

msg/PlanningOptions: |
  PlanningScene planning_scene_diff
  bool plan_only
  bool look_around
  int32 look_around_attempts
  float64 max_safe_execution_cost
  bool replan
  int32 replan_attempts
  float64 replan_delay

msg/PlanningScene: |
  string name
  RobotState robot_state
  string robot_model_name
  geometry_msgs/TransformStamped[] fixed_frame_transforms
  AllowedCollisionMatrix allowed_collision_matrix
  LinkPadding[] link_padding
  LinkScale[] link_scale
  ObjectColor[] object_colors
  PlanningSceneWorld world
  bool is_diff

msg/PlanningSceneComponents: |
  uint32 components
  uint32 SCENE_SETTINGS=1
  uint32 ROBOT_STATE=2
  uint32 ROBOT_STATE_ATTACHED_OBJECTS=4
  uint32 WORLD_OBJECT_NAMES=8
  uint32 WORLD_OBJECT_GEOMETRY=16
  uint32 OCTOMAP=32
  uint32 TRANSFORMS=64
  uint32 ALLOWED_COLLISION_MATRIX=128
  uint32 LINK_PADDING_AND_SCALING=256
  uint32 OBJECT_COLORS=512

msg/PlanningSceneWorld: |
  CollisionObject[] collision_objects
  octomap_msgs/OctomapWithPose octomap

msg/PositionConstraint: |
  std_msgs/Header header
  string link_name
  geometry_msgs/Vector3 target_point_offset
  BoundingVolume constraint_region
  float64 weight

msg/PositionIKRequest: |
  string group_name
  RobotState robot_state
  Constraints constraints
  bool avoid_collisions
  string ik_link_name
  geometry_msgs/PoseStamped pose_stamped
  string[] ik_link_names
  geometry_msgs/PoseStamped[] pose_stamped_vector
  builtin_interfaces/Duration timeout

msg/RobotState: |
  sensor_msgs/JointState joint_state
  sensor_msgs/MultiDOFJointState multi_dof_joint_state
  AttachedCollisionObject[] attached_collision_objects
  bool is_diff

msg/RobotTrajectory: |
  trajectory_msgs/JointTrajectory joint_trajectory
  trajectory_msgs/MultiDOFJointTrajectory multi_dof_joint_trajectory

msg/TrajectoryConstraints: |
  Constraints[] constraints

msg/VisibilityConstraint: |
  float64 target_radius
  geometry_msgs/PoseStamped target_pose
  int32 cone_sides
  geometry_msgs/PoseStamped sensor_pose
  float64 max_view_angle
  float64 max_range_angle
  uint8 sensor_view_direction
  float64 weight
  uint8 SENSOR_Z=0
  uint8 SENSOR_Y=1
  uint8 SENSOR_X=2

msg/WorkspaceParameters: |
  std_msgs/Header header
  geometry_msgs/Vector3 min_corner
  geometry_msgs/Vector3 max_corner

srv/ApplyPlanningScene: |
  PlanningScene scene
  ---
  bool success

srv/GetCartesianPath: |
  std_msgs/Header header
  RobotState start_state
  string group_name
  string link_name
  geometry_msgs/Pose[] waypoints
  float64 max_step
  float64 jump_threshold
  float64 prismatic_jump_threshold
  float64 revolute_jump_threshold
  bool avoid_collisions
  Constraints path_constraints
  float64 max_velocity_scaling_factor
  float64 max_acceleration_scaling_factor
  string cartesian_speed_limited_link
  float64 max_cartesian_speed
  ---
  RobotState start_state
  RobotTrajectory solution
  float64 fraction
  MoveItErrorCodes error_code

srv/GetMotionPlan: |
  MotionPlanRequest motion_plan_request
  ---
  MotionPlanResponse motion_plan_response

srv/GetMotionSequence: |
  MotionSequenceRequest request
  ---
  MotionSequenceResponse response

srv/GetPlannerParams: |
  string pipeline_id
  string planner_config
  string group
  ---
  PlannerParams params

srv/GetPlanningScene: |
  PlanningSceneComponents components
  ---
  PlanningScene scene

srv/GetPositionFK: |
  std_msgs/Header header
  string[] fk_link_names
  RobotState robot_state
  ---
  geometry_msgs/PoseStamped[] pose_stamped
  string[] fk_link_names
  MoveItErrorCodes error_code

srv/GetPositionIK: |
  PositionIKRequest ik_request
  ---
  RobotState solution
  MoveItErrorCodes error_code

srv/GetStateValidity: |
  RobotState robot_state
  string group_name
  Constraints constraints
  ---
  bool valid
  ContactInformation[] contacts
  CostSource[] cost_sources
  ConstraintEvalResult[] constraint_result

srv/QueryPlannerInterfaces: |
  ---
  PlannerInterfaceDescription[] planner_interfaces

srv/ServoCommandType: |
  int8 command_type
  int8 JOINT_JOG=0
  int8 TWIST=1
  int8 POSE=2
  ---
  bool success

srv/SetPlannerParams: |
  string pipeline_id
  string planner_config
  string group
  PlannerParams params
  bool replace
  ---

action/ExecuteTrajectory: |
  RobotTrajectory trajectory
  string[] controller_names
  ---
  MoveItErrorCodes error_code
  ---
  string state

action/MoveGroup: |
  MotionPlanRequest request
  PlanningOptions planning_options
  ---
  MoveItErrorCodes error_code
  RobotState trajectory_start
  RobotTrajectory planned_trajectory
  RobotTrajectory executed_trajectory
  float64 planning_time
  ---
  string state

action/MoveGroupSequence: |
  MotionSequenceRequest request
  PlanningOptions planning_options
  ---
  MotionSequenceResponse response
  ---
  string state
