"""A home that is free, and links that overlap by design."""

import numpy as np
import pytest
from support.arms import load
from support.scenes import joint, link, urdf

from robotic_arm_ik import Arm, Planner, lie
from robotic_arm_ik.collision import Box, Scene


def arm_from(folder, *elements):
    (folder / "arm.urdf").write_text(urdf(*elements))
    return Arm.from_urdf(folder / "arm.urdf", tip="tool0")


def beside_a_ball(folder, at, radius=0.06):
    """An arm of three joints, with a ball on its base."""
    rod = '<box size="0.02 0.02 0.2"/>'
    return arm_from(
        folder,
        link("base", f'<sphere radius="{radius}"/>', " ".join(map(str, at))),
        link("turret", '<sphere radius="0.01"/>'),
        link("upper", rod, "0 0 0.15"),
        link("tool0", rod, "0 0 0.15"),
        joint("j1", "revolute", "base", "turret"),
        joint("j2", "revolute", "turret", "upper", "0 1 0", "0 0 0.1"),
        joint("j3", "revolute", "upper", "tool0", "0 1 0", "0 0 0.3"),
    )


def test_the_home_gives_way_to_the_robots_own_links(tmp_path):
    clear = beside_a_ball(tmp_path, (0, 0, -5))
    assert np.array_equal(clear.home, clear.default_seed)
    arm = beside_a_ball(tmp_path, (clear.fk(clear.home) @ lie.pose((0, 0, 0.15)))[:3, 3])
    home, scene = arm.home, Scene(arm)
    assert scene.in_collision(arm.default_seed) and not scene.in_collision(home)
    assert (arm.limits.lower < home).all() and (home < arm.limits.upper).all()
    assert Planner(arm, scene).to_joints(home + 1e-3, home).success


@pytest.mark.parametrize("name", ["industrial_arm", "cobot", "desk_arm"])
def test_a_home_that_is_free_stays_as_it_is(name):
    assert np.array_equal(load(name).home, load(name).default_seed)


def test_a_refusal_for_two_links_says_that_an_srdf_can_allow_them(tmp_path):
    tube = '<box size="0.1 0.1 0.6"/>'
    arm = arm_from(
        tmp_path,
        *(link(name, tube) for name in ("outer", "middle", "tool0")),
        joint("first", "prismatic", "outer", "middle"),
        joint("second", "prismatic", "middle", "tool0"),
    )
    out, nested = np.array([0.5, 0.5]), np.array([0.1, 0.1])
    planner = Planner(arm, Scene(arm))
    pose = arm.fk(nested)
    for plan in (
        planner.to_joints(nested, out),
        planner.to_pose(pose, out),
        planner.along(pose, out),
    ):
        assert plan.status == "collision"
        assert "outer and tool0 overlap by design, an SRDF can allow" in plan.message
        assert plan.message.endswith("<disable_collisions>")
    srdf = '<robot><disable_collisions link1="outer" link2="tool0"/></robot>'
    scene = Scene(arm, srdf)
    assert Planner(arm, scene).to_joints(nested, out).success
    scene.add("lid", Box((1, 1, 0.1)), lie.pose((0, 0, 1)))
    plan = Planner(arm, scene).to_joints(out, nested)
    assert plan.status == "collision" and "SRDF" not in plan.message
