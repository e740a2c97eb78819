import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.arms import ALL_NAMES, PinocchioArm, load, random_configurations, source

from robotic_arm_ik import Arm, InputError, lie
from robotic_arm_ik.model.kinematic_tree import KinematicTree
from robotic_arm_ik.model.robot_state import RobotState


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


def random_positions(robot, seed=0):
    values = np.random.default_rng(seed).uniform(-1, 1, len(robot.drivers))
    return dict(zip(robot.drivers, values))


@pytest.mark.parametrize("name", ALL_NAMES)
def test_every_link_is_where_the_product_of_its_joints_puts_it(name):
    robot = load(name).robot
    positions = random_positions(robot)
    poses = robot.link_poses(positions)
    for link in robot.links:
        expected = np.eye(4)
        for joint in robot.joints_to(link):
            value, motion = robot.joint_value(joint, positions) * joint.moves, np.eye(4)
            if joint.kind == "prismatic":
                motion[:3, 3] = joint.axis * value
            else:
                motion[:3, :3] = Rotation.from_rotvec(joint.axis * value).as_matrix()
            expected = expected @ joint.origin @ motion
        assert poses[link] == pytest.approx(expected, abs=1e-12)
        assert RobotState(robot, positions).link_pose(link) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("name", ALL_NAMES)
@pytest.mark.parametrize("end", ["base", "tip"])
def test_link_jacobians_agree_with_finite_differences_from_any_base(name, end):
    arm = load(name)
    robot, base = arm.robot, getattr(arm, end)
    positions = random_positions(robot)
    kinematics = KinematicTree(robot.joints, base, arm.joint_names).kinematics(
        robot.links, positions
    )
    q, q_dot = random_configurations(arm, 2)
    (poses,), (columns,) = kinematics.jacobians(q[None])
    in_root = robot.link_poses({**positions, **dict(zip(arm.joint_names, q))})
    expected = np.linalg.inv(in_root[base]) @ [in_root[link] for link in robot.links]
    assert poses == pytest.approx(expected, abs=1e-12)
    before, after = kinematics.poses(np.array([q - 1e-6 * q_dot, q + 1e-6 * q_dot]))
    rates = (after - before) / 2e-6
    spin = rates[:, :3, :3] @ poses[:, :3, :3].transpose(0, 2, 1)
    twists = np.column_stack([spin[:, 2, 1], spin[:, 0, 2], spin[:, 1, 0], rates[:, :3, 3]])
    assert q_dot @ columns == pytest.approx(twists, abs=1e-6)


def test_a_robot_state_moves_some_joints_and_keeps_the_others():
    robot = load("desk_arm").robot
    state = RobotState(robot, random_positions(robot))
    names, rows = list(robot.drivers)[2::-2], np.array([[0.1, 0.2], [-0.3, 0.4]])
    for row, pose in zip(rows, state.link_pose("right_finger", names, rows)):
        moved = state.with_values(names, row)
        assert moved.values(names).tolist() == row.tolist()
        assert pose == pytest.approx(robot.link_poses(moved.positions)["right_finger"], abs=1e-12)
    assert state.positions == random_positions(robot)
