"""The parameter `detours`, on the simulated arm."""

import os
import time

import numpy as np
import pytest
from nav_msgs.msg import Path
from support.arms import load
from support.graph import COMPILING, Probe, Processes
from support.scenarios import ball_at
from visualization_msgs.msg import Marker, MarkerArray

from robotic_arm_ik import Planner
from robotic_arm_ik.collision import Scene, Sphere
from robotic_arm_ik.ros.client.connection import Connection
from robotic_arm_ik.ros.runtime.node import LATCHED
from robotic_arm_ik.view.session import Session

ARM = load("industrial_arm")
SWING = np.eye(6)[0]
LEFT, RIGHT = ARM.home - 1.2 * SWING, ARM.home + 1.2 * SWING
BALL = ARM.fk(ARM.home + 0.5 * SWING)


@pytest.fixture(scope="module")
def graph():
    Planner(ARM, Scene(ARM)).warm_up(detours=True)
    namespace, start = f"detours_{os.getpid()}", " ".join(map(str, LEFT))
    with Processes() as processes, Probe(namespace) as probe:
        nodes = processes.start_graph(namespace=namespace, initial_positions=start)
        processes.wait_ready()
        probe.until_connected(ARM)
        probe.log = lambda: processes.log(nodes["arm_nodes"])
        yield probe


def put_ball(probe, action=Marker.ADD):
    shown = probe.listen(MarkerArray, "scene_markers", LATCHED)
    probe.publisher(MarkerArray, "obstacles").publish(ball_at(BALL, action, size=0.2))
    probe.wait(lambda: shown and (shown[-1].markers[-1].ns == "ball/0") == (action == Marker.ADD))


def switch_on(probe):
    for node in ("trajectory_node", "ik_node"):
        assert not probe.set_parameters(node, detours=True)
    probe.wait(lambda: "detours are ready" in probe.log(), COMPILING)


def assert_untouched(probe, since):
    scene = Scene(ARM)
    scene.add("ball", Sphere(0.1), BALL)
    assert not any(map(scene.in_collision, probe.trace(ARM, since)[1]))


def test_a_blocked_target_is_refused_until_the_view_switches_detours_on(graph):
    probe, began = graph, time.time()
    put_ball(probe)
    refusal = probe.outcome(probe.send_joints(ARM, RIGHT))
    assert refusal.code == "collision" and "detours" in refusal.message
    assert "detours are ready" not in probe.log()
    with Connection(probe.node.get_namespace()) as connection:
        session = Session(connection.wait_for_arm(print))
        session.set_detours(True)
        probe.wait(lambda: "detours are ready" in probe.log(), COMPILING)
        session.follow_target = False
        session.set_target(ARM.fk(RIGHT))
        probe.wait(lambda: session.update() or "the detour takes" in session.status.text)
        preview = session.shown_move.tool_path(ARM)
        assert np.linalg.norm(preview - BALL[:3, 3], axis=1).min() > 0.1
        session.move()
        probe.wait(lambda: session.update() or session.status.headline != "Moving")
    assert session.status.headline == "Arrived"
    assert np.linalg.norm(session.route - BALL[:3, 3], axis=1).min() > 0.1
    assert probe.joints(ARM) == pytest.approx(RIGHT, abs=1e-4)  # and so on the same branch
    assert_untouched(probe, began)


def test_an_obstacle_in_mid_move_leads_to_a_new_route_and_one_final_status(graph):
    probe, paths = graph, graph.listen(Path, "planned_path")
    switch_on(probe)
    put_ball(probe, Marker.DELETE)
    assert probe.outcome(probe.send_joints(ARM, LEFT)).success
    assert not probe.set_parameters("trajectory_node", speed_scale=0.4)
    began, stamp = time.time(), probe.send_joints(ARM, RIGHT)
    probe.accepted(stamp)
    put_ball(probe)
    assert probe.outcome(stamp).success
    assert [status.state for status in probe.statuses(stamp)] == ["accepted", "succeeded"]
    assert sum(path.header.stamp == stamp for path in paths) == 2
    assert probe.joints(ARM) == pytest.approx(RIGHT)
    assert_untouched(probe, began)
