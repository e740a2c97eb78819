"""In place of move_group: offers its services and actions, if no other node does."""

from moveit_msgs.srv import (
    GetCartesianPath,
    GetMotionPlan,
    GetMotionSequence,
    GetPlannerParams,
    GetPositionFK,
    GetPositionIK,
    GetStateValidity,
    QueryPlannerInterfaces,
    SetPlannerParams,
)

from robotic_arm_ik.ros.camera.clear_service import serve_clear_octomap
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.controllers.dispatcher import Dispatcher
from robotic_arm_ik.ros.moveit.execution import ExecutionActions
from robotic_arm_ik.ros.moveit.kinematics import KinematicsServices
from robotic_arm_ik.ros.moveit.move_group_node import MoveGroupNode
from robotic_arm_ik.ros.moveit.planning import PlanningServices
from robotic_arm_ik.ros.moveit.scene_server.monitor import SceneMonitor
from robotic_arm_ik.ros.moveit.scene_server.server import SceneEditor, SceneServer
from robotic_arm_ik.ros.moveit.sequences import SequenceServices
from robotic_arm_ik.ros.runtime.callback_thread import CallbackThread
from robotic_arm_ik.ros.runtime.node import ArmNode

_ACTIONS = ("move_action", "execute_trajectory")
_NOT_KNOWN = "_NODE_NAME_UNKNOWN_"  # while a node is being discovered


def serve_in_place(bridge: BridgeContext, editor: SceneEditor) -> list[CallbackThread]:
    """Creates move_group's services and actions, and gives their threads, not yet started."""
    node, kinematics, plans = bridge.node, KinematicsServices(bridge), PlanningServices(bridge)
    threads = [CallbackThread(node, name) for name in ("kinematics", "plans", "scene")]
    quick, slow, edits = threads
    sequences = SequenceServices(bridge, plans)
    for kind, answer, thread in (
        (GetPositionIK, kinematics.compute_ik, quick),
        (GetPositionFK, kinematics.compute_fk, quick),
        (GetStateValidity, kinematics.check_state_validity, quick),
        (QueryPlannerInterfaces, plans.settings.query_planner_interface, quick),
        (GetPlannerParams, plans.settings.get_planner_params, quick),
        (SetPlannerParams, plans.settings.set_planner_params, quick),
        (GetMotionPlan, plans.plan_kinematic_path, slow),
        (GetMotionSequence, sequences.plan_sequence_path, slow),
        (GetCartesianPath, plans.compute_cartesian_path, slow),
    ):
        node.create_service(kind, answer.__name__, answer, callback_group=thread)
    SceneServer(bridge, editor, edits)
    SceneMonitor(bridge, editor)
    actions = ExecutionActions(bridge, plans, sequences, editor, Dispatcher(bridge))
    described = MoveGroupNode(bridge)
    bridge.on_load.append(described.load)
    bridge.on_wind_down += [actions.wind_down, described.close]
    if not bridge.cell.node.settings.point_cloud_topics:  # or the cameras serve it already
        serve_clear_octomap(bridge.cell)
    return threads


def find_move_group(node: ArmNode) -> str:
    """Describe a move_group in our namespace, under whatever name it runs; else give "".

    It is known by its actions, since moveit_py and moveit_servo offer some of its services too.
    A node of our own name does not count: a killed process lingers in discovery for some seconds.
    """
    for action in map(node.resolve_topic_name, _ACTIONS):
        for server in node.get_publishers_info_by_topic(f"{action}/_action/status"):
            name, namespace = server.node_name, server.node_namespace
            if (name, namespace) != (node.get_name(), node.get_namespace()) and name != _NOT_KNOWN:
                return f"{namespace.rstrip('/')}/{name} offers {action}, as move_group does"
    return ""
