import numpy as np
import pytest
from support.urdf_text import URDF

from robotic_arm_ik import Arm
from robotic_arm_ik.base.errors import FileError

MOVEIT = """default_velocity_scaling_factor: 0.1
joint_limits:
  shoulder:
    has_velocity_limits: false
    max_velocity: 0
    has_acceleration_limits: true
    max_acceleration: 7
    has_deceleration_limits: true
    max_deceleration: -3
  elbow:
    has_position_limits: true
    min_position: !degrees -45
    max_position: 9
    has_jerk_limits: true
    max_jerk: 1e2
  slide: {max_velocity: 0.75}
  grip: {has_velocity_limits: true, max_velocity: 0.1}
"""


@pytest.fixture
def limits_of(tmp_path):
    def read(text):
        (tmp_path / "f.urdf").write_text(URDF)
        (tmp_path / "f.yaml").write_text(text)
        return Arm.from_urdf(tmp_path / "f.urdf", joint_limits=tmp_path / "f.yaml").limits

    return read


@pytest.mark.parametrize("wrappers", [(), ("/**", "ros__parameters", "robot_description_planning")])
def test_rates_replace_the_urdfs_and_positions_only_narrow_them(limits_of, wrappers):
    text = MOVEIT
    for key in reversed(wrappers):
        text = f"{key}:\n{text}".replace("\n", "\n  ")
    limits = limits_of(text)
    assert limits.lower.tolist() == [-np.inf, -np.pi / 4, 0]
    assert limits.upper.tolist() == [np.inf, 2.5, 0.4]
    assert limits.velocity.tolist() == [2, 3, 0.75]
    assert limits.acceleration.tolist() == [3, 5, 6]
    assert limits.jerk.tolist() == [np.inf, 100, np.inf]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("joint_limits", "joint_limit", "2: .*did you mean 'joint_limits'"),
        ("elbow", "elbo", "1[01]: .*did you mean 'elbow'"),
        ("max_jerk", "max_jerks", "15: elbow: .*did you mean 'max_jerk'"),
        ("    max_jerk: 1e2\n", "", "14: .*'elbow' needs max_jerk"),
        ("1e2", "1,5", "15: max_jerk: .*decimal point"),
        ("1e2", "0", "11: elbow: max_jerk must be above 0"),
        ("!degrees -45", "3", "11: elbow: leaves no room"),
        ("jerk_limits: true", "jerk_limits: ture", "14: .*true or false"),
        ("max_velocity: 0\n", "min_position: 0\n", "4: shoulder: .*both"),
        ("grip", "slide", "17: .*twice"),
    ],
)
def test_a_typing_error_is_an_error_with_its_line(limits_of, old, new, words):
    with pytest.raises(FileError, match=rf"f\.yaml:{words}"):
        limits_of(MOVEIT.replace(old, new))
