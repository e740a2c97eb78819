"""A second arm and a second hand, behind trajectory controllers. Only the cobot has them."""

import pytest

pytest.importorskip("moveit_msgs")

from support.moveit import Code, apply_scene, at_joints, box, path, scene_diff

from robotic_arm_ik import lie

pytestmark = pytest.mark.compiled


def test_a_hand_behind_a_trajectory_controller_waits_for_the_arm(rig):
    client, arrived = rig.client, rig.home + 0.5 * rig.turn
    arm = client.send("arm", at_joints(rig.arm.joint_names, arrived))
    assert client.move("clamp", at_joints(["clamp_joint"], [0.2])).val == Code.SUCCESS
    assert client.moves.result(arm).error_code.val == Code.SUCCESS
    assert client.joint_values()["clamp_joint"] == pytest.approx(0.2)


def test_a_hand_keeps_the_arm_at_rest_and_stops_for_a_new_obstacle(rig):
    client, probe = rig.client, rig.probe
    start = client.joint_values()["clamp_joint"]
    goal = at_joints(["clamp_joint"], [2.5])
    handle = client.send("clamp", goal, max_velocity_scaling_factor=0.1)
    probe.wait(lambda: client.joint_values()["clamp_joint"] > start + 0.002)
    assert probe.outcome(probe.send_joints(rig.arm, rig.home + 0.1)).code == "arm_moving"

    assert apply_scene(probe, scene_diff(box("post", lie.pose((-0.1, -1.8, 0.5)))))
    code = client.moves.result(handle).error_code
    assert code.val == Code.MOTION_PLAN_INVALIDATED_BY_ENVIRONMENT_CHANGE
    assert client.joint_values()["clamp_joint"] < 1.8
    assert probe.outcome(probe.send_joints(rig.arm, rig.home + 0.1)).success


def test_a_second_arm_is_watched_and_stopped_like_the_first(rig):
    client, probe = rig.client, rig.probe

    def under_way():
        start = client.joint_values()["swing_joint"]
        handle = client.send(
            "swing", at_joints(["swing_joint"], [2.5]), max_velocity_scaling_factor=0.1
        )
        probe.wait(lambda: client.joint_values()["swing_joint"] > start + 0.002)
        return handle

    assert client.move("swing", at_joints(["swing_joint"], [0.2])).val == Code.SUCCESS
    assert client.joint_values()["swing_joint"] == pytest.approx(0.2, abs=0.01)

    handle = under_way()
    assert "one group" in probe.outcome(probe.send_joints(rig.arm, rig.home + 0.1)).message
    probe.trigger("stop")
    probe.trigger("resume")  # while it still brakes, which must not latch again
    assert client.moves.result(handle).error_code.val == Code.PREEMPTED

    handle = under_way()
    assert apply_scene(probe, scene_diff(box("post", lie.pose((-2.1, 0.2, 0.5)))))
    code = client.moves.result(handle).error_code
    assert code.val == Code.MOTION_PLAN_INVALIDATED_BY_ENVIRONMENT_CHANGE
    rested = client.joint_values()["swing_joint"]
    assert rested < 1.8

    both = path(["joint_1", "swing_joint"], [[rig.home[0], rested], [0.1, 0.0]], [0, 1])
    assert client.execute(both).val == Code.CONTROL_FAILED
    assert client.joint_values()["swing_joint"] == pytest.approx(rested, abs=1e-3)
