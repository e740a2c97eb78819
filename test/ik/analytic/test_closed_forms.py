import numpy as np
import pytest
from support.arms import PinocchioArm, joint_range, load, random_configurations
from support.generated_arms import generated_arm
from support.solutions import NAMES, assert_meets, contains, errors, samples

from robotic_arm_ik import Arm, IKSolver, InputError, lie
from robotic_arm_ik.base.jit import COMPILED
from robotic_arm_ik.model.parsers.urdf import parse_robot

UP_TO_SIX = {
    "planar": "planar arm",
    "scara": "SCARA",
    "yaw_planar": "yaw-and-planar arm",
    "yaw_planar_roll": "yaw-and-planar arm with a wrist roll",
    "palletizer": "palletizer with a wrist roll",
    "spherical_wrist": "6R, spherical wrist",
    "skew_spherical_wrist": "6R, spherical wrist",
    "three_parallel": "6R, three parallel axes",
    "three_parallel_offset": "6R, three parallel axes",
    "spherical_shoulder": "general 6R",
    "offset_wrist": "general 6R",
    "general": "general 6R",
}


def share_found_again(arm, count):
    solver, configurations = IKSolver(arm, "analytic"), random_configurations(arm, count)
    poses = arm.fk(configurations)
    return np.mean([contains(solver.solve_all(T), q) for T, q in zip(poses, configurations)])


@pytest.mark.parametrize("family", UP_TO_SIX)
def test_ideal_arms_are_recognised_and_solved_in_full(family):
    for seed in range(3 if COMPILED else 1):
        arm = generated_arm(family, seed)
        solver = IKSolver(arm)
        assert (solver.family, solver.exhaustive) == (UP_TO_SIX[family], True)
        assert share_found_again(arm, 1000 if COMPILED else 3) >= 0.999


@pytest.mark.compiled
@pytest.mark.parametrize("error", [1e-6, 1e-4, 2e-3])
@pytest.mark.parametrize("family", UP_TO_SIX)
def test_nearly_ideal_arms_are_solved_in_full(family, error):
    assert share_found_again(generated_arm(family, 3, error), 500) >= 0.99


@pytest.mark.parametrize("name", NAMES)
def test_solutions_are_right_distinct_and_nearest_first(name):
    arm = load(name)
    solver, judge = IKSolver(arm), PinocchioArm(arm)
    assert solver.method == "analytic"
    assert solver.exhaustive == (arm.dof <= 6)
    for q, seed in random_configurations(arm, 2 * samples(40)).reshape(-1, 2, arm.dof):
        target = judge.fk(q)
        solutions = solver.solve_all(target, seed)
        assert contains(solutions, q) or arm.dof > 6
        assert (np.diff(np.linalg.norm(solutions - seed, axis=1)) >= 0).all()
        assert np.allclose(solver.solve(target, seed).q, solutions[0], atol=1e-5)
        for i, solution in enumerate(solutions):
            assert max(errors(judge.fk(solution), target)) <= 1e-6
            assert_meets(arm, solution, target)
            assert not contains(solutions[:i], solution)


@pytest.mark.compiled
@pytest.mark.parametrize("family", ["offset_wrist", "general", "three_parallel_offset"])
def test_a_search_finds_nothing_that_the_closed_form_lacks(family):
    arm = generated_arm(family, 4)
    closed, search = IKSolver(arm), IKSolver(arm, "jacobian")
    for target in arm.fk(random_configurations(arm, 10)):
        solutions, found = closed.solve_all(target), search.solve_all(target)
        assert len(found) and all(contains(solutions, q) for q in found)


@pytest.mark.compiled
@pytest.mark.parametrize("name", ["fanuc_crx10ial", "kinova_jaco2", "ur5e_calibrated"])
def test_a_tool_that_points_straight_down_loses_no_solution(name):
    arm = load(name)
    closed, search = IKSolver(arm), IKSolver(arm, "jacobian")
    for x, y, z in np.random.default_rng(0).uniform(0.2, 0.4, (10, 3)):
        target = lie.pose((x, y, z), rpy=(np.pi, 0, 0))
        solutions, found = closed.solve_all(target), search.solve_all(target)
        assert len(found) and all(contains(solutions, q) for q in found)


def test_the_worked_circles():
    links = "".join(f'<link name="{name}"/>' for name in ("base", "upper", "lower", "tool0"))
    joints = "".join(
        f'<joint name="to_{child}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{x} 0 0"/><axis xyz="0 0 1"/></joint>'
        for parent, child, kind, x in (
            ("base", "upper", "continuous", 0),
            ("upper", "lower", "continuous", 5),
            ("lower", "tool0", "fixed", 5),
        )
    )
    arm = Arm(parse_robot(f'<robot name="two">{links}{joints}</robot>'))
    solver = IKSolver(arm, "analytic", "position")

    def elbows(x):
        shoulders = solver.solve_all(lie.pose((x, 0, 0)), [0.3, 1.0])[:, 0]
        return np.array(sorted(zip(5 * np.sin(shoulders), 5 * np.cos(shoulders))))[:, ::-1]

    assert np.allclose(elbows(8), [(4, -3), (4, 3)])
    assert elbows(10) == pytest.approx(np.array([(5, 0)]), abs=1e-3)
    assert solver.solve(lie.pose((10.1, 0, 0))).position_error == pytest.approx(0.1)
    assert solver.solve(lie.pose((0, 0, 0)), [0.3, 1.0]).q == pytest.approx([0.3, np.pi], abs=1e-5)


@pytest.mark.parametrize(("name", "free"), [("industrial_arm", 3), ("kuka_kr6", 3), ("ur5e", 5)])
def test_at_a_wrist_singularity_the_free_joint_stays_at_its_seed(name, free):
    arm = load(name)
    q = np.array([0.3, -0.8, 1.0, 0.5, 0.0, -0.4])
    seed = q + 0.2
    result = IKSolver(arm).solve(arm.fk(q), seed)
    assert result.success and result.q[free] == pytest.approx(seed[free])


def test_over_the_base_the_yaw_stays_at_its_seed():
    arm = load("industrial_arm")
    seed = arm.home + 0.4
    target = lie.pose((0, 0, 1.1 * arm.fk(np.zeros(6))[2, 3]))
    result = IKSolver(arm).solve(target, seed)
    assert result.success and result.q[0] == pytest.approx(seed[0])


@pytest.mark.parametrize(("family", "held"), [("rail", 0), ("torso", 0), ("offset_seven", 2)])
def test_an_extra_joint_is_held_at_the_seed_and_searched_when_that_fails(family, held):
    arm = generated_arm(family)
    solver = IKSolver(arm, "analytic")
    assert not solver.exhaustive and f"joint_{held + 1} held" in solver.family
    configurations = random_configurations(arm, samples(200))
    seeds = np.tile(np.mean(joint_range(arm), axis=0), (len(configurations), 1))
    assert solver.solve_batch(arm.fk(configurations), seeds).success.mean() >= 0.99
    seeds[:, held] = configurations[:, held]
    kept = solver.solve_batch(arm.fk(configurations), seeds).q[:, held] == seeds[:, held]
    assert kept.mean() >= 0.99


@pytest.mark.compiled
def test_without_a_closed_form_analytic_says_why_and_solve_all_searches():
    arm = generated_arm("telescope")
    with pytest.raises(InputError, match=r"no closed form.*prismatic"):
        IKSolver(arm, "analytic")
    solver = IKSolver(arm)
    assert (solver.method, solver.exhaustive, solver.branch(arm.home)) == ("jacobian", False, ())
    q = random_configurations(arm, 1)[0]
    assert contains(solver.solve_all(arm.fk(q)), q)
