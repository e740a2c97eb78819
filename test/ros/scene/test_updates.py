"""The scene under load and on a moving base, on real node processes."""

import itertools
import os
import time

import numpy as np
import pytest
from control_msgs.action import GripperCommand
from geometry_msgs.msg import TransformStamped
from moveit_msgs.msg import CollisionObject, PlanningScene
from moveit_msgs.srv import ApplyPlanningScene, GetPlanningScene
from rclpy.action import ActionClient
from shape_msgs.msg import SolidPrimitive
from support.arms import load
from support.graph import Probe, Processes
from support.obstacles import clutter, cube, mesh, message
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from robotic_arm_ik import lie
from robotic_arm_ik.collision import Box, Scene
from robotic_arm_ik.ros.conversions.messages import to_pose, to_time
from robotic_arm_ik.ros.runtime.node import LATCHED

ARM = load("desk_arm")
LEFT, RIGHT = (np.array([turn, *ARM.home[1:]]) for turn in (-1.5, 1.5))
WALL = (0.06, 0.06, 0.06)


@pytest.fixture(scope="module")
def graph():
    namespace = f"scene_{os.getpid()}"
    with Processes() as processes:
        processes.start_graph(
            namespace=namespace, urdf="desk_arm", gripper_joint="gripper_joint", moveit="true"
        )
        processes.wait_ready()
        yield namespace


class User(Probe):
    def __init__(self, namespace):
        super().__init__(namespace)
        self.obstacles = self.publisher(MarkerArray, "obstacles")
        self.shown = self.listen(MarkerArray, "scene_markers", LATCHED)
        self.until_connected(ARM)

    def show(self, *markers):
        self.obstacles.publish(message(*markers))

    def names(self):
        request = GetPlanningScene.Request()
        request.components.components = request.components.WORLD_OBJECT_NAMES
        world = self.call(GetPlanningScene, "get_planning_scene", request).scene.world
        return {item.id for item in world.collision_objects}

    def move(self, q):
        return self.outcome(self.send_joints(ARM, q))

    def start_long_move(self, **parameters):
        assert not self.set_parameters("trajectory_node", speed_scale=0.1, **parameters)
        stamp = self.send_joints(ARM, RIGHT)
        self.accepted(stamp)
        return stamp


@pytest.fixture
def user(graph):
    with User(graph) as user:
        assert not user.set_parameters("trajectory_node", speed_scale=1.0, max_scene_lag=0.5)
        assert user.move(LEFT).success
        yield user
        for timer in user.node.timers:
            timer.cancel()
        user.trigger("resume")
        user.show(cube("", (0, 0, 0), action=Marker.DELETEALL))
        user.wait(lambda: not user.names())


@pytest.mark.alone
def test_stop_and_the_joint_states_do_not_wait_for_a_mesh(user):
    gripper = ActionClient(user.node, GripperCommand, "gripper_cmd")
    user.wait(gripper.server_is_ready)
    stamp, grip = user.start_long_move(max_scene_lag=100.0), GripperCommand.Goal()
    user.show(mesh(300_000))
    user.spin(0.3)
    grip.command.position = ARM.robot.joints["gripper_joint"].upper / 2
    gripper.send_goal_async(grip)
    user.spin(1.0)
    user.trigger("stop")
    outcome = user.outcome(stamp)
    assert (outcome.state, outcome.code) == ("stopped", "stopped") and user.at_rest(ARM)
    assert len(user.shown[-1].markers) == 1, "the mesh was built too soon to show anything"
    user.wait(lambda: user.shown[-1].markers[-1].ns == "mesh/0", timeout=120)


def test_a_scene_that_falls_behind_refuses_moves_until_it_has_caught_up(user):
    assert not user.set_parameters("trajectory_node", max_scene_lag=0.1)
    user.show(mesh(200_000))
    user.spin(0.4)
    outcome = user.move(RIGHT)
    assert outcome.code == "no_scene" and "max_scene_lag is 0.1 s" in outcome.message
    user.wait(lambda: user.shown[-1].markers[-1].ns == "mesh/0", timeout=120)
    assert user.move(RIGHT).success


@pytest.mark.alone
def test_a_wall_among_a_flood_of_markers_stops_the_arm_before_it(user):
    flood, wall = itertools.cycle([clutter(seed) for seed in range(5)]), []
    user.node.create_timer(1 / 30, lambda: user.show(*next(flood), *wall))
    stamp = user.start_long_move()
    user.spin(3.0)
    at = ARM.fk(user.joints(ARM) + 0.9 * np.eye(ARM.dof)[0])
    wall.append(cube("wall", at[:3, 3], WALL))
    outcome = user.outcome(stamp)
    assert (outcome.state, outcome.code) == ("stopped", "collision") and "wall/0" in outcome.message
    scene = Scene(ARM)
    scene.add("wall", Box(WALL), lie.pose(at[:3, 3]))
    assert not scene.in_collision(user.joints(ARM))


def test_of_a_burst_of_moveit_objects_the_last_counts(user):
    def box(name, xyz, size=0.06):
        item = CollisionObject(id=name, pose=to_pose(lie.pose(xyz)))
        item.primitives = [SolidPrimitive(type=SolidPrimitive.BOX, dimensions=[size] * 3)]
        return item

    def diff(*objects):
        scene = PlanningScene(is_diff=True)
        scene.world.collision_objects = objects
        return scene

    publisher = user.publisher(PlanningScene, "planning_scene", 200)
    others = [box(f"box{n}", (3.0, 0.1 * n, 0.0)) for n in range(20)]
    stamp = user.start_long_move(max_scene_lag=100.0)
    for step in range(100):
        publisher.publish(diff(*others, box("wall", (2.0, 0.01 * step, 0.0))))
    publisher.publish(diff(*others, box("wall", ARM.fk(RIGHT)[:3, 3])))
    publisher.publish(diff(*others, box("wall", (2.0, 0.0, 0.0), size=-1.0)))
    outcome = user.outcome(stamp)
    publisher.publish(diff(CollisionObject(operation=CollisionObject.REMOVE)))
    assert outcome.code == "collision" and "wall" in outcome.message


def test_a_moveit_box_named_floor_counts_beside_a_floor_in_a_named_frame(
    processes, probe, namespace
):
    floor = {"floor_height": -0.01, "floor_frame": ARM.robot.root}
    processes.start_graph(namespace=namespace, urdf="desk_arm", moveit="true", **floor)
    processes.wait_ready()
    item = CollisionObject(id="floor", pose=to_pose(lie.pose((2, 0, 0))))
    item.primitives = [SolidPrimitive(type=SolidPrimitive.BOX, dimensions=WALL)]
    request = ApplyPlanningScene.Request(scene=PlanningScene(is_diff=True))
    request.scene.world.collision_objects = [item]
    for _ in range(2):
        assert probe.call(ApplyPlanningScene, "apply_planning_scene", request).success
    scene = probe.call(GetPlanningScene, "get_planning_scene", GetPlanningScene.Request()).scene
    kinds = {item.id: len(item.planes) for item in scene.world.collision_objects}
    assert kinds == {"floor": 0, "floor_height": 1}


@pytest.mark.parametrize("frame_locked", [False, True])
def test_an_obstacle_in_odom_stays_there_as_the_base_drives(user, graph, frame_locked):
    tf, x, odom = user.publisher(TFMessage, "/tf"), [0.0], f"{graph}/odom"

    def publish_odometry():
        edge = TransformStamped(child_frame_id=f"{graph}/{ARM.robot.root}")
        edge.header.frame_id, edge.header.stamp = odom, to_time(time.time())
        edge.transform.translation.x = x[0]
        tf.publish(TFMessage(transforms=[edge]))

    def drive_to(place):
        x[0] = place
        user.wait(lambda: abs(user.shown[-1].markers[-1].pose.position.x + place - post[0]) < 1e-3)

    odometry = user.node.create_timer(0.02, publish_odometry)
    user.spin(1.0)
    post = ARM.fk(RIGHT)[:3, 3] + (1.0, 0.0, 0.0)
    user.show(cube("post", post, WALL, odom, frame_locked=frame_locked))
    drive_to(1.0)
    assert user.move(RIGHT).code == "collision"
    drive_to(0.0)
    assert user.move(RIGHT).success
    assert user.move(LEFT).success

    stamp = user.start_long_move()
    drive_to(1.0)
    assert user.outcome(stamp).code == "collision"

    odometry.cancel()
    user.spin(1.0)
    outcome = user.move(LEFT)
    assert outcome.code == "no_scene" and odom in outcome.message
