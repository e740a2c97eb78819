import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.sequences import assert_playable, down

from robotic_arm_ik import InputError
from robotic_arm_ik.planning import MoveC, MoveL

pytestmark = pytest.mark.compiled
RADIUS = 0.1


def on_circle(degrees, yaw=0.0):
    """On the circle about (0.6, 0) that starts at (0.5, 0)."""
    angle = np.radians(degrees)
    return down(0.6 - RADIUS * np.cos(angle), -RADIUS * np.sin(angle), yaw=np.radians(yaw))


def angles_and_yaws(arm, plan):
    """Along the move: the angle on that circle and the tool's yaw, in degrees."""
    poses = arm.fk(plan.trajectory(np.linspace(0, plan.trajectory.duration, 2000)))
    x, y, z = (poses[:, :3, 3] - (0.6, 0, 0.3)).T
    assert np.hypot(np.hypot(x, y) - RADIUS, z).max() < 1e-5
    assert abs(poses[:, 2, 2] + 1).max() < 1e-8
    turns = np.arctan2(-y, -x), np.arctan2(poses[:, 1, 0], poses[:, 0, 0])
    return np.degrees(np.unwrap(turns))


@pytest.mark.parametrize(
    ("via", "end"), [(2, 5), (30, 90), (90, 180), (10, 300), (200, 355), (-90, -270)]
)
def test_an_arc_keeps_to_its_circle_and_turns_the_tool_evenly(arm, planner, start, via, end):
    plan = planner.sequence([MoveC(on_circle(via)[:3, 3], on_circle(end, yaw=60))], start)
    assert_playable(planner, plan)
    angles, yaws = angles_and_yaws(arm, plan)
    assert angles[-1] == pytest.approx(end)
    assert (np.diff(angles) * np.sign(end)).min() > -1e-6
    assert yaws == pytest.approx(60 * angles / end, abs=0.01)


def test_with_a_via_pose_the_tool_follows_the_arc_beyond_a_half_turn(arm, planner, start):
    move = MoveC(on_circle(-100, yaw=-100), on_circle(-250, yaw=-250), speed=0.1)
    angles, yaws = angles_and_yaws(arm, planner.sequence([move], start))
    assert yaws == pytest.approx(angles, abs=0.01)


def test_the_tool_passes_a_via_pose_smoothly_and_without_a_wide_swing(arm, planner, start):
    via = on_circle(30)
    via[:3, :3] = Rotation.from_rotvec((0.3, 0.1, 0)).as_matrix() @ via[:3, :3]
    plan = planner.sequence([MoveC(via, on_circle(180), speed=0.05)], start)
    assert_playable(planner, plan)
    assert plan.slowdowns == ()
    poses = arm.fk(plan.trajectory(np.linspace(0, plan.trajectory.duration, 20_000)))
    assert abs(poses - via).max(axis=(1, 2)).min() < 2e-4
    assert np.arccos(-poses[:, 2, 2].clip(-1, 1)).max() < 1.1 * np.hypot(0.3, 0.1)


@pytest.mark.parametrize(
    ("via", "end"),
    [
        ((0.6, 0, 0.3), down(0.7, 0)),
        ((0.8, 0, 0.3), down(0.7, 0)),
        ((0.7, 0, 0.3), down(0.5, 0)),
        ((0.5, 0, 0.3), down(0.7, 0)),
        ((0.5, 0, 0.3), down(0.5, 0)),
    ],
)
def test_three_points_in_a_line_are_refused_by_name(planner, start, via, end):
    with pytest.raises(InputError, match=r"step 2 \(MoveC\): .* are in a line"):
        planner.sequence([MoveL(down(0.5, 0)), MoveC(via, end)], start)


@pytest.mark.parametrize("end", [down(0.5, 0.0002), down(0.5, 0, 0.2998)])
def test_a_full_circle_does_not_get_its_plane_from_a_rounded_end(planner, start, end):
    with pytest.raises(InputError, match=r"step 2 \(MoveC\): .* two arcs for a full circle"):
        planner.sequence([MoveL(down(0.5, 0)), MoveC((0.6, 0, 0.3), end)], start)


@pytest.mark.parametrize("side", [1, -1])
def test_a_half_turn_goes_the_way_round_that_the_wrist_allows(arm, planner, start, side):
    q = start.copy()
    q[5] = 4.0 * side
    for turn in np.pi - 1e-4, 1e-4 - np.pi:
        pose = arm.fk(q)
        pose[:3, :3] = pose[:3, :3] @ Rotation.from_rotvec((0, 0, turn)).as_matrix()
        plan = planner.sequence([MoveL(pose)], q)
        assert plan.end[5] == pytest.approx((4.0 - np.pi) * side, abs=1e-3)
