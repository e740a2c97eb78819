"""The vectorised closed forms give what the branch-by-branch ones give, and take most targets."""

import numpy as np
import pytest
from support.arms import PinocchioArm, load, random_configurations
from support.generated_arms import generated_arm
from support.solutions import NAMES, contains, errors, on_limits, right_angled, stretched

from robotic_arm_ik import IKSolver, InputError
from robotic_arm_ik.ik.common.answers import Q
from robotic_arm_ik.ik.common.problem import SCRATCH

pytestmark = pytest.mark.compiled

FAMILIES = ["spherical_wrist", "three_parallel", "yaw_planar_roll"]


def branch_by_branch(arm):
    solver = IKSolver(arm)
    solver._method._uses_lanes = False
    return solver


def barely_beyond_limits(arm, count):
    inside = on_limits(arm, count)
    return inside + 3e-7 * np.sign(inside - arm.default_seed)


@pytest.mark.parametrize("name", FAMILIES + NAMES)
def test_the_answers_are_the_same_also_at_singularities_and_limits(name):
    arm = generated_arm(name) if name in FAMILIES else load(name)
    ours, theirs = IKSolver(arm), branch_by_branch(arm)
    assert ours._method._uses_lanes or name not in [*FAMILIES, "industrial_arm", "ur5e", "so101"]
    draws = random_configurations, right_angled, stretched, on_limits, barely_beyond_limits
    for draw in draws if ours._method._uses_lanes else ():
        targets, seeds = arm.fk(draw(arm, 203)), random_configurations(arm, 203, seed=1)
        targets[::5, :3, 3] *= 1.2  # of which some are out of reach
        batch, expected = (solver.solve_batch(targets, seeds) for solver in (ours, theirs))
        assert batch.status.tolist() == expected.status.tolist()
        moves = [np.linalg.norm(each.q - seeds, axis=1) for each in (batch, expected)]
        assert moves[0] == pytest.approx(moves[1], abs=1e-6)
        for target, seed, result in zip(targets[:60], seeds, batch):
            assert np.array_equal(ours.solve(target, seed).q, result.q)
            solutions, listed = (solver.solve_all(target, seed) for solver in (ours, theirs))
            assert len(solutions) == len(listed) and all(contains(solutions, q) for q in listed)


@pytest.mark.parametrize("name", ["industrial_arm", "three_parallel", "yaw_planar_roll"])
def test_most_targets_are_solved_in_lanes_with_true_errors(name):
    arm = generated_arm(name) if name in FAMILIES else load(name)
    method, judge = IKSolver(arm)._method, PinocchioArm(arm)
    targets, answers = arm.fk(random_configurations(arm, 500)), np.zeros((500, Q + arm.dof))
    seeds = random_configurations(arm, 500, seed=1)
    assert method._solve_in_lanes(method.problem, SCRATCH.work, targets, seeds, answers) < 100
    for target, result in zip(targets, IKSolver(arm).solve_batch(targets, seeds)):
        measured = errors(judge.fk(result.q), target)
        assert (result.position_error, result.rotation_error) == pytest.approx(measured, abs=1e-7)


def test_the_check_by_forward_kinematics_stops_a_wrong_closed_form():
    arm = load("industrial_arm")
    method, seeds = IKSolver(arm)._method, random_configurations(arm, 20)
    method._geometry["links"] *= 1.00001
    answers = np.zeros((20, Q + 6))
    assert method._solve_in_lanes(method.problem, SCRATCH.work, arm.fk(seeds), seeds, answers) == 20


def test_a_bad_target_anywhere_in_a_batch_is_refused():
    arm = load("industrial_arm")
    targets = arm.fk(random_configurations(arm, 20))
    targets[13, 0, 3] = np.nan
    with pytest.raises(InputError, match="13"):
        IKSolver(arm).solve_batch(targets)
