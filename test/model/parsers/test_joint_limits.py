import re

import numpy as np
import pytest
from support.urdf_text import URDF, changed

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
def arm_of(tmp_path):
    def read(text, urdf=URDF, **options):
        (tmp_path / "f.urdf").write_text(urdf)
        (tmp_path / "f.yaml").write_text(text)
        return Arm.from_urdf(tmp_path / "f.urdf", joint_limits=tmp_path / "f.yaml", **options)

    return read


@pytest.mark.parametrize(
    "wrappers",
    [(), ("/**", "ros__parameters", "robot_description_planning"), ("manager", "ros__parameters")],
)
def test_rates_replace_the_urdfs_and_positions_only_narrow_them(arm_of, wrappers):
    text = MOVEIT
    for key in reversed(wrappers):
        text = f"{key}:\n{text}".replace("\n", "\n  ")
    limits = arm_of(text).limits
    assert limits.lower.tolist() == [-np.inf, -np.pi / 4, 0]
    assert limits.upper.tolist() == [np.inf, 2.5, 0.4]
    assert limits.velocity.tolist() == [2, 3, 0.75]
    assert limits.acceleration.tolist() == [3, 5, 6]
    assert limits.jerk.tolist() == [np.inf, 100, np.inf]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("joint_limits", "joint_limit", "2: .*did you mean 'joint_limits'"),
        ("1e2", "1,5", "15: max_jerk: .*decimal point"),
        ("!degrees -45", "3", "11: elbow: leaves no room"),
        ("jerk_limits: true", "jerk_limits: ture", "14: .*true or false"),
    ],
)
def test_a_typing_error_is_an_error_with_its_line(arm_of, old, new, words):
    with pytest.raises(FileError, match=rf"f\.yaml:{words}"):
        arm_of(MOVEIT.replace(old, new))


@pytest.mark.parametrize(
    ("entry", "words", "limit", "value"),
    [
        ("elbow: {max_velocity: 0.5, has_jerk: false}", "'has_jerk' is ignored", "velocity", 0.5),
        ("elbow: {max_velocty: 0.5}", "did you mean 'max_velocity'", "velocity", 3),
        ("elbo: {max_velocity: 0.5}", "no such joint .did you mean 'elbow'", "velocity", 3),
        ("elbow: {has_velocity_limits: true}", "has no max_velocity", "velocity", 3),
        ("elbow: {max_acceleration: 0}", "must be above 0", "acceleration", 5),
        ("elbow: {max_velocity: 1, max_velocity: 2}", "twice", "velocity", 2),
        ("elbow: {max_velocity: 170}", "looks like degrees", "velocity", 170),
        ("elbow: {min_position: -45, max_position: 90}", "looks like degrees", "upper", 2.5),
        ("elbow: {max_position: 3}", "too wide", "upper", 2.5),
        ("elbow: {has_position_limits: false, max_position: 1}", "is false", "upper", 2.5),
        ("elbow: {has_soft_limits: true, soft_upper_limit: 1}", "as in MoveIt", "upper", 2.5),
        ("shoulder: {min_position: 0}", "needs both", "upper", 2.5),
        ("maker: 7", "no such joint", "velocity", 3),
    ],
)
def test_what_moveit_takes_is_taken_with_a_note(arm_of, entry, words, limit, value):
    arm = arm_of(f"joint_limits:\n  {entry}")
    (note,) = (note for note in arm.notes if "f.yaml" in note)
    assert re.search(rf"f\.yaml:2: .*{words}", note)
    assert getattr(arm.limits, limit)[1] == value


@pytest.mark.parametrize(
    "entry",
    [
        "elbow: {max_velocity: .inf, max_jerk: .nan}",
        "elbow: {has_position_limits: false, min_position: 0, max_position: 0.0}",
        "elbow: {max_position: 2.5001}",
        "flange: {has_velocity_limits: true, max_velocity: 0}",
        "elbow:",
    ],
)
def test_an_entry_that_changes_nothing_needs_no_note(arm_of, entry):
    arm = arm_of(f"joint_limits:\n  {entry}")
    assert (arm.notes, arm.limits.velocity[1], arm.limits.upper[1]) == ((), 3, 2.5)


def test_a_makers_section_is_passed_over(arm_of):
    arm = arm_of("maker: {a: 1}\njoint_limits: {elbow: {max_velocity: 1}}")
    assert arm.limits.velocity[1] == 1 and "'maker' is ignored" in arm.notes[0]
    assert "changes nothing" in arm_of("default_velocity_scaling_factor: 0.1").notes[0]


def test_the_urdfs_deceleration_outlasts_a_higher_acceleration(arm_of):
    urdf = changed('acceleration="5"', 'acceleration="5" deceleration="4"')
    assert arm_of("joint_limits: {elbow: {max_acceleration: 9}}", urdf).limits.acceleration[1] == 4


def with_safety(attributes, axis="1 0 0"):
    old = f'<axis xyz="{axis}"/>'
    return changed(old, f'{old}<safety_controller k_velocity="1" {attributes}/>')


@pytest.mark.parametrize(
    ("attributes", "version", "bounds"),
    [
        ('soft_lower_limit="-1" soft_upper_limit="1"', "1.0", (-1, 1)),
        ('soft_lower_limit="-9" soft_upper_limit="1"', "1.0", (-1.5, 1)),
        ('soft_upper_limit="1"', "1.0", (0, 1)),
        ('soft_upper_limit="1"', "1.2", (-1.5, 1)),
        ('soft_upper_limit="1,5"', "1.0", (-1.5, 2.5)),
    ],
)
def test_soft_limits_narrow_the_range_only_on_request(arm_of, attributes, version, bounds):
    urdf = changed("<robot ", f'<robot version="{version}" ', text=with_safety(attributes))
    for soft, expected in ((True, bounds), (False, (-1.5, 2.5))):
        limits = arm_of("joint_limits:", urdf, soft_limits=soft).limits
        assert (limits.lower[1], limits.upper[1]) == expected


def test_soft_limits_leave_a_continuous_joint_unbounded(arm_of):
    arm = arm_of("joint_limits:", with_safety("", axis="0 0 1"), soft_limits=True)
    assert (arm.notes, arm.limits.upper[0]) == ((), np.inf)


def test_soft_limits_that_leave_no_room_are_named(arm_of):
    assert "counts as 0" in arm_of("joint_limits:", with_safety(""), soft_limits=True).notes[0]
    with pytest.raises(FileError, match=r"f\.urdf:14: joint 'elbow': <safety_controller>"):
        arm_of("joint_limits:", with_safety('soft_lower_limit="1"'), soft_limits=True)


def test_a_file_that_repeats_the_hard_limits_leaves_the_soft_ones_in_force(arm_of):
    urdf = with_safety('soft_lower_limit="-1" soft_upper_limit="2"')
    text = "joint_limits: {elbow: {min_position: -1.5, max_position: 2.5}}"
    arm = arm_of(text, urdf, soft_limits=True)
    assert (arm.notes, arm.limits.lower[1], arm.limits.upper[1]) == ((), -1, 2)
