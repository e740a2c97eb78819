import numpy as np
import pytest
from support.arms import ALL_NAMES, load, random_configurations
from support.scenes import urdf
from support.torques import PinocchioTorques

from robotic_arm_ik import Arm, InputError
from robotic_arm_ik.lie import pose
from robotic_arm_ik.model.parsers.urdf import parse_robot
from robotic_arm_ik.planning import Payload

LOAD = 2.5, (0.02, -0.05, 0.1), [[0.03, 0.002, 0], [0.002, 0.02, -0.001], [0, -0.001, 0.04]]


def rod(mounting="0 0 0"):
    """3 kg and 2 m along x, hinged about y at one end: 4 kg m², and 29.43 N m when level."""
    inertial = '<origin xyz="1 0 0"/><mass value="3"/><inertia iyy="1" izz="1"/>'
    text = urdf(
        f'<link name="world"/><link name="base"/><link name="rod"><inertial>{inertial}</inertial>',
        '</link><joint name="mount" type="fixed"><parent link="world"/><child link="base"/>',
        f'<origin rpy="{mounting}"/></joint><joint name="hinge" type="continuous">',
        '<parent link="base"/><child link="rod"/><axis xyz="0 1 0"/></joint>',
    )
    return Arm(parse_robot(text), "base", "rod", tool=pose((2, 0, 0)))


@pytest.mark.parametrize("name", ALL_NAMES)
def test_torques_are_pinocchios(name):
    plain = load(name)
    arm = Arm(plain.robot, plain.base, plain.tip, pose((0.01, 0.02, 0.1), rpy=(0.3, -0.2, 1)))
    qs = random_configurations(arm, 5)
    rates, changes = np.random.default_rng(1).normal(0, 3, (2, *qs.shape))
    if not any(arm.robot.links[joint.child].inertial for joint in arm.joints if joint.moves):
        with pytest.raises(InputError, match="no <inertial>"):
            arm.torques(qs, rates, changes)
        return
    for payload, peer in (
        (0.0, PinocchioTorques(arm)),
        (Payload(*LOAD), PinocchioTorques(arm, *LOAD)),
    ):
        expected = np.array([peer.torques(*state) for state in zip(qs, rates, changes)])
        assert abs(arm.torques(qs, rates, changes, payload) - expected).max() < 1e-9
        assert abs(arm.torques(qs[0], rates[0], changes[0], payload) - expected[0]).max() < 1e-9


def test_worked_torques():
    arm = rod()
    assert arm.torques([0], [0], [0]) == pytest.approx([-29.43])
    assert arm.torques([np.pi / 2], [7], [2]) == pytest.approx([8])
    assert arm.torques([0], [0], [1], payload=5) == pytest.approx([24 - 29.43 - 98.1])
    assert arm.torques([0], [0], [1], payload=1) == pytest.approx([8 - 29.43 - 19.62])
    disc = Payload(1, centre=(-2, 0, 0), inertia=(0.25, 0.5, 0.25))
    assert arm.torques([0], [0], [1], disc) == pytest.approx([4.5 - 29.43])


def test_any_kind_of_array_gives_the_same_torques():
    arm, columns = load("industrial_arm"), np.arange(18.0).reshape(6, 3) % 3 + [0, 0, 1]
    expected = arm.torques(*columns.T.copy())
    frozen = np.broadcast_to(columns.T.copy(), (3, 6))
    for state in (columns.T, columns.T.astype(int), frozen, columns.T.tolist()):
        assert arm.torques(*state) == pytest.approx(expected, abs=1e-12)


def test_an_inertia_may_be_given_as_in_a_urdf():
    assert Payload(1, inertia=(0.03, 0.002, 0, 0.02, -0.001, 0.04)).inertia.tolist() == LOAD[2]


def test_gravity_points_down_in_the_root_link():
    assert rod(f"{np.pi} 0 0").torques([0], [0], [0]) == pytest.approx([29.43])
    assert rod(f"{np.pi / 2} 0 0").torques([0], [0], [0]) == pytest.approx([0])


@pytest.mark.parametrize(
    ("q_dot", "cause"),
    [(np.zeros(5), "shape"), (np.full(6, np.nan), "finite"), (np.zeros((2, 6)), "shape")],
)
def test_a_bad_state_is_refused(q_dot, cause):
    with pytest.raises(InputError, match=f"q_dot.*{cause}"):
        load("industrial_arm").torques(np.zeros(6), q_dot, np.zeros(6))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((-1,), "mass"),
        (("5",), "mass"),
        ((1, (0, 0)), "centre"),
        ((1, (0, 0, 1e4)), "centre"),
        ((1, (0, 0, 0), (1, -1, 1)), "negative"),
        ((1, (0, 0, 0), (1, 1e10, 1)), "at most"),
        ((1, (0, 0, 0), np.triu(np.ones((3, 3)))), "symmetric"),
    ],
)
def test_an_impossible_payload_is_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Payload(*arguments)


def test_effort_limits_come_from_the_urdf_or_the_limits_file(tmp_path):
    assert load("industrial_arm").effort_limits.tolist() == [250, 300, 150, 40, 30, 20]
    assert rod().effort_limits.tolist() == [np.inf]
    first, second = load("industrial_arm").joint_names[:2]
    (tmp_path / "limits.yaml").write_text(
        f"joint_limits:\n  {first}: {{has_effort_limits: true, max_effort: 80}}\n"
        f"  {second}: {{has_effort_limits: false, max_effort: 5}}\n"
    )
    arm = Arm.from_urdf("industrial_arm", joint_limits=tmp_path / "limits.yaml")
    assert arm.effort_limits[:2].tolist() == [80, 300]
