"""The solver takes the small move where there is one."""

import numpy as np
import pytest
from support.arms import load, random_configurations
from support.generated_arms import generated_arm
from support.solutions import NAMES, contains, errors, far_answers, nearby_seeds, samples

from robotic_arm_ik import IKSolver, lie

REDUNDANT = ["swivel", "offset_seven", "torso", "rail"]


@pytest.mark.compiled
@pytest.mark.parametrize("method", ["auto", "jacobian"])
@pytest.mark.parametrize("name", [*NAMES, *REDUNDANT])
def test_a_seed_near_a_solution_gives_a_near_answer(name, method):
    arm = generated_arm(name) if name in REDUNDANT else load(name)
    configurations = random_configurations(arm, 2000)
    seeds = nearby_seeds(arm, configurations)
    batch = IKSolver(arm, method).solve_batch(arm.fk(configurations), seeds)
    assert far_answers(batch, seeds, configurations) <= 10


def test_the_fr3_gives_way_at_its_third_joint():
    arm = load("fr3")
    seed = np.array([1.34, 1.38, 1.02, -0.55, -2.63, 3.15, -1.66])
    result = IKSolver(arm).solve(arm.fk([1.4, 1.28, 1.14, -0.65, -2.67, 3.28, -1.78]), seed)
    assert result.success and np.linalg.norm(result.q - seed) < 0.3


@pytest.mark.compiled
@pytest.mark.parametrize("family", ["swivel", "rail"])
def test_solve_all_holds_that_answer_and_lists_each_branch_once(family):
    arm = generated_arm(family)
    solver, configurations = IKSolver(arm), random_configurations(arm, 150)
    for target, seed in zip(arm.fk(configurations), nearby_seeds(arm, configurations)):
        solutions = solver.solve_all(target, seed)
        assert contains(solutions, solver.solve(target, seed).q)
        assert len({solver.branch(q) for q in solutions}) == len(solutions)


def tilted_across_the_wrist(arm, angle):
    """A seed near the wrist singularity, and a target tilted the way that the wrist cannot bend."""
    seed = arm.home
    seed[4] = 0.005
    axes = arm.jacobian(seed)[:3].T
    target = arm.fk(seed)
    target[:3, :3] = lie.exp(angle * np.cross(axes[4], axes[5])) @ target[:3, :3]
    return seed, target


@pytest.mark.parametrize("goal", ["pose", "axis", "position_first"])
@pytest.mark.parametrize("method", ["auto", "jacobian"])
def test_a_loose_tolerance_spares_the_wrist_a_wide_roll(method, goal):
    arm = load("industrial_arm")
    seed, target = tilted_across_the_wrist(arm, 0.03)
    exact = IKSolver(arm, method, goal).solve(target, seed)
    loose = IKSolver(arm, method, goal, rotation_tolerance=0.05).solve(target, seed)
    assert exact.success and np.linalg.norm(exact.q - seed) > 1.0
    assert loose.success and np.linalg.norm(loose.q - seed) < 0.05
    distance, angle = errors(arm.fk(loose.q), target)
    assert distance <= 1e-6 and angle <= 0.05
    assert loose.rotation_error == pytest.approx(angle, abs=1e-3)


def test_the_wrist_rolls_as_far_as_the_tolerance_demands():
    arm = load("industrial_arm")
    seed, target = tilted_across_the_wrist(arm, 0.03)
    result = IKSolver(arm, rotation_tolerance=0.005).solve(target, seed)
    assert result.success and errors(arm.fk(result.q), target)[1] <= 0.005


def test_a_loose_tolerance_is_not_used_where_it_saves_little():
    arm = load("industrial_arm")
    wanted = arm.home + np.random.default_rng(0).uniform(-0.1, 0.1, (samples(200), 6))
    batch = IKSolver(arm, rotation_tolerance=0.3).solve_batch(arm.fk(wanted))
    assert batch.q == pytest.approx(wanted, abs=1e-6)
