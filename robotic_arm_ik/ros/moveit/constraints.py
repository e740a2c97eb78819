"""Reads MoveIt's constraint messages into the classes of `planning.constraints`."""

import math
from typing import Any

from moveit_msgs.msg import Constraints

from robotic_arm_ik import lie
from robotic_arm_ik.base.checks import as_array, as_choice, as_number
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.geometry.shapes import Box, Cylinder, Sphere, placement
from robotic_arm_ik.planning.constraints.constraint import Constraint
from robotic_arm_ik.planning.constraints.joint import JointConstraint
from robotic_arm_ik.planning.constraints.orientation import OrientationConstraint
from robotic_arm_ik.planning.constraints.position import PositionConstraint, Region
from robotic_arm_ik.ros.conversions.messages import xyz, xyzw
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.error_codes import refused_as
from robotic_arm_ik.ros.moveit.scene.collision_objects import from_primitive, with_poses
from robotic_arm_ik.ros.moveit.scene.state import SceneState

MAX_CONSTRAINTS = 200  # in one set, and as many regions in one constraint

_LARGEST = 1e6


def read_constraints(
    message: Constraints, bridge: BridgeContext, state: SceneState
) -> list[Constraint]:
    """Reads joint, position and orientation constraints, with their frames fixed at `state`."""
    joints, places = message.joint_constraints, message.position_constraints
    turns = message.orientation_constraints
    count = len(joints) + len(places) + len(turns) + len(message.visibility_constraints)
    if not count:
        return []
    with refused_as(Status.INVALID_GOAL):
        if message.visibility_constraints:
            raise InputError("visibility constraints are not supported")
        if count > MAX_CONSTRAINTS:
            raise InputError(f"there are {count} constraints; the limit is {MAX_CONSTRAINTS}")
        return [
            *(_on_joint(part, state) for part in joints),
            *(_on_position(part, bridge, state) for part in places),
            *(_on_orientation(part, bridge, state) for part in turns),
        ]


def _on_joint(message: Any, state: SceneState) -> JointConstraint:
    joints = {name: joint for name, joint in state.robot.joints.items() if joint.moves}
    name = as_choice(message.joint_name, "joint", joints)
    position = as_number(message.position, f"the position of {name}", -_LARGEST, _LARGEST)
    below, above = map(_tolerance, (message.tolerance_below, message.tolerance_above))
    return JointConstraint(joints[name], position, below, above)


def _on_position(message: Any, bridge: BridgeContext, state: SceneState) -> PositionConstraint:
    tip, volume = bridge.tip(message.link_name, state), message.constraint_region
    frame = bridge.frame(message.header.frame_id, state)
    if volume.meshes or not 0 < len(volume.primitives) <= MAX_CONSTRAINTS:
        raise InputError(f"a constraint region needs 1 to {MAX_CONSTRAINTS} primitives, no mesh")
    regions: list[Region] = []
    for primitive, pose in with_poses(volume.primitives, volume.primitive_poses):
        shape = from_primitive(primitive)
        if not isinstance(shape, Box | Cylinder | Sphere):
            raise InputError("a cone is not supported as a constraint region")
        regions.append((shape, frame @ placement(pose)))
    offset = placement(lie.pose(xyz(message.target_point_offset)))
    return PositionConstraint(tip, offset[:3, 3], regions)


def _on_orientation(
    message: Any, bridge: BridgeContext, state: SceneState
) -> OrientationConstraint:
    tip = bridge.tip(message.link_name, state)
    turn = lie.pose(quaternion=xyzw(message.orientation))
    limits = [_tolerance(getattr(message, f"absolute_{axis}_axis_tolerance")) for axis in "xyz"]
    if message.parameterization not in (message.XYZ_EULER_ANGLES, message.ROTATION_VECTOR):
        raise InputError(f"there is no parameterization {message.parameterization}")
    axes = turn[:3, :3] if message.parameterization == message.ROTATION_VECTOR else None
    pose = bridge.frame(message.header.frame_id, state) @ turn
    return OrientationConstraint(tip, pose, as_array(limits, "tolerances"), axes)


def _tolerance(value: float) -> float:
    """Clients write infinity, or the largest float, for none."""
    return as_number(value if math.isnan(value) else min(value, _LARGEST), "a tolerance", 0.0)
