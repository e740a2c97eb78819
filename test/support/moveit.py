"""MoveIt's messages for tests and benchmarks, and a small node that offers move_group's names."""

import copy
import threading
import time
from array import array
from contextlib import contextmanager

import numpy as np
from action_msgs.msg import GoalStatus
from control_msgs.action import FollowJointTrajectory
from moveit_msgs import msg, srv
from moveit_msgs.action import ExecuteTrajectory
from moveit_msgs.srv import ApplyPlanningScene, GetPlanningScene, GetPositionIK
from rclpy.action import ActionClient, ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from sensor_msgs.msg import JointState
from shape_msgs.msg import Mesh, MeshTriangle, Plane, SolidPrimitive
from std_msgs.msg import Header, String
from trajectory_msgs.msg import JointTrajectoryPoint

from robotic_arm_ik import lie
from robotic_arm_ik.ros.conversions.messages import from_trajectory, to_duration, to_pose
from robotic_arm_ik.trajectory.points import interpolate
from support.graph import Probe
from support.octomaps import new_tree, tree_data

Code = msg.MoveItErrorCodes

_ODD = {
    float: [np.nan, np.inf, -np.inf, 1e308, -1e308, 1e-300, 1e-9, 0.0, -1.0, 0.3, 1e5],
    int: [0, 1, 2, 3, 4, 100],
    str: ["", "/", "moon", "tool0", "base_link", "joint_1", "crate", "floor", "line", "ü" * 500],
    bytes: [b"\0", b"\1", b"\2", b"\3", b"\xff"],
}


def state(arm, q):
    joints = JointState(name=arm.joint_names, position=[float(value) for value in q])
    return msg.RobotState(joint_state=joints)


def ik_request(pose, group="arm", frame="", **fields):
    request = msg.PositionIKRequest(group_name=group, **fields)
    request.pose_stamped.pose, request.pose_stamped.header.frame_id = to_pose(pose), frame
    return GetPositionIK.Request(ik_request=request)


def box(name, pose, size=0.06, frame="base_link", **fields):
    shape = SolidPrimitive(type=SolidPrimitive.BOX, dimensions=[size] * 3)
    return msg.CollisionObject(
        header=Header(frame_id=frame), id=name, pose=to_pose(pose), primitives=[shape], **fields
    )


def scene_diff(*objects, held=(), **fields):
    scene = msg.PlanningScene(**{"is_diff": True, **fields})
    scene.world.collision_objects = list(objects)
    scene.robot_state = msg.RobotState(attached_collision_objects=list(held), is_diff=True)
    return scene


def octomap_diff(points, resolution, binary, origin=None, frame="base_link"):
    """A diff with a tree that OctoMap has written."""
    scene = scene_diff()
    placed, tree = scene.world.octomap, scene.world.octomap.octomap
    placed.header.frame_id, placed.origin = frame, to_pose(np.eye(4) if origin is None else origin)
    tree.binary, tree.id, tree.resolution = binary, "OcTree", resolution
    tree.data.frombytes(tree_data(new_tree(resolution, points), binary))
    return scene


def apply_scene(probe, scene):
    request = ApplyPlanningScene.Request(scene=scene)
    return probe.call(ApplyPlanningScene, "apply_planning_scene", request).success


def get_scene(probe, components=0):
    request = GetPlanningScene.Request()
    request.components.components = components
    return probe.call(GetPlanningScene, "get_planning_scene", request).scene


def at_joints(names, q, tolerance=1e-3):
    return msg.Constraints(
        joint_constraints=[
            msg.JointConstraint(
                joint_name=name,
                position=float(value),
                tolerance_above=tolerance,
                tolerance_below=tolerance,
            )
            for name, value in zip(names, q)
        ]
    )


def at_pose(pose, link="tool0", radius=1e-3, turn=(1e-3, 1e-3, 1e-3)):
    """`radius` or `turn` may be None, for no such constraint."""
    goal, centre = msg.Constraints(), to_pose(pose)
    if radius is not None:
        ball = SolidPrimitive(type=SolidPrimitive.SPHERE, dimensions=[radius])
        region = msg.BoundingVolume(primitives=[ball], primitive_poses=[centre])
        goal.position_constraints = [
            msg.PositionConstraint(link_name=link, constraint_region=region)
        ]
    if turn is not None:
        tolerances = {f"absolute_{a}_axis_tolerance": value for a, value in zip("xyz", turn)}
        goal.orientation_constraints = [
            msg.OrientationConstraint(link_name=link, orientation=centre.orientation, **tolerances)
        ]
    return goal


def path(names, rows, times=None, velocities=None):
    message = msg.RobotTrajectory()
    message.joint_trajectory.joint_names = list(names)
    for index, row in enumerate(np.array(rows, dtype=float).tolist()):
        point = JointTrajectoryPoint(positions=row)
        point.time_from_start = to_duration(0.0 if times is None else times[index])
        point.velocities = [] if velocities is None else [float(v) for v in velocities[index]]
        message.joint_trajectory.points.append(point)
    return message


def curve(arm, message):
    """What a controller makes of a RobotTrajectory."""
    return interpolate(from_trajectory(message.joint_trajectory).points(arm.joint_names))


def peak(move, derivative):
    return np.abs(move(np.linspace(0, move.duration, 2000), derivative)).max()


def spoilt(message, random):
    """A copy with one to three fields, at any depth, made odd."""
    message = copy.deepcopy(message)
    places = list(_places(message))
    for index in random.choice(len(places), random.integers(1, 4)):
        owner, name = places[index]
        value = getattr(owner, name)
        if isinstance(value, bool):
            setattr(owner, name, not value)
        elif type(value) in _ODD:
            setattr(owner, name, _ODD[type(value)][random.integers(len(_ODD[type(value)]))])
        elif getattr(value, "typecode", "") == "d" and random.random() < 0.7:
            value[random.integers(len(value) or 1) :] = array("d", [random.choice(_ODD[float])])
        elif isinstance(value, np.ndarray):
            value[0] = random.choice(_ODD[float if value.dtype == float else int])
        else:
            may_grow = name != "dimensions" and random.random() < 0.5  # that field is bounded
            setattr(owner, name, list(value) * 2 if may_grow else list(value)[1:])
    return message


def _places(message):
    for name in message.get_fields_and_field_types():
        value = getattr(message, name)
        for part in value if isinstance(value, list) else [value]:
            if hasattr(part, "get_fields_and_field_types") and name != "workspace_parameters":
                yield from _places(part)
        is_empty = isinstance(value, list | array) and not value
        if not (is_empty or hasattr(value, "get_fields_and_field_types")):
            yield message, name


class Action:
    def __init__(self, probe, kind, name):
        self._probe, self._kind = probe, kind
        self._client = ActionClient(probe.node, kind, name)
        probe.wait(self._client.server_is_ready)

    def send(self, **fields):
        answer = self._client.send_goal_async(self._kind.Goal(**fields))
        self._probe.wait(answer.done)
        return answer.result()

    def result(self, handle):
        answer = handle.get_result_async()
        self._probe.wait(answer.done)
        return answer.result().result

    def run(self, **fields):
        return self.result(self.send(**fields))


@contextmanager
def spinning(namespace, name, build):
    """Gives `build(node)`, for a node in a context of its own that a thread then spins.

    Building comes first: rclpy hands an action client to the executor before it is whole.
    """
    with Probe(namespace) as probe:
        node = Node(name, context=probe.context, namespace=namespace)
        built = build(node)
        probe.executor.remove_node(probe.node)
        probe.executor.add_node(node)
        done = threading.Event()

        def spin():
            while not done.is_set():
                probe.executor.spin_once(timeout_sec=0.05)

        thread = threading.Thread(target=spin)
        thread.start()
        try:
            yield built
        finally:
            done.set()
            thread.join()
            node.destroy_node()


def usual_requests(arm, group="arm"):
    """Good requests of every kind that use most fields, as (service type, name, request)."""
    q, link, names = arm.home + 0.1, arm.tip, arm.joint_names
    pose, start = arm.fk(q), state(arm, arm.home)
    goal = at_pose(pose, link)
    goal.joint_constraints = at_joints(names[:1], q, 1.0).joint_constraints
    loose = at_pose(pose, link, 5.0, (4.0, 4.0, 4.0))
    crate = box(
        "crate", lie.pose((3, 0, 0)), frame=arm.base, planes=[Plane(coef=[0.0, 0.0, 1.0, 5.0])]
    )
    corners = [to_pose(lie.pose(row)).position for row in np.eye(3)]
    crate.meshes = [Mesh(vertices=corners, triangles=[MeshTriangle(vertex_indices=[0, 1, 2])])]
    held = msg.AttachedCollisionObject(link_name=link, object=box("pen", np.eye(4), 1e-3, link))
    matrix = msg.AllowedCollisionMatrix(
        entry_names=["crate", "pen"],
        entry_values=[msg.AllowedCollisionEntry(enabled=[True, True])] * 2,
        default_entry_names=["pen"],
        default_entry_values=[True],
    )
    plan = msg.MotionPlanRequest(
        group_name=group, start_state=start, goal_constraints=[goal], path_constraints=loose
    )
    line = {"group_name": group, "waypoints": [to_pose(pose)], "max_step": 0.01}
    scene = scene_diff(crate, held=[held], allowed_collision_matrix=matrix)
    ik = ik_request(pose, group, robot_state=start, constraints=goal, avoid_collisions=True)
    return [
        (kind, name, kind.Request(**fields))
        for kind, name, fields in (
            (GetPositionIK, "compute_ik", {"ik_request": ik.ik_request}),
            (srv.GetPositionFK, "compute_fk", {"fk_link_names": [link], "robot_state": start}),
            (srv.GetStateValidity, "check_state_validity", {"constraints": goal}),
            (srv.GetMotionPlan, "plan_kinematic_path", {"motion_plan_request": plan}),
            (srv.GetCartesianPath, "compute_cartesian_path", line),
            (ApplyPlanningScene, "apply_planning_scene", {"scene": scene}),
        )
    ]


class StandIn:
    """move_group's scene and execution as its sources describe them, for the simulated arm.

    It starts a trajectory late, ignores a cancel, and holds the arm on "stop".
    """

    def __init__(self, node, scene):
        self.scene, self.goals, self.fails = scene, [], False
        self.diffs = node.create_publisher(msg.PlanningScene, "monitored_planning_scene", 100)
        self._running = None
        group = ReentrantCallbackGroup()
        self.controller = ActionClient(
            node, FollowJointTrajectory, "follow_joint_trajectory", callback_group=group
        )
        node.create_service(GetPlanningScene, "get_planning_scene", self._on_get)
        node.create_subscription(String, "trajectory_execution_event", self._on_event, 10)
        ActionServer(
            node,
            ExecuteTrajectory,
            "execute_trajectory",
            self._execute,
            cancel_callback=lambda _: CancelResponse.ACCEPT,
            callback_group=group,
        )

    def _on_get(self, _, response):
        response.scene = self.scene
        return response

    def _on_event(self, event):
        if event.data == "stop" and self._running is not None:
            self._running.cancel_goal_async()

    async def _execute(self, handle):
        self.goals.append(handle.request.trajectory)
        result = ExecuteTrajectory.Result(error_code=Code(val=Code.CONTROL_FAILED))
        if not self.fails and self._running is None:
            time.sleep(0.3)
            goal = FollowJointTrajectory.Goal(trajectory=handle.request.trajectory.joint_trajectory)
            self._running = await self.controller.send_goal_async(goal)
            ending = await self._running.get_result_async()
            self._running = None
            arrived = ending.status == GoalStatus.STATUS_SUCCEEDED
            result.error_code.val = Code.SUCCESS if arrived else Code.PREEMPTED
        (handle.succeed if result.error_code.val == Code.SUCCESS else handle.abort)()
        return result
