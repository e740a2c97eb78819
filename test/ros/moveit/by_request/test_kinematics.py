"""compute_ik, compute_fk and check_state_validity."""

import math

import numpy as np
import pytest

pytest.importorskip("moveit_msgs")

from moveit_msgs import msg
from support.moveit import (
    Code,
    apply_scene,
    at_joints,
    box,
    scene_diff,
    state,
)
from support.moveit_requests import (
    ARM,
    HOME,
    NAMES,
    fk,
    ik,
    validity,
)

from robotic_arm_ik import lie

pytestmark = pytest.mark.compiled


def test_ik_follows_seeds_constraints_and_collisions(probe):
    q = HOME + 0.3
    flipped, target = q * [1, 1, 1, 1, -1, 1] - [0, 0, 0, np.pi, 0, np.pi], ARM.fk(q)
    assert ik(probe, target)[1] == pytest.approx(q, abs=1e-5)
    assert ik(probe, target, robot_state=state(ARM, flipped))[1] == pytest.approx(flipped, abs=1e-5)
    wrist = at_joints(["joint_5"], [flipped[4]], 0.1)
    assert ik(probe, target, constraints=wrist)[1][4] == pytest.approx(flipped[4], abs=1e-5)
    relative = lie.inverse(ARM.fk(HOME)) @ target
    assert ik(probe, relative, frame="tool0")[1] == pytest.approx(q, abs=1e-4)
    bent = HOME + np.array([0, 0, 0, 0.2, 0.3, 0.1])
    assert ik(probe, ARM.fk(bent), group="wrist", ik_link_name="tool0")[1] == pytest.approx(
        bent, abs=1e-4
    )

    assert apply_scene(probe, scene_diff(box("crate", target)))
    assert ik(probe, target)[0] == Code.SUCCESS
    assert ik(probe, target, avoid_collisions=True)[0] == Code.NO_IK_SOLUTION


@pytest.mark.parametrize(
    ("fields", "code"),
    [
        ({"group": "leg"}, Code.INVALID_GROUP_NAME),
        ({"group": "apart"}, Code.INVALID_GROUP_NAME),
        ({"ik_link_name": "toe"}, Code.INVALID_LINK_NAME),
        ({"ik_link_name": "link_2"}, Code.INVALID_LINK_NAME),
        ({"frame": "moon"}, Code.FRAME_TRANSFORM_FAILURE),
        ({"robot_state": state(ARM, HOME * math.nan)}, Code.INVALID_ROBOT_STATE),
        ({"robot_state": state(ARM, HOME[:3])}, Code.INVALID_ROBOT_STATE),
        ({"constraints": at_joints(["joint_1"], [1.0])}, Code.NO_IK_SOLUTION),
        (
            {"constraints": msg.Constraints(visibility_constraints=[msg.VisibilityConstraint()])},
            Code.INVALID_GOAL_CONSTRAINTS,
        ),
    ],
)
def test_ik_refusals(probe, fields, code):
    assert ik(probe, ARM.fk(HOME), **fields)[0] == code


def test_compute_fk_gives_the_poses_of_links(probe):
    q = HOME + 0.4
    links = ARM.robot.link_poses(dict(zip(NAMES, q)))
    code, poses = fk(probe, ["tool0", "link_3"], "link_1", robot_state=state(ARM, q))
    assert code == Code.SUCCESS
    expected = [np.linalg.inv(links["link_1"]) @ links[name] for name in ("tool0", "link_3")]
    assert np.array(poses) == pytest.approx(np.array(expected))
    assert fk(probe, ["tool0"])[1][0] == pytest.approx(ARM.fk(HOME), abs=1e-5)
    assert fk(probe, [])[0] == fk(probe, ["tool0", "toe"])[0] == Code.INVALID_LINK_NAME
    assert fk(probe, ["tool0"], "moon")[0] == Code.FRAME_TRANSFORM_FAILURE


def test_validity_gives_contacts_and_constraint_results(probe):
    assert validity(probe, HOME).valid
    assert not validity(probe, HOME, group_name="leg").valid
    answer = validity(probe, HOME, constraints=at_joints(NAMES[:2], HOME[:2] + np.array([0, 0.5])))
    assert not answer.valid and [part.result for part in answer.constraint_result] == [True, False]
    assert answer.constraint_result[1].distance == pytest.approx(0.5)
    assert apply_scene(probe, scene_diff(box("crate", ARM.fk(HOME))))
    answer = validity(probe, HOME, group_name="arm")
    contact = answer.contacts[0]
    assert not answer.valid and contact.depth > 0
    assert (contact.contact_body_2, contact.body_type_2) == ("crate", contact.WORLD_OBJECT)
    assert contact.position.z == pytest.approx(ARM.fk(HOME)[2, 3], abs=0.06)
