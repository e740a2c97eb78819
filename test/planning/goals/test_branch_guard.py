"""With allow_branch_change false, a small change of the target never swings the arm."""

import numpy as np
import pytest
from support.arms import BUNDLED, load, random_configurations

from robotic_arm_ik import IKSolver, lie
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.planner import default_goal
from robotic_arm_ik.planning.state_validator import StateValidator
from robotic_arm_ik.view.playback_arm import PlaybackArm
from robotic_arm_ik.view.session import Session

AT_LIMIT = np.array([0.2, 0.3, 0.2, 0.1, 0.9, 6.095])  # joint_6 ends at 6.1
ROLL = np.radians(0.9) * np.eye(6)[5]


def solve(arm, target, seed, allow_branch_change=False, goal="pose"):
    pose_goal = PoseGoal(IKSolver(arm, goal=goal), target, np.inf, allow_branch_change)
    return pose_goal.nearest_valid(StateValidator(arm.joint_names), seed).q


def test_a_joint_at_its_limit_does_not_unwind_by_a_turn():
    arm = load("industrial_arm")
    target = arm.fk(AT_LIMIT + ROLL)
    with pytest.raises(RefusalError, match="allow_branch_change") as refusal:
        solve(arm, target, AT_LIMIT)
    assert refusal.value.outcome.code == "branch_change"
    assert abs(solve(arm, target, AT_LIMIT, allow_branch_change=True) - AT_LIMIT).max() > 3
    assert solve(arm, arm.fk(AT_LIMIT - ROLL), AT_LIMIT) == pytest.approx(AT_LIMIT - ROLL)


@pytest.mark.parametrize(("degrees", "is_refused"), [(40, False), (60, True)])
def test_a_wrist_near_its_singularity_may_roll_by_45_degrees(degrees, is_refused):
    arm, seed = load("industrial_arm"), np.array([0.2, 0.3, 0.2, 0.0, 0.005, 0.0])
    rolled = seed + np.radians(degrees) * np.array([0, 0, 0, 1, 0, -1])
    if is_refused:
        with pytest.raises(RefusalError, match=r"large swing.*joint_[46] would go from 0.000"):
            solve(arm, arm.fk(rolled), seed)
    else:
        assert solve(arm, arm.fk(rolled), seed) == pytest.approx(rolled)


def test_a_large_change_of_the_target_may_move_a_joint_far():
    arm = load("industrial_arm")
    for goal in (AT_LIMIT - 3 * np.eye(6)[5], AT_LIMIT + 1.5 * np.eye(6)[0]):
        assert solve(arm, arm.fk(goal), AT_LIMIT) == pytest.approx(goal)


@pytest.mark.compiled
@pytest.mark.parametrize("goal", ["", "position", "axis"])
@pytest.mark.parametrize("name", BUNDLED)
def test_no_small_step_from_a_limit_swings_a_joint(name, goal):
    arm, random, solved = load(name), np.random.default_rng(0), 0
    solver = IKSolver(arm, goal=goal or default_goal(arm))
    validator = StateValidator(arm.joint_names)
    for seed in random_configurations(arm, 40):
        joint = random.integers(arm.dof)
        seed[joint] = min(arm.limits.upper[joint], 7.0) - 1e-3
        target = arm.fk(seed + 0.01 * np.eye(arm.dof)[joint])
        try:
            q = PoseGoal(solver, target, allow_branch_change=False).nearest_valid(validator, seed).q
        except RefusalError:
            continue
        solved += 1
        change = np.linalg.norm(lie.log(lie.inverse(arm.fk(seed)) @ target).reshape(2, 3), axis=1)
        assert abs(q - seed).max() <= np.pi / 4 + 4 * (change[0] + change[1] / 0.2) + 1e-6
    assert solved or goal != "position"


def test_the_browser_view_keeps_the_rule():
    arm = load("industrial_arm")
    drive = PlaybackArm(arm)
    drive.may_change_branch, drive._q = False, AT_LIMIT
    session = Session(drive)
    session.set_target(arm.fk(AT_LIMIT + ROLL))
    assert session.status.headline == "Branch change" and session.shown_move is None
