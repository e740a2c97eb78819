"""Every parameter of every node, declared once.

docs/parameters.md is made from these, with each group's docstring as its heading.
"""

import math
from dataclasses import fields
from difflib import get_close_matches
from typing import Any, TypeVar

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.resources import profile_names
from robotic_arm_ik.ros.runtime.parameter import STREAMED_OUTPUTS, TRAJECTORY_OUTPUTS, Parameter

SIM_CAMERA_TOPIC = "sim_camera/points"

_Options = TypeVar("_Options", bound=Any)


def _rate_limit(rate: str) -> Parameter[list[float]]:
    text = f"The {rate} limit, one for all joints or one each; never above a stated one"
    return Parameter([], text, (1e-6, 1e6), items=float, live=True)


def _tolerance(default: float, streamed: float, text: str) -> Parameter[float]:
    return Parameter(default, text, (1e-6, 1.0), streamed=streamed, live=True)


class RobotParameters:
    """The robot"""

    robot_description = Parameter("", "URDF text; it comes before `urdf` and the topic")
    urdf = Parameter("", "A URDF or xacro file, or a bundled arm's name")
    xacro_args = Parameter("", "Arguments for xacro, as `name:=value name:=value`")
    base_link = Parameter("", "Where the chain starts; by default the root link")
    tip_link = Parameter("", "Where the chain ends; by default `tool0` or the only leaf")
    tool = Parameter[list[float]](
        [], "The tool in the tip's frame: x, y, z, roll, pitch, yaw", items=float
    )
    joint_limits = Parameter("", "A MoveIt `joint_limits.yaml`")
    soft_limits = Parameter(
        False, "Whether `<safety_controller>` bounds the joints too, as in MoveIt", with_moveit=True
    )
    frame_prefix = Parameter("", "Put before each link's name to give its TF frame")
    wait_for_discovery = Parameter(
        True, "Whether `sim_arm` and `moveit_bridge` first listen for a real arm or move_group"
    )


class WorkcellParameters:
    """The workcell"""

    controller = Parameter("", "The real arm's controller")
    output = Parameter(
        "",
        "How commands leave; by default `action` with a controller, else to the simulated arm",
        choices=("", *TRAJECTORY_OUTPUTS, *STREAMED_OUTPUTS),
    )
    moveit = Parameter(
        "false",
        "Whether to serve MoveIt's interfaces in place of move_group, or to work `beside` it",
        choices=("false", "true", "beside"),
    )
    robot_description_semantic = Parameter("", "SRDF text; it comes before `srdf` and the topic")
    srdf = Parameter(
        "", "An SRDF or xacro file, for its planning groups and disabled collision pairs"
    )
    moveit_config = Parameter(
        "",
        "A `*_moveit_config` package or folder, from which launch and `up` take what is not given",
    )
    moveit_controllers = Parameter[list[str]](
        [], "MoveIt's controller files, for the groups beside the configured chain", items=str
    )
    cartesian_limits = Parameter("", "A MoveIt `pilz_cartesian_limits.yaml`")
    scene = Parameter("", "A YAML scene file, or a bundled scene's name")
    floor_height = Parameter[list[float]](
        [], "The height of a floor in `floor_frame`, in m", items=float
    )
    floor_frame = Parameter("", "The link in whose frame the floor is level; by default the base")
    padding = Parameter(0.0, "The gap kept around the robot's links, in m", (0.0, 1.0))
    check_collisions = Parameter(True, "Whether moves are checked for collisions")


class TargetParameters:
    """Targets"""

    method = Parameter(
        "auto",
        "The IK method",
        choices=("auto", "analytic", "jacobian", "fabrik", "ccd"),
        live=True,
    )
    goal = Parameter(
        "",
        "What of a pose is met; by default `pose`, or `position_first` below 6 joints",
        choices=("", "pose", "position", "axis", "position_first"),
        live=True,
    )
    position_tolerance = Parameter(1e-6, "Of IK, in m", (1e-10, 0.1), live=True)
    rotation_tolerance = Parameter(1e-6, "Of IK, in rad", (1e-10, 1.0), live=True)
    max_orientation_error = Parameter(
        math.radians(15),
        "A `position_first` answer further than this from the target is refused, in rad",
        (0.0, 3.1416),
        live=True,
    )
    max_target_age = Parameter(2.0, "Older stamps are refused, in s", (0.01, 1e10), live=True)
    max_joint_state_age = Parameter(
        0.5, "No motion on an older state, in s", (0.01, 60.0), live=True
    )
    max_transform_age = Parameter(
        0.5, "How long a frame's last TF holds, in s", (0.0, 60.0), live=True
    )


class BranchParameters:
    """IK branches"""

    allow_branch_change = Parameter(
        True,
        "Whether a target may flip the shoulder, elbow or wrist, or swing a joint far for a "
        "small change",
        real=False,
        live=True,
    )


class DetourParameters:
    """Detours"""

    detours = Parameter(
        False, "Whether `target_pose` and `joint_target` go around obstacles", live=True
    )


class PlanningParameters:
    """Planning"""

    profile = Parameter("minimum_snap", "How moves are timed", choices=profile_names(), live=True)
    speed_scale = Parameter(1.0, "The share of full speed", (0.001, 1.0), real=0.1, live=True)
    max_velocity = _rate_limit("velocity")
    max_acceleration = _rate_limit("acceleration")
    max_jerk = _rate_limit("jerk")
    path = Parameter("line", "Between `pose_waypoints`", choices=("line", "screw"), live=True)
    tool_speed = Parameter(
        0.0, "Along `pose_waypoints`, in m/s; 0 for no cap", (0.0, 100.0), live=True
    )
    check_torque = Parameter(False, "Whether planned moves keep the joints' effort limits")
    payload = Parameter(
        0.0, "The mass that `check_torque` counts at the tool, in kg", (0.0, 1e6), live=True
    )
    payload_centre: Parameter[list[float]] = Parameter(
        [], "Its x, y and z in the tool's frame, in m", items=float, live=True
    )
    payload_inertia: Parameter[list[float]] = Parameter(
        [],
        "About that centre, in kg·m²: ixx, iyy, izz, or all six as in a URDF",
        items=float,
        live=True,
    )


class ExecutionParameters:
    """Execution"""

    start_tolerance = _tolerance(
        0.01, 0.06, "A move starts from the last command if the arm is this near it"
    )
    tracking_tolerance = _tolerance(
        0.15, 0.25, "An arm further than this from its command has fallen behind"
    )
    arrival_tolerance = _tolerance(0.01, 0.06, "An arm this near its goal has arrived")
    limit_tolerance = _tolerance(
        0.02, 0.06, "An arm this far outside a limit may still move inward"
    )
    stall_timeout = Parameter(5.0, "The longest halt in mid-move, in s", (0.1, 3600.0), live=True)
    arrival_timeout = Parameter(2.0, "The longest wait to arrive, in s", (0.1, 60.0), live=True)
    max_scene_lag = Parameter(
        0.5,
        "No motion while a message about the scene has waited longer to count, in s",
        (0.01, 3600.0),
        live=True,
    )
    allow_unchecked_links = Parameter(
        True, "Whether to move although collision meshes are missing", real=False, live=True
    )
    stamp_trajectories = Parameter(
        "auto",
        "Whether a blend or a stop carries the controller's time, so that it joins without a step",
        choices=("auto", "true", "false"),
    )
    open_loop = Parameter(False, "For a driver without feedback; needs `initial_positions`")


class ServoParameters:
    """The servo"""

    servo = Parameter(False, "Whether the arm follows twists, poses and joint velocities")
    servo_command_in_type = Parameter(
        "unitless",
        "Whether velocities on moveit_servo's topics run from -1 to 1, or are in m/s and rad/s",
        choices=("unitless", "speed_units"),
    )
    servo_timeout = Parameter(
        0.1, "The age at which a command expires, in s", (0.02, 2.0), live=True
    )
    servo_max_linear_speed = Parameter(1.0, "Of the tool, in m/s", (0.001, 10.0), real=0.25)
    servo_max_angular_speed = Parameter(4.0, "Of the tool, in rad/s", (0.001, 100.0), real=1.0)
    servo_joint_scale = Parameter(
        1.0, "The share of each joint's velocity and acceleration limits", (0.01, 1.0), real=0.25
    )


class CameraParameters:
    """Depth cameras"""

    point_cloud_topics = Parameter[list[str]](
        [], "The cameras' PointCloud2 topics; with `sim_camera`, by default its own", items=str
    )
    octomap_resolution = Parameter(0.02, "The side of a voxel, in m", (0.002, 0.5))
    octomap_frame = Parameter(
        "", "On a mobile base, the TF frame in which the map stands still, such as `odom`"
    )
    point_cloud_min_range = Parameter(0.1, "Nearer points are not mapped, in m", (0.0, 100.0))
    point_cloud_max_range = Parameter(3.0, "Farther points are not mapped, in m", (0.01, 100.0))
    point_cloud_region = Parameter[list[float]](
        [],
        "The box that is mapped, in the base's frame: the lowest x, y, z, then the highest; "
        "by default all that the robot can reach",
        items=float,
    )
    point_cloud_padding = Parameter(
        0.02, "Points this near the robot or a known object belong to it, in m", (0.0, 0.5)
    )
    point_cloud_timeout = Parameter(
        1.0, "No motion while a camera's last cloud is older, in s", (0.05, 3600.0), live=True
    )


class DriverParameters:
    """The driver"""

    rate = Parameter(100.0, "Of streamed commands and simulated states, in Hz", (20.0, 1000.0))
    initial_positions = Parameter[list[float]](
        [], "Where a simulated or open-loop arm starts", items=float
    )
    gripper_joint = Parameter("", "The joint behind `gripper_cmd`")
    command_joints = Parameter[list[str]](
        [], "The order of `commands`; by default the chain, then `gripper_joint`", items=str
    )


class GripperParameters:
    """The gripper"""

    gripper_action = Parameter("gripper_cmd", "The action through which programs move the gripper")
    gripper_effort = Parameter(
        0.0,
        "The effort of a `grip` that names none, in N or N·m; 0 for a fifth of the joint's limit",
        (0.0, 1e6),
        live=True,
    )


class TfParameters:
    """TF"""

    publish_tf = Parameter(True, "False leaves TF and the description to the robot's publisher")


class RvizParameters:
    """RViz"""

    rviz = Parameter(
        "false",
        "Whether to open RViz; `moveit` opens it with MoveIt's panel, and `markers` serves our "
        "handle and arrows with no window",
        choices=("false", "true", "markers", "moveit"),
    )
    robot_description_semantic = Parameter("", "SRDF text, for MoveIt's panel")
    srdf = Parameter("", "An SRDF or xacro file, for MoveIt's panel")
    moveit_config = Parameter("", "The package whose `kinematics.yaml` MoveIt's panel gets")
    live_drag = Parameter(
        False,
        "Whether dragging in RViz moves the arm; launch and `up` set it for a simulated one",
        live=True,
    )


class SimulationParameters:
    """The simulator"""

    controller = Parameter("", "Put before the controller's topics and action, as a driver does")
    output = Parameter("", "With a streamed one, `gripper_cmd` is left to `trajectory_node`")
    scene = Parameter("", "A YAML scene file, for its loose objects")
    speed_factor = Parameter(1.0, "The speed slider", (0.0, 1.0), live=True)
    lag = Parameter(0.0, "The servos' time constant, in s", (0.0, 1000.0), live=True)
    sag = Parameter(0.0, "How far loaded joints hang, in rad", (0.0, 1.0), live=True)
    path_tolerance = Parameter(
        0.0, "A larger error aborts, in rad; 0 for none", (0.0, 10.0), live=True
    )


class SimCameraParameters:
    """The simulated camera"""

    sim_camera = Parameter[list[float]](
        [],
        "Starts one at this pose: x, y, z, roll, pitch, yaw. It looks along its x axis",
        items=float,
    )
    sim_camera_link = Parameter("", "The link that it is fixed to; by default the base")
    sim_camera_scene = Parameter(
        "", "A scene file or a bundled scene's name, which only the camera sees", live=True
    )
    sim_camera_size = Parameter(
        [320.0, 240.0], "Its width and height, in pixels", (16.0, 4096.0), items=float
    )
    sim_camera_rate = Parameter(15.0, "Of its clouds, in Hz", (0.1, 60.0))


class Settings(
    RobotParameters,
    WorkcellParameters,
    TargetParameters,
    BranchParameters,
    DetourParameters,
    PlanningParameters,
    ExecutionParameters,
    ServoParameters,
    CameraParameters,
    DriverParameters,
    GripperParameters,
    TfParameters,
    RvizParameters,
    SimulationParameters,
    SimCameraParameters,
):
    """One node's values, as typed attributes. One that the node does not declare is an error."""

    def __init__(self, **values: object) -> None:
        vars(self).update(values)

    def replace(self, **changes: object) -> "Settings":
        """A copy with some other values."""
        return Settings(**{**vars(self), **changes})

    def as_dataclass(self, kind: type[_Options]) -> _Options:
        """One of the core's option classes, filled from the parameters of the same names."""
        return kind(**{field.name: getattr(self, field.name) for field in fields(kind)})


def declared_in(*groups: type) -> tuple[Parameter[Any], ...]:
    """The parameters of these groups, in order."""
    return tuple(p for group in groups for p in vars(group).values() if isinstance(p, Parameter))


_IK = (RobotParameters, WorkcellParameters, TargetParameters)
NODES = {
    "ik_node": declared_in(*_IK, BranchParameters, DetourParameters),
    "trajectory_node": declared_in(
        *_IK,
        BranchParameters,
        DetourParameters,
        PlanningParameters,
        ExecutionParameters,
        ServoParameters,
        CameraParameters,
        DriverParameters,
        GripperParameters,
    ),
    "moveit_bridge": declared_in(*_IK, BranchParameters),
    "tf_broadcaster": declared_in(RobotParameters, TfParameters),
    "sim_arm": declared_in(RobotParameters, DriverParameters, SimulationParameters),
    "sim_camera": declared_in(RobotParameters, SimCameraParameters),
    "target_marker": declared_in(
        RobotParameters, TargetParameters, BranchParameters, RvizParameters
    ),
}


class BuiltInParameters:
    """rclpy declares these itself."""

    use_sim_time = Parameter(False, "Take the time from /clock")
    start_type_description_service = Parameter(True, "")


USE_SIM_TIME, _ = BUILT_IN = declared_in(BuiltInParameters)


def check_spelling(name: str) -> None:
    """Raises `InputError` for a near miss. Other unknown names may be meant for others' nodes."""
    known = {parameter.name for parameters in NODES.values() for parameter in parameters}
    if name not in known and (meant := get_close_matches(name, known, n=1, cutoff=0.85)):
        raise InputError(f"unknown parameter {name!r}; did you mean {meant[0]!r}?")
