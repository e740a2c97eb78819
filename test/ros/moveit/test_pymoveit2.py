"""The unmodified pymoveit2 client against the bridge, on a 6-joint and a 7-joint arm."""

import os
from types import SimpleNamespace

import numpy as np
import pytest

pytest.importorskip("moveit_msgs")
pytest.importorskip("pymoveit2")

from moveit_msgs.msg import PlanningScene
from pymoveit2 import MoveIt2
from pymoveit2.robot_description import RobotDescription
from support.arms import load
from support.graph import Probe, Processes, positions_of
from support.moveit import Code, apply_scene, get_scene, spinning

from robotic_arm_ik import lie
from robotic_arm_ik.ros.conversions.messages import from_pose

pytestmark = pytest.mark.compiled

WAIT = 30.0


@pytest.fixture(scope="module", params=["industrial_arm", "cobot"])
def graph(request):
    arm, namespace = load(request.param), f"client_{os.getpid()}_{request.param}"

    def user(node):
        return node, *(
            MoveIt2(node, arm.joint_names, "base_link", "tool0", use_move_group_action=flag)
            for flag in (False, True)
        )

    with Processes() as processes, Probe(namespace) as probe:
        processes.start_graph(
            urdf=request.param, moveit="true", namespace=namespace, max_acceleration=40
        )
        with spinning(namespace, "user", user) as (node, client, by_action):
            for each in (client, by_action):
                each.allowed_planning_time = WAIT
            processes.wait_ready()
            get_scene(probe)
            probe.until_connected(arm)
            probe.wait(lambda: client.update_planning_scene() and by_action.joint_state)
            probe.wait(lambda: node.count_subscribers("attached_collision_object"))
            yield SimpleNamespace(
                arm=arm, probe=probe, node=node, client=client, by_action=by_action
            )


@pytest.fixture
def rig(graph):
    """At home in an empty scene, with a client that has heard so."""
    arm, probe = graph.arm, graph.probe
    assert probe.outcome(probe.send_joints(arm, arm.home)).success
    graph.joints = lambda: caught_up(graph)
    graph.joints()
    yield graph
    assert apply_scene(probe, PlanningScene())


def caught_up(rig):
    q = rig.probe.joints(rig.arm)
    rig.probe.wait(lambda: abs(positions_of(rig.arm, rig.client.joint_state) - q).max() < 1e-3)
    return q


def place(pose):
    return {"position": pose[:3, 3].tolist(), "quat_xyzw": lie.quaternion(pose).tolist()}


def arrives(client, sent):
    return sent and client.wait_until_executed(WAIT)


def obstacles(probe):
    return {item.id: from_pose(item.pose) for item in get_scene(probe).world.collision_objects}


def test_the_robot_is_read_from_move_group(graph):
    described = RobotDescription.from_node(graph.node, timeout_sec=WAIT).group("arm")
    assert list(described.joint_names) == graph.arm.joint_names
    assert (described.base_link_name, described.end_effector_name) == ("base_link", "tool0")


def test_fk_and_ik(rig):
    arm, client = rig.arm, rig.client
    q = arm.home + 0.2
    assert from_pose(client.compute_fk(q.tolist(), timeout_sec=WAIT).pose) == pytest.approx(
        arm.fk(q)
    )
    solution = client.compute_ik(**place(arm.fk(q)), timeout_sec=WAIT)
    assert arrives(client, client.move_to_configuration(positions_of(arm, solution).tolist()))
    assert arm.fk(rig.joints()) == pytest.approx(arm.fk(q), abs=1e-4)
    present = from_pose(client.compute_fk(timeout_sec=WAIT).pose)
    assert present == pytest.approx(arm.fk(q), abs=2e-3)
    assert client.compute_ik(**place(lie.pose((5, 0, 0))), timeout_sec=WAIT) is None


@pytest.mark.parametrize("kind", ["client", "by_action"])
def test_moves_to_configurations_and_poses(rig, kind):
    arm, client = rig.arm, getattr(rig, kind)
    q = arm.home + 0.15
    assert arrives(client, client.move_to_configuration(q.tolist()))
    assert rig.joints() == pytest.approx(q, abs=1e-4)
    target = arm.fk(arm.home - 0.1)
    assert arrives(client, client.move_to_pose(**place(target)))
    assert arm.fk(rig.joints()) == pytest.approx(target, abs=1e-4)


def test_a_cartesian_move_is_straight(rig):
    arm, client = rig.arm, rig.client
    start = arm.fk(arm.home)
    target, since = lie.pose((0, 0.1, 0)) @ start, rig.probe.node.get_clock().now().nanoseconds
    sent = client.move_to_pose(**place(target), cartesian=True, cartesian_fraction_threshold=1.0)
    assert arrives(client, sent)
    assert arm.fk(rig.joints()) == pytest.approx(target, abs=1e-4)
    points = arm.fk(rig.probe.trace(arm, since * 1e-9)[1])[:, :3, 3]
    assert len(points) > 5
    assert np.abs(points - start[:3, 3])[:, [0, 2]].max() < 3e-4


def test_objects_are_added_moved_held_and_removed(rig):
    arm, client, probe = rig.arm, rig.client, rig.probe
    swing = np.eye(arm.dof)[0] * 0.6
    midway, away = arm.fk(arm.home + swing / 2), lie.pose((3, 0, 0))

    client.add_collision_box("crate", (0.04, 0.04, 0.04), **place(midway))
    probe.wait(lambda: "crate" in obstacles(probe))
    assert arrives(client, client.move_to_configuration((arm.home + swing).tolist()))
    assert rig.joints() == pytest.approx(arm.home + swing, abs=1e-4)
    assert arrives(rig.by_action, rig.by_action.move_to_configuration(arm.home.tolist()))
    assert not arrives(
        rig.by_action, rig.by_action.move_to_configuration(list(arm.home + swing / 2))
    )
    assert rig.by_action.get_last_execution_error_code().val == Code.PLANNING_FAILED
    assert probe.outcome(probe.send_pose(midway)).code == "collision"
    assert rig.joints() == pytest.approx(arm.home, abs=1e-4)

    grasp = arm.fk(arm.home) @ lie.pose((0, 0, 0.01))
    client.move_collision("crate", **place(grasp))
    probe.wait(lambda: np.allclose(obstacles(probe)["crate"], grasp))
    fingers = [joint.child for joint in arm.joints[-3:]]
    client.attach_collision_object("crate", touch_links=fingers)
    (held,) = probe.wait(lambda: get_scene(probe).robot_state.attached_collision_objects)
    assert set(held.touch_links) >= set(fingers)
    assert arrives(client, client.move_to_configuration((arm.home + swing).tolist()))
    assert rig.joints() == pytest.approx(arm.home + swing, abs=1e-4)

    client.detach_collision_object("crate")
    left = probe.wait(lambda: obstacles(probe))["crate"]
    assert left == pytest.approx(arm.fk(arm.home + swing) @ lie.pose((0, 0, 0.01)), abs=1e-4)
    client.add_collision_cone("cone", 0.1, 0.05, **place(away))
    client.remove_collision_object("crate")
    probe.wait(lambda: set(obstacles(probe)) == {"cone"})
    assert arrives(client, client.move_to_configuration(arm.home.tolist()))
    assert rig.joints() == pytest.approx(arm.home, abs=1e-4)

    client.add_collision_sphere("ball", 0.02, **place(midway))
    probe.wait(lambda: "ball" in obstacles(probe))
    allowing = client.allow_collisions("ball", True, timeout_sec=WAIT)
    probe.wait(allowing.done)
    assert client.process_allow_collision_future(allowing)
    assert arrives(client, client.move_to_configuration((arm.home + swing).tolist()))
    assert rig.joints() == pytest.approx(arm.home + swing, abs=1e-4)


@pytest.mark.parametrize("kind", ["client", "by_action"])
def test_a_move_can_be_cancelled(rig, kind):
    arm, client, probe = rig.arm, getattr(rig, kind), rig.probe
    goal = arm.home + np.eye(arm.dof)[0]
    client.max_velocity = 0.1
    assert client.move_to_configuration(goal.tolist())
    client.max_velocity = 0.0
    probe.wait(lambda: probe.joints(arm)[0] > arm.home[0] + 0.002)
    assert client.cancel_execution()
    assert not client.wait_until_executed(WAIT)
    assert client.get_last_execution_error_code().val == Code.PREEMPTED
    assert probe.at_rest(arm, 0.1)
    assert arm.home[0] < rig.joints()[0] < goal[0] - 0.2
