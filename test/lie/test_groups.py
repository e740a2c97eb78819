import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.linalg import expm
from scipy.spatial.transform import Rotation

from robotic_arm_ik import InputError, lie

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)

vectors = st.tuples(*[st.floats(-3, 3)] * 3).map(np.array)
axes = vectors.filter(lambda v: np.linalg.norm(v) > 1e-3).map(lambda v: v / np.linalg.norm(v))
small = st.floats(-17, -2).map(lambda exponent: 10**exponent)
angles = st.one_of(st.sampled_from([0.0, 1e-200, np.pi]), small, small.map(lambda e: np.pi - e))
angles |= st.floats(0, np.pi)
twists = st.builds(lambda axis, angle, v: np.r_[axis * angle, v], axes, angles, vectors)


def hat(twist):
    matrix = np.zeros((4, 4))
    matrix[:3, :3], matrix[:3, 3] = np.cross(np.eye(3), twist[:3]), twist[3:]
    return matrix


poses = twists.map(lambda twist: lie.exp(twist))


def close(a, b, tolerance=1e-12):
    return np.abs(a - b).max() < tolerance


@seeded
@given(twists)
def test_exp_agrees_with_scipy(twist):
    assert close(lie.exp(twist), expm(hat(twist)))
    assert close(lie.exp(twist[:3]), Rotation.from_rotvec(twist[:3]).as_matrix())


@seeded
@given(twists)
def test_log_undoes_exp(twist):
    pose, angle = lie.exp(twist), np.linalg.norm(twist[:3])
    back = lie.log(pose)
    assert close(lie.exp(back), pose)
    assert np.linalg.norm(back[:3]) == pytest.approx(angle, rel=1e-9, abs=1e-100)
    assert close(lie.log(pose[:3, :3]), back[:3])
    if angle < np.pi - 1e-12:  # at π itself, either sign of the axis is right
        assert close(back, twist)


def test_exp_log_and_adjoint_agree_with_pinocchio():
    pin = pytest.importorskip("pinocchio")
    for twist in np.random.default_rng(0).uniform(-1.7, 1.7, (100, 6)):
        theirs = pin.exp6(np.roll(twist, 3))
        assert close(lie.exp(twist), theirs.homogeneous)
        assert close(lie.log(theirs.homogeneous), np.roll(pin.log6(theirs).vector, 3), 1e-10)
        assert close(lie.adjoint(theirs.homogeneous), np.roll(theirs.action, 3, axis=(0, 1)))


@seeded
@given(poses, poses, twists)
def test_the_laws_of_inverse_and_adjoint(a, b, twist):
    assert close(a @ lie.inverse(a), np.eye(4))
    assert close(lie.inverse(a[:3, :3]), a[:3, :3].T)
    assert close(lie.adjoint(a) @ lie.adjoint(b), lie.adjoint(a @ b))
    assert close(lie.adjoint(lie.inverse(a)) @ lie.adjoint(a), np.eye(6))
    assert close(hat(lie.adjoint(a) @ twist), a @ hat(twist) @ np.linalg.inv(a))


def test_the_worked_twist():
    pose = lie.pose((1, 2, 0), rpy=(0, 0, np.pi / 2))
    kinds = {
        "body": (0, 0, 2, 1, 0, 0),
        "spatial": (0, 0, 2, 4, -1, 0),
        "aligned": (0, 0, 2, 0, 1, 0),
    }
    assert close(lie.adjoint(pose) @ kinds["body"], kinds["spatial"])
    for source, twist in kinds.items():
        for target, expected in kinds.items():
            assert close(lie.convert_twist(twist, pose, source, target), expected)


@seeded
@given(poses)
def test_quaternions_are_scipys(pose):
    quaternion = lie.quaternion(pose)
    assert quaternion[3] >= 0
    assert close(Rotation.from_quat(quaternion).as_matrix(), pose[:3, :3])
    assert close(lie.pose(pose[:3, 3], quaternion=-1.01 * quaternion), pose)


@seeded
@given(vectors, st.sampled_from([-1, 1]), angles)
def test_rpy_gives_the_rotation_back_even_when_pitched_straight_up(angles, side, off):
    angles[1] = side * (np.pi / 2 - off)
    pose = lie.pose(rpy=angles)
    assert close(pose[:3, :3], Rotation.from_euler("xyz", angles).as_matrix())
    noisy = lie.exp([1, 2, 3, 0, 0, 0]) @ (lie.exp([-1, -2, -3, 0, 0, 0]) @ pose)
    assert close(lie.pose(rpy=lie.rpy(noisy)), pose, 1e-11)


@pytest.mark.parametrize("rpy", [(np.pi, 0, 0), (0.1, -0.2, 3), (0.5, np.pi / 2, 0)])
def test_plain_angles_come_back_as_they_were_given(rpy):
    assert close(lie.rpy(lie.pose(rpy=rpy)), rpy)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: lie.exp([0] * 5), "shape"),
        (lambda: lie.exp([1e200, 0, 0, 0, 0, 0]), "too large"),
        (lambda: lie.log(np.diag([1, 1, -1])), "right-handed"),
        (lambda: lie.inverse(2 * np.eye(4)), "not a rigid transform"),
        (lambda: lie.pose(quaternion=(0, 0, 0, 0)), "length zero"),
        (lambda: lie.pose(quaternion=(0, 0, 0, 1), rpy=(0, 0, 0)), "not both"),
        (lambda: lie.convert_twist([0] * 6, np.eye(4), "body", "space"), "body, spatial, aligned"),
    ],
)
def test_bad_input_is_refused(call, cause):
    with pytest.raises(InputError, match=cause):
        call()
