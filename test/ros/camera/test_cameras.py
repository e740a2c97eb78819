"""Two cameras on real nodes: the simulated one, which sees a shelf, and one on the wrist."""

import os
import re
import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("moveit_msgs")

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TwistStamped
from moveit_msgs.msg import PlanningScene, PlanningSceneComponents
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import PointCloud2
from std_srvs.srv import Empty
from support.arms import load
from support.cloud_messages import SHUFFLED, cloud_message
from support.graph import ROOT, Probe, Processes
from support.moveit import apply_scene, box, get_scene, octomap_diff
from support.octomaps import as_set, occupied_voxels, read_tree
from visualization_msgs.msg import Marker, MarkerArray

from examples import shelf
from robotic_arm_ik import Planner, lie
from robotic_arm_ik.collision import Scene, SceneFile, Sphere
from robotic_arm_ik.collision.occupancy.octree_format import read_octree
from robotic_arm_ik.ros import ArmClient
from robotic_arm_ik.ros.client.connection import Connection
from robotic_arm_ik.ros.conversions.marker_cdr import read_markers
from robotic_arm_ik.ros.conversions.messages import to_time
from robotic_arm_ik.ros.runtime.node import LATCHED
from robotic_arm_ik.ros.runtime.status import read_status

pytestmark = [pytest.mark.compiled, pytest.mark.alone]

ARM = load("industrial_arm")
ASIDE, SWING = np.array(shelf.ASIDE), np.eye(6)[0]
BEHIND = ASIDE + 1.2 * SWING
ON_SHELF = 0.9, 0.0, 0.52
RESOLUTION, TIMEOUT = 0.02, 1.5
_directions = np.random.default_rng(0).normal(size=(600, 3))
BALL = 0.05 * _directions / np.linalg.norm(_directions, axis=1, keepdims=True)


class WristCamera:
    """Sends its `points` in the tool's frame from a thread, also while the test is blocked."""

    def __init__(self, probe, frame):
        self.points, self.frame, self.is_on = np.empty((0, 3)), frame, True
        self._publisher = probe.node.create_publisher(PointCloud2, "wrist", qos_profile_sensor_data)
        self._ended, self._thread = threading.Event(), threading.Thread(target=self._run)

    def send(self, points, stamp):
        message = cloud_message(points, SHUFFLED, self.frame)
        message.header.stamp = to_time(stamp)
        self._publisher.publish(message)

    def _run(self):
        while not self._ended.wait(0.1):
            if self.is_on:
                self.send(self.points, time.time())

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._ended.set()
        self._thread.join()


@pytest.fixture(scope="module")
def graph():
    Planner(ARM, Scene(ARM)).warm_up(detours=True)
    name = f"cameras_{os.getpid()}"
    (mount,) = re.findall(r'--sim-camera "(.*?)"', shelf.__doc__)
    with Processes() as processes, Probe(name) as probe, WristCamera(probe, "tool0") as wrist:
        processes.start_graph(
            namespace=name,
            detours=True,
            servo=True,
            moveit="true",
            floor_height=0,
            padding=0.01,
            sim_camera=mount,
            sim_camera_scene="shelf",
            point_cloud_topics="sim_camera/points wrist",
            point_cloud_timeout=TIMEOUT,
        )
        processes.wait_ready()
        probe.listen(DiagnosticArray, "servo_status")
        probe.until_connected(ARM)
        yield SimpleNamespace(probe=probe, wrist=wrist, name=name)


@pytest.fixture
def probe(graph):
    probe = graph.probe
    yield probe
    graph.wrist.points, graph.wrist.frame, graph.wrist.is_on = np.empty((0, 3)), "tool0", True
    assert not probe.set_parameters("trajectory_node", speed_scale=1.0)
    probe.wait(lambda: clear(probe) and probe.outcome(probe.send_joints(ARM, ASIDE)).success)
    probe.wait(lambda: count_near(probe, ON_SHELF))  # its clouds may have been crowded out


def clear(probe):
    return probe.call(Empty, "clear_octomap", Empty.Request()) is not None


def octomap(probe):
    return get_scene(probe, PlanningSceneComponents.OCTOMAP).world.octomap.octomap


def centres(probe):
    tree = octomap(probe)
    return (read_octree(tree.data, True) + 0.5) * RESOLUTION


def count_near(probe, position, radius=0.08):
    return int((np.linalg.norm(centres(probe) - position, axis=1) < radius).sum())


def true_scene():
    scene = Scene(ARM)
    SceneFile(ROOT / "config" / "shelf.yaml").apply(scene)
    return scene


def show_ball(probe, wrist, position, age=0.5):
    """The wrist camera sees it, at the stamp of a joint state of that age."""
    since = time.time() - age
    probe.joints(ARM)  # so that there is one
    times, positions = probe.trace(ARM, since)
    in_tool = lie.inverse(ARM.fk(positions[0]))
    wrist.send((BALL + position) @ in_tool[:3, :3].T + in_tool[:3, 3], times[0])


def test_the_arm_reaches_into_a_shelf_that_only_the_camera_knows(graph, probe):
    began, scene = time.time(), true_scene()
    with ArmClient(graph.name) as client:
        shelf.reach_into_shelf(client)
    probe.joints(ARM)
    positions = probe.trace(ARM, began)[1]
    assert not any(map(scene.in_collision, positions))
    upper, lower = shelf.COMPARTMENTS.values()
    off = np.linalg.norm([ARM.fk(q)[:3, 3] - upper[:3, 3] for q in positions], axis=1)
    assert off.min() < 0.01
    assert Planner(ARM, scene).to_pose(lower, positions[off.argmin()]).status == "collision"
    # However fast the arm has moved, each voxel is on the shelf.
    voxels = centres(probe)
    on_shelf = ~scene.outside_robot(voxels, BEHIND, RESOLUTION, objects=scene.objects)
    assert on_shelf.all() and len(voxels) > 3000


def test_rviz_the_browser_view_and_octomap_get_the_same_voxels(graph, probe):
    shown = []
    subscription = probe.node.create_subscription(
        MarkerArray, "scene_markers", lambda m: shown.append(read_markers(m)), LATCHED, raw=True
    )

    def drawn():
        lists = [m for m in shown[-1] if m.type == Marker.CUBE_LIST] if shown else []
        return as_set(np.floor(lists[0].points / lists[0].scale[0])) if lists else None

    probe.wait(lambda: drawn() == as_set(np.floor(centres(probe) / RESOLUTION)))
    probe.node.destroy_subscription(subscription)
    tree = octomap(probe)
    assert occupied_voxels(read_tree(tree.data, tree.resolution)) == drawn()
    with Connection(f"/{graph.name}") as connection:
        view = connection.wait_for_arm(print)
        probe.wait(lambda: view.update() or "<octomap>" in view.scene.objects)
        assert as_set(view.scene.objects["<octomap>"].shape.voxels) == drawn()


def test_a_late_cloud_from_the_moving_wrist_puts_a_ball_in_the_way_and_the_arm_goes_around(
    graph, probe
):
    ball, goal = ARM.fk(ASIDE + 0.9 * SWING), BEHIND + 0.1 * SWING
    assert not probe.set_parameters("trajectory_node", speed_scale=0.15)
    began, stamp = time.time(), probe.send_joints(ARM, goal)
    probe.wait(lambda: probe.joints(ARM)[0] > ASIDE[0] + 0.05)
    probe.wait(lambda: show_ball(probe, graph.wrist, ball[:3, 3]) or count_near(probe, ball[:3, 3]))
    assert probe.outcome(stamp).success
    assert count_near(probe, ball[:3, 3], 0.07) == count_near(probe, ball[:3, 3], 0.3) > 50
    scene = Scene(ARM)
    scene.add("ball", Sphere(0.05), ball)
    assert Planner(ARM, scene).to_joints(goal, ASIDE).status == "collision"
    assert not any(map(scene.in_collision, probe.trace(ARM, began)[1]))


def test_the_map_forgets_what_is_known_or_cleared_and_keeps_no_copy_of_itself(graph, probe):
    spot, other = np.array([-0.6, -0.5, 0.5]), np.array([-0.6, -0.2, 0.5])
    for position in (spot, other):
        probe.wait(lambda at=position: show_ball(probe, graph.wrist, at) or count_near(probe, at))
    assert apply_scene(probe, get_scene(probe))
    scene = octomap_diff([(-0.9, 0.0, 0.3)], 0.01, binary=False)
    scene.world.collision_objects = [box("part", lie.pose(spot), 0.1)]
    assert apply_scene(probe, scene)
    assert not count_near(probe, spot) and count_near(probe, other)
    assert count_near(probe, (-0.9, 0.0, 0.3)) == 1
    assert clear(probe)
    assert not count_near(probe, (-0.7, -0.2, 0.4), 0.4)
    assert apply_scene(probe, PlanningScene())
    probe.wait(lambda: count_near(probe, ON_SHELF))


def test_a_full_sized_best_effort_cloud_arrives(graph, probe):
    spot, points = np.array([-0.6, -0.5, 0.5]), np.full((480, 640, 3), np.nan)
    in_tool = lie.inverse(ARM.fk(probe.joints(ARM)))
    points[-1, : len(BALL)] = (BALL + spot) @ in_tool[:3, :3].T + in_tool[:3, 3]
    graph.wrist.points = points
    probe.wait(lambda: count_near(probe, spot))


def test_a_late_cloud_does_not_make_a_camera_seem_silent_sooner(graph, probe):
    graph.wrist.is_on, began, spot = False, time.time(), np.array([-0.6, -0.5, 0.5])
    probe.wait(lambda: show_ball(probe, graph.wrist, spot, age=0) or count_near(probe, spot))
    graph.wrist.send(np.empty((0, 3)), began - 0.5)
    probe.wait(lambda: probe.outcome(probe.send_joints(ARM, ASIDE)).code == "no_scene")
    assert time.time() > began + TIMEOUT


def test_a_silent_camera_brakes_a_move_and_refuses_the_next(graph, probe):
    assert not probe.set_parameters("trajectory_node", speed_scale=0.02)
    stamp = probe.send_joints(ARM, BEHIND)
    probe.accepted(stamp)
    graph.wrist.is_on = False
    for outcome in (probe.outcome(stamp), probe.outcome(probe.send_joints(ARM, BEHIND))):
        assert outcome.code == "no_scene" and "wrist is silent" in outcome.message
    assert probe.joints(ARM)[0] < BEHIND[0] - 0.1 and probe.at_rest(ARM)
    graph.wrist.frame, graph.wrist.is_on = "nowhere", True
    probe.wait(lambda: "'nowhere'" in probe.outcome(probe.send_joints(ARM, BEHIND)).message)


def test_a_silent_camera_brakes_the_servo(graph, probe):
    command = TwistStamped()
    command.twist.linear.z = -0.02

    def jog_until(condition):
        probe.wait(lambda: (probe.send("servo_twist", command), probe.spin(0.02), condition())[-1])

    def is_refused():
        status = read_status(probe.heard["servo_status"][-1])
        return status.code == "no_scene" and "wrist is silent" in status.message

    jog_until(lambda: abs(probe.joints(ARM) - ASIDE).max() > 0.005)
    graph.wrist.is_on = False
    jog_until(is_refused)
    jog_until(lambda: probe.at_rest(ARM, 0.02))
