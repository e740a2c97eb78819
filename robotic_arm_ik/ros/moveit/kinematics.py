"""The services compute_ik, compute_fk and check_state_validity."""

import math
import time
from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped
from moveit_msgs.msg import ConstraintEvalResult, ContactInformation

from robotic_arm_ik import lie
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.exact.contact import Contact
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.ros.conversions.messages import fill_xyz, from_pose, seconds, to_pose
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.constraints import read_constraints
from robotic_arm_ik.ros.moveit.error_codes import SOLVING, attempt, fill_code
from robotic_arm_ik.ros.moveit.scene.state import SceneState
from robotic_arm_ik.ros.moveit.scene_server.request_state import read_scene_state

MAX_LINKS = 1000  # in one FK request

_MAX_WEIGHT = 1e9
_NOTED_ORIENTATION_ERROR = 1e-3  # rad


class KinematicsServices:
    def __init__(self, bridge: BridgeContext) -> None:
        self._bridge = bridge

    def compute_ik(self, request: Any, response: Any) -> Any:
        outcome = attempt(self._bridge.node, lambda: self._solve(request.ik_request, response))
        fill_code(response.error_code, outcome, SOLVING)
        return response

    def compute_fk(self, request: Any, response: Any) -> Any:
        outcome = attempt(self._bridge.node, lambda: self._compute_poses(request, response))
        fill_code(response.error_code, outcome)
        return response

    def check_state_validity(self, request: Any, response: Any) -> Any:
        """The answer has no error code, so a state that cannot be checked is not valid."""
        node = self._bridge.node
        outcome = attempt(node, lambda: self._check_state(request, response))
        if not outcome.success:
            node.get_logger().error(f"check_state_validity {outcome}", throttle_duration_sec=0.5)
        return response

    def _solve(self, request: Any, response: Any) -> str:
        bridge, timeout = self._bridge, seconds(request.timeout)
        deadline = time.monotonic() + timeout if timeout > 0 else math.inf
        group = bridge.groups[request.group_name]
        start = read_scene_state(bridge, request.robot_state)
        link, target = request.ik_link_name, request.pose_stamped
        if request.pose_stamped_vector:
            if len(request.pose_stamped_vector) > 1:
                raise InputError("IK for several links at once is not supported")
            link, target = next(iter(request.ik_link_names), ""), request.pose_stamped_vector[0]
        tip = bridge.tip(link, start) if link else group.tip
        pose = bridge.frame(target.header.frame_id, start) @ from_pose(target.pose)
        constraints = read_constraints(request.constraints, bridge, start)
        validator = bridge.validator(group, start, constraints, request.avoid_collisions, deadline)
        seed = start.values(group.joint_names)
        result = group.pose_goal(start, tip, pose).nearest_valid(validator, seed)
        bridge.write_state(response.solution, start.with_values(group.joint_names, result.q), False)
        return result.message if result.rotation_error > _NOTED_ORIENTATION_ERROR else ""

    def _compute_poses(self, request: Any, response: Any) -> None:
        bridge, names = self._bridge, request.fk_link_names
        if not 0 < len(names) <= MAX_LINKS:
            message = f"name 1 to {MAX_LINKS} links, not {len(names)}"
            raise RefusalError(Status.INVALID_LINK, message)
        state = read_scene_state(bridge, request.robot_state)
        tips = [bridge.tip(name, state) for name in names]
        above = {joint.driver for tip in tips for joint in state.robot.joints_to(tip.link)}
        needed = [name for name in bridge.cell.arm.joint_names if name in above]
        bridge.require_known(request.robot_state, needed)
        root_in_frame = lie.inverse(bridge.frame(request.header.frame_id, state))
        stamp = bridge.node.get_clock().now().to_msg()
        for tip in tips:
            placed = PoseStamped(pose=to_pose(root_in_frame @ tip.pose(state)))
            placed.header.frame_id = request.header.frame_id or bridge.planning_frame
            placed.header.stamp = stamp
            response.pose_stamped.append(placed)
        response.fk_link_names = names

    def _check_state(self, request: Any, response: Any) -> None:
        bridge, name = self._bridge, request.group_name
        arm = bridge.groups[name].arm if name and bridge.groups.chain(name) else bridge.cell.arm
        state = read_scene_state(bridge, request.robot_state)
        bridge.require_known(request.robot_state, arm.joint_names)
        constraints = read_constraints(request.constraints, bridge, state)
        scene = bridge.checked_scene(state, arm)
        contacts = scene.contacts(state.values(arm.joint_names)) if scene else []
        response.contacts = [self._contact(contact, state, arm.base) for contact in contacts]
        given = request.constraints
        parts = [*given.joint_constraints, *given.position_constraints]
        for constraint, part in zip(constraints, [*parts, *given.orientation_constraints]):
            holds, distance = constraint.evaluate(state, (), np.zeros((1, 0)))
            weighted = distance.item() * (min(part.weight, _MAX_WEIGHT) if part.weight > 0 else 1.0)
            result = ConstraintEvalResult(result=holds.item(), distance=weighted)
            response.constraint_result.append(result)
        response.valid = not contacts and all(part.result for part in response.constraint_result)

    def _contact(self, contact: Contact, state: SceneState, base: str) -> ContactInformation:
        def kind(body: str) -> int:
            item = state.scene.objects.get(body)
            if item is None:
                return ContactInformation.ROBOT_LINK
            return (
                ContactInformation.ROBOT_ATTACHED if item.held else ContactInformation.WORLD_OBJECT
            )

        message = ContactInformation(
            depth=contact.depth,
            contact_body_1=contact.first,
            body_type_1=kind(contact.first),
            contact_body_2=contact.second,
            body_type_2=kind(contact.second),
        )
        message.header.frame_id = self._bridge.planning_frame
        base_pose = (state.root_pose @ state.link_pose(base))[:3]
        fill_xyz(message.position, (base_pose @ np.append(contact.point, 1.0)).tolist())
        fill_xyz(message.normal, (base_pose[:, :3] @ contact.normal).tolist())
        return message
