import pickle

import numpy as np
import pytest

from robotic_arm_ik import InputError, Limits, lie
from robotic_arm_ik.base.checks import as_array, as_number, as_pose, as_poses, as_positive

POSE = lie.pose((1, 2, 3), rpy=(0.3, -1, 2))


def test_arrays_come_out_fresh_writable_and_contiguous():
    given = np.arange(6.0).reshape(2, 3).T
    given.flags.writeable = False
    array = as_array(given, "a", (None, 2))
    assert np.array_equal(array, given) and not np.shares_memory(array, given)
    assert array.flags.c_contiguous and array.flags.writeable


@pytest.mark.filterwarnings("ignore:Creating an ndarray from ragged")
@pytest.mark.parametrize(
    "value", [None, "12", [[1, 2], [3]], [1j, 0], {1, 2}, [1, np.inf], [1, 2, 3], [10**400, 0]]
)
def test_what_is_not_two_finite_numbers_is_refused_by_name(value):
    with pytest.raises(InputError, match=r"^pair"):
        as_array(value, "pair", (2,))


def test_numbers_are_held_to_their_range():
    assert as_number(np.float32(0.5), "x", 0, 1) == 0.5
    with pytest.raises(InputError, match="between 0 and 1, not 2"):
        as_number(2, "x", 0, 1)
    with pytest.raises(InputError, match="above 0"):
        as_positive(0, "x")


@pytest.mark.parametrize("rounded", [POSE.astype(np.float32), POSE.round(6)])
def test_a_rounded_pose_is_made_rigid(rounded):
    pose = as_pose(rounded)
    assert pose[:3, :3].T @ pose[:3, :3] == pytest.approx(np.eye(3), abs=1e-14)
    assert pose == pytest.approx(POSE, abs=1e-6)


@pytest.mark.parametrize(
    "factors", [(1.001, 1, 1, 1), (-1, 1, 1, 1), (1, 1, 1, 2), (0, 0, 0, 1), (1e200, 1e200, 1, 1)]
)
def test_a_matrix_that_is_not_rigid_is_refused_by_index(factors):
    with pytest.raises(InputError, match=r"poses\[1\] is not a rigid transform"):
        as_poses([POSE, POSE * factors])


def test_limits_broadcast_and_default_to_none():
    limits = Limits(velocity=2, acceleration=[1, 3])
    assert limits.velocity.tolist() == [2, 2] and limits.lower.tolist() == [-np.inf] * 2
    assert Limits(jerk=5).for_joints(3).jerk.tolist() == [5, 5, 5]
    assert repr(pickle.loads(pickle.dumps(limits))) == repr(limits)


def test_half_speed_is_a_quarter_of_the_acceleration():
    slow = Limits(-1, 1, 8, 8, 8).scaled(0.5)
    assert (slow.upper, slow.velocity, slow.acceleration, slow.jerk) == (1, 4, 2, 1)


@pytest.mark.parametrize(
    ("bounds", "cause"),
    [
        ({"lower": [0, 2], "upper": 1}, "joint 1 has no room"),
        ({"velocity": 0}, "above 0"),
        ({"jerk": np.nan}, "jerk limit"),
        ({"velocity": [1, 2], "jerk": [1, 2, 3]}, "one length"),
    ],
)
def test_bad_limits_are_refused(bounds, cause):
    with pytest.raises(InputError, match=cause):
        Limits(**bounds)
