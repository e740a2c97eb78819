"""Every parameter of every node, declared once. docs/parameters.md is made from these."""

import math
from difflib import get_close_matches

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.resources import profile_names
from robotic_arm_ik.ros.runtime.parameter import STREAMED_OUTPUTS, TRAJECTORY_OUTPUTS, Parameter

_ANGLE = (1e-6, 1.0)
_RATE = (1e-6, 1e6)

ROBOT = (
    Parameter("robot_description", "", "URDF text; it comes before `urdf` and the topic"),
    Parameter("urdf", "", "A URDF or xacro file, or a bundled arm's name"),
    Parameter("xacro_args", "", "Arguments for xacro, as `name:=value name:=value`"),
    Parameter("base_link", "", "Where the chain starts; by default the root link"),
    Parameter("tip_link", "", "Where the chain ends; by default `tool0` or the only leaf"),
    Parameter("tool", [], "The tool in the tip's frame: x, y, z, roll, pitch, yaw", items=float),
    Parameter("joint_limits", "", "A MoveIt `joint_limits.yaml`"),
    Parameter("frame_prefix", "", "Put before each link's name to give its TF frame"),
)

CELL = (
    Parameter("controller", "", "The real arm's controller"),
    Parameter(
        "output",
        "",
        "How commands leave; by default `action` with a controller, else to the simulated arm",
        choices=("", *TRAJECTORY_OUTPUTS, *STREAMED_OUTPUTS),
    ),
    Parameter(
        "moveit",
        "false",
        "Whether to serve MoveIt's interfaces in place of move_group, or to work `beside` it",
        choices=("false", "true", "beside"),
    ),
    Parameter("robot_description_semantic", "", "SRDF text; it comes before `srdf` and the topic"),
    Parameter(
        "srdf", "", "An SRDF or xacro file, for its planning groups and disabled collision pairs"
    ),
    Parameter("scene", "", "A YAML scene file, or a bundled scene's name"),
    Parameter("floor_height", [], "The height of a floor in `floor_frame`, in m", items=float),
    Parameter("floor_frame", "", "The link in whose frame the floor is level; by default the base"),
    Parameter("padding", 0.0, "The gap kept around the robot's links, in m", (0.0, 1.0)),
    Parameter("check_collisions", True, "Whether moves are checked for collisions"),
)

TARGETS = (
    Parameter(
        "method",
        "auto",
        "The IK method",
        choices=("auto", "analytic", "jacobian", "fabrik", "ccd"),
        live=True,
    ),
    Parameter(
        "goal",
        "",
        "What of a pose is met; by default `pose`, or `position_first` below 6 joints",
        choices=("", "pose", "position", "axis", "position_first"),
        live=True,
    ),
    Parameter("position_tolerance", 1e-6, "Of IK, in m", (1e-10, 0.1), live=True),
    Parameter("rotation_tolerance", 1e-6, "Of IK, in rad", (1e-10, 1.0), live=True),
    Parameter(
        "max_orientation_error",
        math.radians(15),
        "A `position_first` answer further than this from the target is refused, in rad",
        (0.0, 3.1416),
        live=True,
    ),
    Parameter("max_target_age", 2.0, "Older stamps are refused, in s", (0.01, 1e10), live=True),
    Parameter(
        "max_joint_state_age", 0.5, "No motion on an older state, in s", (0.01, 60.0), live=True
    ),
    Parameter(
        "max_transform_age", 0.5, "How long a frame's last TF holds, in s", (0.0, 60.0), live=True
    ),
)

BRANCHES = (
    Parameter(
        "allow_branch_change",
        True,
        "Whether a target may flip the shoulder, elbow or wrist, or swing a joint far for a "
        "small change",
        real=False,
        live=True,
    ),
)

PLANNING = (
    Parameter(
        "profile",
        "minimum_snap",
        "How moves are timed",
        choices=profile_names(),
        live=True,
    ),
    Parameter("speed_scale", 1.0, "The share of full speed", (0.001, 1.0), real=0.1, live=True),
    *(
        Parameter(
            f"max_{rate}",
            [],
            f"The {rate} limit, one for all joints or one each; never above a stated one",
            _RATE,
            items=float,
            live=True,
        )
        for rate in ("velocity", "acceleration", "jerk")
    ),
    Parameter("path", "line", "Between `pose_waypoints`", choices=("line", "screw"), live=True),
    Parameter(
        "tool_speed", 0.0, "Along `pose_waypoints`, in m/s; 0 for no cap", (0.0, 100.0), live=True
    ),
)

RULES = (
    *(
        Parameter(f"{name}_tolerance", default, text, _ANGLE, streamed=streamed, live=True)
        for name, default, streamed, text in (
            ("start", 0.01, 0.06, "A move starts from the last command if the arm is this near it"),
            ("tracking", 0.15, 0.25, "An arm further than this from its command has fallen behind"),
            ("arrival", 0.01, 0.06, "An arm this near its goal has arrived"),
            ("limit", 0.02, 0.06, "An arm this far outside a limit may still move inward"),
        )
    ),
    Parameter("stall_timeout", 5.0, "The longest halt in mid-move, in s", (0.1, 3600.0), live=True),
    Parameter("arrival_timeout", 2.0, "The longest wait to arrive, in s", (0.1, 60.0), live=True),
    Parameter(
        "max_scene_lag",
        0.5,
        "No motion while a message about the scene has waited longer to count, in s",
        (0.01, 3600.0),
        live=True,
    ),
    Parameter(
        "allow_unchecked_links",
        True,
        "Whether to move although collision meshes are missing",
        real=False,
        live=True,
    ),
    Parameter(
        "stamp_trajectories",
        "auto",
        "Whether a blend or a stop carries the controller's time, so that it joins without a step",
        choices=("auto", "true", "false"),
    ),
    Parameter("open_loop", False, "For a driver without feedback; needs `initial_positions`"),
)

DRIVER = (
    Parameter("rate", 100.0, "Of streamed commands and simulated states, in Hz", (20.0, 1000.0)),
    Parameter("initial_positions", [], "Where a simulated or open-loop arm starts", items=float),
    Parameter("gripper_joint", "", "The joint behind `gripper_cmd`"),
    Parameter(
        "command_joints",
        [],
        "The order of `commands`; by default the chain, then `gripper_joint`",
        items=str,
    ),
)

GRIPPER = (
    Parameter(
        "gripper_effort",
        0.0,
        "The effort of a `grip` that names none, in N or N·m; 0 for a fifth of the joint's limit",
        (0.0, 1e6),
        live=True,
    ),
)

BROADCAST = (
    Parameter("publish_tf", True, "False leaves TF and the description to the robot's publisher"),
)

RVIZ = (
    Parameter(
        "rviz",
        "false",
        "Whether to open RViz; `markers` serves its handle and arrows, and opens no window",
        choices=("false", "true", "markers"),
    ),
    Parameter(
        "live_drag",
        False,
        "Whether dragging in RViz moves the arm; launch and `up` set it for a simulated one",
        live=True,
    ),
)

SIMULATION = (
    Parameter("controller", "", "Put before the controller's topics and action, as a driver does"),
    Parameter("output", "", "With a streamed one, `gripper_cmd` is left to `trajectory_node`"),
    Parameter("scene", "", "A YAML scene file, for its loose objects"),
    Parameter("speed_factor", 1.0, "The speed slider", (0.0, 1.0), live=True),
    Parameter("lag", 0.0, "The servos' time constant, in s", (0.0, 1000.0), live=True),
    Parameter("sag", 0.0, "How far loaded joints hang, in rad", (0.0, 1.0), live=True),
    Parameter(
        "path_tolerance", 0.0, "A larger error aborts, in rad; 0 for none", (0.0, 10.0), live=True
    ),
)

NODES = {
    "ik_node": (*ROBOT, *CELL, *TARGETS, *BRANCHES),
    "trajectory_node": (*ROBOT, *CELL, *TARGETS, *PLANNING, *RULES, *DRIVER, *GRIPPER),
    "moveit_bridge": (*ROBOT, *CELL, *TARGETS, *BRANCHES),
    "tf_broadcaster": (*ROBOT, *BROADCAST),
    "sim_arm": (*ROBOT, *DRIVER, *SIMULATION),
    "target_marker": (*ROBOT, *TARGETS, *BRANCHES, *RVIZ),
}

# rclpy declares these itself.
USE_SIM_TIME = Parameter("use_sim_time", False, "Take the time from /clock")
BUILT_IN = (USE_SIM_TIME, Parameter("start_type_description_service", True, ""))


def check_spelling(name: str) -> None:
    """Raises `InputError` for a near miss. Other unknown names may be meant for others' nodes."""
    known = {parameter.name for parameters in NODES.values() for parameter in parameters}
    if name not in known and (meant := get_close_matches(name, known, n=1, cutoff=0.85)):
        raise InputError(f"unknown parameter {name!r}; did you mean {meant[0]!r}?")
