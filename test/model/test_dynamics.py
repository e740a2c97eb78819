import numpy as np
import pytest
from support.arms import ALL_NAMES, PinocchioArm, load, random_configurations
from support.meshed_arms import MESHED, files
from support.scenes import gantry, joint, link, urdf

from robotic_arm_ik import Arm, InputError
from robotic_arm_ik.model.dynamics import effective_mass, impact, link_twists, mass_matrix
from robotic_arm_ik.model.parsers.urdf import parse_robot

X, Y = (1, 0, 0), (0, 1, 0)


def rod():
    """3 kg and 2 m, hinged at one end: its inertia is 4 kg m², so 1 kg is felt at its tip."""
    inertial = '<origin xyz="1 0 0"/><mass value="3"/><inertia iyy="1" izz="1"/>'
    body = f'<link name="rod"><inertial>{inertial}</inertial></link>'
    return Arm(parse_robot(urdf(link("base"), body, joint("hinge", "revolute", "base", "rod"))))


@pytest.mark.parametrize("name", [*ALL_NAMES, *MESHED])
def test_the_mass_matrix_is_pinocchios(name):
    arm = Arm.from_urdf(files(name)[0], tip=MESHED[name][3]) if name in MESHED else load(name)
    peer = PinocchioArm(arm)
    at_zero = dict.fromkeys(arm.robot.drivers, 0.0)
    for q in random_configurations(arm, 3):
        upper = np.triu(np.atleast_2d(peer.pin.crba(peer.model, peer.data, peer.configuration(q))))
        expected = peer.folding().T @ (upper + np.triu(upper, 1).T) @ peer.folding()
        if not expected.any():
            with pytest.raises(InputError, match="no <inertial>"):
                mass_matrix(arm, q)
        else:
            assert mass_matrix(arm, q, at_zero) == pytest.approx(expected, abs=1e-9)


def test_worked_effective_masses():
    assert effective_mass(rod(), [0], (2, 0, 0), Y) == pytest.approx(1)
    assert effective_mass(rod(), [0], (1, 0, 0), (0, -5, 0)) == pytest.approx(4)
    assert effective_mass(rod(), [0], (2, 0, 0), X) == np.inf
    assert effective_mass(rod(), [0], (2, 0, 0), Y, "base") == np.inf


def test_a_worked_impact():
    blow = impact(rod(), [0], [1.5], (2, 0, 0), Y, restitution=0.5)
    assert (blow.speed, blow.impulse, blow.energy) == pytest.approx((3, 4.5, 4.5))
    assert blow.energy_lost == pytest.approx(3.375)
    assert impact(rod(), [0], [1.5], (2, 0, 0), Y, other_mass=1).impulse == pytest.approx(1.5)
    assert impact(rod(), [0], [-1.5], (2, 0, 0), Y).impulse == 0


def test_an_impact_reverses_the_point_and_costs_the_energy_that_it_says():
    arm, rng = load("cobot"), np.random.default_rng(0)
    for q in random_configurations(arm, 10):
        q_dot, restitution, point = rng.normal(size=7), rng.random(), arm.fk(q)[:3, 3]
        jacobian, inertia = arm.jacobian(q)[3:], mass_matrix(arm, q)
        assert link_twists(arm, q, q_dot)["tool0"] == pytest.approx(arm.twist(q, q_dot, "spatial"))
        normal = jacobian @ q_dot / np.linalg.norm(jacobian @ q_dot)
        blow = impact(arm, q, q_dot, point, normal, restitution=restitution)
        after = q_dot - np.linalg.solve(inertia, normal @ jacobian * blow.impulse)
        assert normal @ jacobian @ after == pytest.approx(-restitution * blow.speed)
        lost = (q_dot @ inertia @ q_dot - after @ inertia @ after) / 2
        assert blow.energy_lost == pytest.approx(lost)


def test_bad_input_is_named():
    with pytest.raises(InputError, match="no <inertial>"):
        mass_matrix(gantry(), [0, 0, 0])
    with pytest.raises(InputError, match="restitution"):
        impact(rod(), [0], [1], X, Y, restitution=2)
    with pytest.raises(InputError, match="direction"):
        effective_mass(rod(), [0], X, (0, 0, 0))
