"""A hand, and an arm with its hand, move through their own controllers."""

import numpy as np
import pytest

pytest.importorskip("moveit_msgs")

from support.moveit import Code, apply_scene, at_joints, at_pose, box, scene_diff

from robotic_arm_ik import lie

pytestmark = pytest.mark.compiled


def finger_of(rig):
    return rig.empty.srdf.groups["hand"].joints[0]


def test_the_hand_opens_and_closes(rig):
    client, finger = rig.client, finger_of(rig)
    for _ in range(2):  # the second time, it is open already
        assert client.move("hand", client.named_target("hand", "open")).val == Code.SUCCESS
    assert client.joint_values()[finger] == pytest.approx(0.035)
    closing = client.plan("hand", at_joints([finger], [0.0])).planned_trajectory
    assert closing.joint_trajectory.joint_names == [finger]

    assert apply_scene(
        rig.probe, scene_diff(box("pin", lie.pose((0, 0, 0.095)), 0.02, rig.names.palm))
    )
    assert client.move("hand", at_joints([finger], [0.0])).val == Code.PLANNING_FAILED
    assert client.execute(closing).val == Code.CONTROL_FAILED
    assert client.joint_values()[finger] == pytest.approx(0.035)
    assert apply_scene(rig.probe, scene_diff(is_diff=False))

    rig.probe.trigger("stop")
    assert client.execute(closing).val == Code.CONTROL_FAILED
    rig.probe.trigger("resume")
    handle = client.executions.send(trajectory=closing)
    rig.probe.wait(lambda: client.joint_values()[finger] < 0.035)
    client.stop()
    assert client.executions.result(handle).error_code.val == Code.PREEMPTED
    assert client.joint_values()[finger] > 0
    assert client.execute(closing).val == Code.SUCCESS
    assert client.joint_values()[finger] == pytest.approx(0.0)


def test_the_arm_and_its_hand_move_in_turn(rig):
    client, finger, names = rig.client, finger_of(rig), rig.arm.joint_names
    target = rig.arm.fk(rig.home + 0.3 * rig.turn)
    goal = at_pose(target, rig.arm.tip)
    goal.joint_constraints = at_joints([finger], [0.01]).joint_constraints
    planned = client.plan(rig.names.both, goal).planned_trajectory
    assert planned.joint_trajectory.joint_names == [*names, finger]
    steps = np.diff([point.positions for point in planned.joint_trajectory.points], axis=0) != 0
    assert not (steps[:, :-1].any(axis=1) & steps[:, -1]).any()
    assert client.execute(planned).val == Code.SUCCESS
    assert rig.arm.fk(rig.probe.joints(rig.arm)) == pytest.approx(target, abs=1e-4)
    assert client.joint_values()[finger] == pytest.approx(0.01)

    back = at_joints([*names, finger], [*rig.home, 0.0])
    assert client.move(rig.names.both, back).val == Code.SUCCESS
    values = client.joint_values()
    assert [values[name] for name in (*names, finger)] == pytest.approx([*rig.home, 0], abs=1e-4)

    # With nothing to do, the gripper gets no command: that would loosen a grip.
    there = at_joints([*names, finger], [values[name] for name in (*names, finger)])
    code = client.move(rig.names.both, there)
    assert code.val == Code.SUCCESS
    assert "gripper" not in getattr(code, "message", "")
