"""In place of move_group: offers its services and actions, if no other node does."""

from contextlib import suppress

from moveit_msgs.srv import (
    GetCartesianPath,
    GetMotionPlan,
    GetPositionFK,
    GetPositionIK,
    GetStateValidity,
)
from rclpy.node import NodeNameNonExistentError

from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.execution import ExecutionActions
from robotic_arm_ik.ros.moveit.kinematics import KinematicsServices
from robotic_arm_ik.ros.moveit.planning import PlanningServices
from robotic_arm_ik.ros.moveit.scene_server import SceneEditor, SceneServer
from robotic_arm_ik.ros.runtime.callback_thread import CallbackThread
from robotic_arm_ik.ros.runtime.node import ArmNode

_SERVICES = (
    "compute_ik",
    "compute_fk",
    "compute_cartesian_path",
    "check_state_validity",
    "plan_kinematic_path",
    "apply_planning_scene",
    "get_planning_scene",
)
_ACTIONS = ("move_action", "execute_trajectory")


def serve_in_place(bridge: BridgeContext, editor: SceneEditor) -> list[CallbackThread]:
    """Creates move_group's services and actions, and gives their threads, not yet started."""
    node, kinematics, plans = bridge.node, KinematicsServices(bridge), PlanningServices(bridge)
    threads = [CallbackThread(node, name) for name in ("kinematics", "plans", "scene")]
    quick, slow, edits = threads
    for kind, answer, thread in (
        (GetPositionIK, kinematics.compute_ik, quick),
        (GetPositionFK, kinematics.compute_fk, quick),
        (GetStateValidity, kinematics.check_state_validity, quick),
        (GetMotionPlan, plans.plan_kinematic_path, slow),
        (GetCartesianPath, plans.compute_cartesian_path, slow),
    ):
        node.create_service(kind, answer.__name__, answer, callback_group=thread)
    SceneServer(bridge, editor, edits)
    ExecutionActions(bridge, plans)
    return threads


def find_move_group(node: ArmNode) -> str:
    """Describe another node that is, or acts as, move_group in our namespace; else give "".

    One of our own name does not count: a killed process lingers in discovery for some seconds.
    """
    names = {node.resolve_service_name(name) for name in _SERVICES}
    names |= {f"{node.resolve_topic_name(name)}/_action/send_goal" for name in _ACTIONS}
    own = node.get_name(), node.get_namespace()
    for other in set(node.get_node_names_and_namespaces()) - {own}:
        full_name = f"{other[1].rstrip('/')}/{other[0]}"
        if other == ("move_group", own[1]):
            return f"{full_name} is running"
        with suppress(NodeNameNonExistentError, RuntimeError):  # it has just gone
            offered = {name for name, _ in node.get_service_names_and_types_by_node(*other)}
            if taken := sorted(offered & names):
                return f"{full_name} offers {taken[0]}, as move_group does"
    return ""
