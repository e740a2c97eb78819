"""The joints at a cloud's stamp."""

import math

import pytest

from robotic_arm_ik import InputError
from robotic_arm_ik.model.parsers.urdf import parse_robot
from robotic_arm_ik.ros.camera.joint_history import JointHistory

ROBOT = parse_robot(
    """<robot name="r"><link name="a"/><link name="b"/><link name="c"/>
    <joint name="turn" type="continuous"><parent link="a"/><child link="b"/></joint>
    <joint name="jaw" type="prismatic"><parent link="b"/><child link="c"/>
      <limit lower="0" upper="1" velocity="1" effort="1"/></joint></robot>"""
)


def test_it_interpolates_across_a_wrap_and_holds_a_joint_that_is_seldom_reported():
    history = JointHistory(ROBOT)
    history.add(["jaw", "other"], [0.3, 9.0], 1.0)
    history.add(["turn"], [3.1], 10.0)
    history.add(["turn"], [math.nan], 10.05)
    assert not history.has_reached(10.025, ["turn"])
    history.add(["turn"], [3.3 - math.tau], 10.1)
    assert history.has_reached(10.025, ["turn"])
    assert history.at(10.025, ["turn"], 0.5) == pytest.approx({"turn": 3.15, "jaw": 0.3})
    assert history.at(10.0, ["turn"], 0.5)["turn"] == 3.1


@pytest.mark.parametrize("stamp", [9.9, 10.5, 11.1])
def test_it_guesses_nothing_before_between_or_after_distant_states(stamp):
    history = JointHistory(ROBOT)
    history.add(["turn"], [0.0], 10.0)
    history.add(["turn"], [1.0], 11.0)
    with pytest.raises(InputError, match="turn"):
        history.at(stamp, ["turn"], 0.5)


def test_it_starts_again_when_the_clock_does():
    history = JointHistory(ROBOT)
    for stamp in (50.0, 50.1, 0.1, 0.2):
        history.add(["turn"], [stamp], stamp)
    assert history.at(0.15, ["turn"], 0.5)["turn"] == pytest.approx(0.15)
