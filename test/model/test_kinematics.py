import numpy as np
import pytest
from support.arms import ALL_NAMES, PinocchioArm, load, random_configurations, source

from robotic_arm_ik import Arm, InputError, lie


@pytest.mark.parametrize("name", ALL_NAMES)
def test_fk_and_jacobians_agree_with_pinocchio(name):
    arm = load(name)
    reference = PinocchioArm(arm)
    for q in random_configurations(arm, 25):
        pose, body = reference.fk(q), reference.body_jacobian(q)
        action = reference.pin.SE3(pose).action
        spatial = np.roll(action @ np.roll(body, 3, axis=0), 3, axis=0)
        aligned = np.vstack([pose[:3, :3] @ body[:3], pose[:3, :3] @ body[3:]])
        assert np.abs(arm.fk(q) - pose).max() < 1e-12
        for kind, expected in (("body", body), ("spatial", spatial), ("aligned", aligned)):
            assert np.abs(arm.jacobian(q, kind) - expected).max() < 1e-12


@pytest.mark.parametrize("name", ALL_NAMES)
def test_twists_of_a_tool_agree_with_finite_differences(name):
    arm = Arm.from_urdf(*source(name), tool=lie.pose((0.1, -0.05, 0.2), rpy=(0.3, 1, -2)))
    q, q_dot = random_configurations(arm, 2)
    pose = arm.fk(q)
    rate = (arm.fk(q + 1e-6 * q_dot) - arm.fk(q - 1e-6 * q_dot)) / 2e-6
    for kind, matrix in (
        ("body", np.linalg.inv(pose) @ rate),
        ("spatial", rate @ np.linalg.inv(pose)),
    ):
        expected = [matrix[2, 1], matrix[0, 2], matrix[1, 0], *matrix[:3, 3]]
        assert arm.twist(q, q_dot, kind) == pytest.approx(expected, abs=1e-6)
    assert arm.twist(q, q_dot, "aligned")[3:] == pytest.approx(rate[:3, 3], abs=1e-6)


@pytest.mark.parametrize("name", ALL_NAMES)
def test_the_tree_agrees_with_the_chain(name):
    arm = load(name)
    (q,) = random_configurations(arm, 1)
    poses = arm.robot.link_poses(dict(zip(arm.joint_names, q)))
    assert np.linalg.inv(poses[arm.base]) @ poses[arm.tip] == pytest.approx(arm.fk(q), abs=1e-12)


@pytest.mark.parametrize("name", ALL_NAMES)
def test_home_is_inside_the_limits_and_not_singular(name):
    arm = load(name)
    assert (arm.limits.lower < arm.home).all() and (arm.home < arm.limits.upper).all()
    assert np.linalg.svd(arm.jacobian(arm.home), compute_uv=False).min() > 0.03


def test_any_kind_of_array_works_and_is_left_alone():
    arm = load("industrial_arm")
    q = np.array([1.0, 0, -1, 0, 1, 2])
    frozen = np.repeat(q, 2)[::2]
    frozen.flags.writeable = False
    for given in (q.tolist(), q.astype(int), q.astype(np.float32), frozen):
        assert np.array_equal(arm.fk(given), arm.fk(q))
    assert np.array_equal(arm.fk([q, 2 * q]), [arm.fk(q), arm.fk(2 * q)])


@pytest.mark.parametrize(
    ("q", "cause"),
    [([0] * 5, "shape"), ([0, 0, np.nan, 0, 0, 0], r"q\[2\] is nan"), (["1"] * 6, "real numbers")],
)
def test_a_bad_configuration_is_refused(q, cause):
    with pytest.raises(InputError, match=cause):
        load("industrial_arm").fk(q)
