import numpy as np
import pytest
from scipy.linalg import expm, logm
from scipy.spatial.transform import Rotation
from support.arms import ALL_NAMES, load
from support.curves import as_controlled, assert_within, largest_step, sample_times, usage

from robotic_arm_ik import Arm, IKSolver, Limits, Planner
from robotic_arm_ik.base.resources import data_folder

pytestmark = pytest.mark.compiled
both_profiles = pytest.mark.parametrize("profile", ["minimum_snap", "constant_acceleration"])
BENT = np.array([0.0, 0.3, 0.4, 0.0, 0.8, 0.0])


@pytest.fixture(scope="module")
def arm():
    return load("industrial_arm")


def shifted(pose, xyz, turn=(0, 0, 0)):
    moved = pose.copy()
    moved[:3, 3] += xyz
    moved[:3, :3] = Rotation.from_rotvec(turn).as_matrix() @ pose[:3, :3]
    return moved


def off_line(poses, start, end):
    """The greatest distance and angle from the line with an even turn."""
    step, offsets = end[:3, 3] - start[:3, 3], poses[:, :3, 3] - start[:3, 3]
    shares = (offsets @ step / (step @ step)).clip(0, 1)[:, None]
    first, last, actual = (Rotation.from_matrix(p[..., :3, :3]) for p in (start, end, poses))
    wanted = Rotation.from_rotvec(shares * (last * first.inv()).as_rotvec()) * first
    distances = np.linalg.norm(offsets - shares * step, axis=1)
    return distances.max(), (actual * wanted.inv()).magnitude().max()


def tool_speeds(arm, move):
    t = np.linspace(0, move.duration, 300)
    return np.array([np.linalg.norm(arm.twist(move(x), move(x, 1))[3:]) for x in t])


@both_profiles
@pytest.mark.parametrize("name", ALL_NAMES)
def test_a_line_on_every_arm(name, profile):
    arm = load(name)
    planner = Planner(arm, profile=profile)
    goal = arm.home + 0.1 * np.minimum(arm.limits.upper - arm.home, 2.0)
    start, end = arm.fk(arm.home), arm.fk(goal)
    plan = planner.along([end], arm.home)
    assert plan.success and plan.fraction == 1, plan.message
    for move in (plan.trajectory, as_controlled(plan.trajectory, arm.limits)):
        distance, angle = off_line(arm.fk(move(sample_times(move, 4))), start, end)
        assert distance < 1e-4 and (arm.dof < 6 or angle < 1e-3)
        assert arm.fk(move(move.duration))[:3, 3] == pytest.approx(end[:3, 3], abs=2e-6)
        assert_within(move, arm.limits, slack=1e-4)
    assert usage(plan.trajectory, arm.limits).max() > 0.99


def test_minimum_snap_on_a_line_is_smooth_and_keeps_a_jerk_limit(arm):
    planner = Planner(arm, limits=Limits(jerk=10))
    move = planner.along([shifted(arm.fk(BENT), [0, 0.3, 0.1])], BENT).trajectory
    assert largest_step(move, 3) < 1e-5
    assert abs(move.states(np.array([0, move.duration]))[1:]).max() < 1e-5
    assert_within(move, planner.limits)


@both_profiles
def test_a_screw_follows_the_matrix_exponential(arm, profile):
    start = arm.fk(BENT)
    end = shifted(start, [-0.1, 0.2, 0.05], [0.1, 0, 0.9])
    move = Planner(arm, profile=profile).along([end], BENT, path="screw").trajectory
    twist = logm(np.linalg.inv(start) @ end).real
    for pose in arm.fk(move(np.linspace(0, move.duration, 40))):
        turned = Rotation.from_matrix(start[:3, :3].T @ pose[:3, :3]).magnitude()
        wanted = start @ expm(twist * turned / np.hypot(0.1, 0.9))
        assert pose == pytest.approx(wanted, abs=1e-4)


@both_profiles
@pytest.mark.parametrize("speed", [0.002, 0.05, 0.2])
def test_the_tool_cruises_at_the_speed_asked_for(arm, profile, speed):
    end = shifted(arm.fk(BENT), [0, 0.3, 0])
    move = Planner(arm, profile=profile).along([end], BENT, speed=speed).trajectory
    speeds = tool_speeds(arm, move)
    assert speeds.max() <= speed and np.median(speeds) > 0.96 * speed


@both_profiles
def test_it_stops_at_corners_and_runs_through_a_dense_circle(arm, profile):
    planner, start = Planner(arm, profile=profile), arm.fk(BENT)
    square = [shifted(start, xyz) for xyz in ([0, 0, 0], [0, 0.1, 0], [0, 0.1, 0.1], [0, 0.1, 0.1])]
    move = planner.along(square, BENT).trajectory
    assert arm.fk(move(move.times[1:])) == pytest.approx(np.array(square), abs=1e-5)
    assert abs(move(move.times, 1)).max() < 1e-3
    angles = np.linspace(0, 2 * np.pi, 120)
    circle = [shifted(start, [0.1 * np.cos(a) - 0.1, 0.1 * np.sin(a), 0]) for a in angles]
    move = planner.along(circle, BENT, speed=0.1).trajectory
    assert tool_speeds(arm, move)[20:-20].min() > 0.095
    assert arm.fk(move(move.times[1:])) == pytest.approx(np.array(circle), abs=1e-4)


@both_profiles
def test_turning_on_the_spot_and_going_nowhere(arm, profile):
    planner, start = Planner(arm, profile=profile), arm.fk(BENT)
    move = planner.along([shifted(start, 0, [0.4, 0, 0])], BENT, speed=0.1).trajectory
    assert abs(arm.fk(move(sample_times(move, 4)))[:, :3, 3] - start[:3, 3]).max() < 1e-4
    assert planner.along([start], BENT).trajectory.duration == 0


@both_profiles
@pytest.mark.parametrize("miss", [0.01, 0.002])
def test_it_slows_down_past_a_wrist_singularity_on_one_branch(arm, profile, miss):
    near = arm.fk([0, 0.3, 0.4, 0, miss, 0])
    start, end = shifted(near, [0, -0.15, 0]), shifted(near, [0, 0.15, 0])
    solver = IKSolver(arm)
    q = solver.solve(start, seed=[0, 0.3, 0.4, 0, 0.3, 0]).q
    move = Planner(arm, profile=profile).along([end], q, speed=0.2).trajectory
    path = move(sample_times(move, 4))
    assert off_line(arm.fk(path), start, end) < (1e-4, 1e-3)
    assert (path[:, 4] * q[4] > 0).all()
    assert_within(move, arm.limits)
    speeds = tool_speeds(arm, move)
    assert speeds.max() > 0.18 and speeds[100:200].min() < 0.1


def test_a_path_that_leaves_the_reach_is_refused_with_where_and_why(arm):
    start = arm.fk(BENT)
    end = shifted(start, [1, 0, 0])
    plan = Planner(arm).along([end], BENT)
    assert (plan.status, plan.trajectory) == ("out_of_reach", None)
    assert f"{100 * plan.fraction:.1f}% along" in plan.message
    gap = IKSolver(arm, goal="position").solve(end).position_error
    assert f"that pose is out of reach: the tool comes no closer than {gap:.4g} m" in plan.message
    solved = [
        IKSolver(arm).solve(shifted(start, [plan.fraction + d, 0, 0])).success for d in (0, 1e-3)
    ]
    assert solved == [True, False]
    part = Planner(arm).along([end], BENT, partial=True).trajectory
    assert arm.fk(part(part.duration))[0, 3] == pytest.approx(start[0, 3] + plan.fraction, abs=1e-4)
    assert_within(part, arm.limits)


def test_a_joint_limit_on_the_way_is_named(arm):
    end = shifted(arm.fk(BENT), [0, 0.3, 0])
    plan = Planner(arm, limits=Limits(upper=[0.2, 9, 9, 9, 9, 9])).along([end], BENT)
    assert plan.status == "joint_limit" and "joint_1" in plan.message
    assert plan.fraction == pytest.approx(np.tan(0.2) * end[0, 3] / 0.3, abs=0.1)
    q = np.array([arm.limits.upper[0] - 0.1, *BENT[1:]])
    plan = Planner(arm).along([arm.fk(np.add(q, [0.3, 0, 0, 0, 0, 0]))], q)
    assert plan.status == "joint_limit" and "joint_1" in plan.message


def test_a_line_may_start_at_full_stretch_or_a_hair_outside_a_limit(arm):
    cobot, upright = load("cobot"), np.zeros(7)
    assert Planner(cobot).along([shifted(cobot.fk(upright), [0, 0, -0.2])], upright).success
    start, goal = BENT.copy(), BENT.copy()
    start[2], goal[2] = np.add(arm.limits.upper[2], [0.002, -0.1])
    move = Planner(arm).along([arm.fk(goal)], start).trajectory
    assert move([0, move.duration]) == pytest.approx(np.array([start, goal]))
    assert move(sample_times(move))[:, 2].max() <= start[2]


def test_a_path_that_needs_a_jump_is_refused(arm):
    q = np.array([0, 0.3, 0.4, 0, 0, 0])
    plan = Planner(arm).along([shifted(arm.fk(q), [0, 0.1, 0])], q)
    assert plan.status == "singularity" and plan.fraction < 0.01


@pytest.mark.parametrize(
    ("profile", "jerk"),
    [("minimum_snap", None), ("minimum_snap", 30), ("constant_acceleration", None)],
)
def test_a_rail_that_reaches_its_end_slows_the_line_only_there(profile, jerk, tmp_path):
    rail = """<link name="world"/><joint name="rail" type="prismatic"><parent link="world"/>
        <child link="base_link"/><axis xyz="0 1 0"/>
        <limit lower="0" upper="4" velocity="1" acceleration="2" effort="1"/></joint></robot>"""
    urdf = (data_folder("urdf") / "industrial_arm.urdf").read_text()
    (tmp_path / "rail.urdf").write_text(urdf.replace("</robot>", rail))
    arm = Arm.from_urdf(tmp_path / "rail.urdf")
    start = np.array([2, 0, 0.54454, 0.603788, 0, 0.422468, 0])
    planner = Planner(arm, profile=profile, limits=Limits(jerk=jerk))
    move = planner.along([shifted(arm.fk(start), [0, -2.4, 0])], start, speed=0.25).trajectory
    assert move(move.duration)[0] == pytest.approx(0, abs=1e-6)
    speeds = tool_speeds(arm, move)
    assert speeds.max() <= 0.25 and speeds[20:230].min() > 0.243
    assert move.duration < (11.5 if jerk else 10.2)  # 9.6 s at full speed all the way
    assert_within(move, planner.limits)
