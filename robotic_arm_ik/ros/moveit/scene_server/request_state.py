"""The robot's state as one request gives it, which leaves the live scene as it is."""

from dataclasses import replace
from itertools import zip_longest

import numpy as np
from moveit_msgs.msg import (
    RobotState,
)

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.geometry.shapes import placement
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext, with_joints
from robotic_arm_ik.ros.moveit.error_codes import refused_as
from robotic_arm_ik.ros.moveit.scene.collision_objects import (
    read_transform,
)
from robotic_arm_ik.ros.moveit.scene.planning_frame import UNMOVED, keep_objects_in_place
from robotic_arm_ik.ros.moveit.scene.state import SceneState
from robotic_arm_ik.ros.moveit.scene_server.edits import SceneEdit


def read_scene_state(
    bridge: BridgeContext, message: RobotState, present: SceneState | None = None
) -> SceneState:
    """A request's state: what it leaves out is as it is now, and what the arm holds stays held."""
    state, virtual = (
        with_joints(present or bridge.current_state(), message),
        message.multi_dof_joint_state,
    )
    for name, transform in zip_longest(virtual.joint_names, virtual.transforms):
        if name is None or transform is None:
            raise RefusalError(Status.INVALID_STATE, "each multi-DOF joint needs one transform")
        with refused_as(Status.INVALID_STATE):
            pose = placement(read_transform(transform))
        if name and name == bridge.world.joint:
            state = _with_root_at(state, pose)
        elif abs(pose - np.eye(4)).max() > UNMOVED:
            words = f"{name!r:.60} is moved, but is not the SRDF's floating or planar virtual joint"
            raise RefusalError(Status.INVALID_STATE, words)
    if message.attached_collision_objects:
        state = replace(state, scene=state.scene.copy())
        SceneEdit(bridge, state).attached_objects(message)
    return state


def _with_root_at(state: SceneState, pose: Array) -> SceneState:
    if abs(pose - state.root_pose).max() <= UNMOVED:
        return state
    scene = state.scene.copy()
    keep_objects_in_place(scene, state.root_pose, pose)
    return replace(state, scene=scene, root_pose=pose)
