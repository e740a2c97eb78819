"""IK where it is hard: awkward poses, refusals, FABRIK and CCD, and recognising an arm."""

import time
import warnings

import numpy as np
from scipy.spatial.transform import Rotation
from support.arms import BUNDLED, REAL, joint_range, load, random_configurations
from support.solutions import on_limits, right_angled, stretched

from benchmarks.harness import QUICK, duration, interleaved, print_table, verdict
from robotic_arm_ik import IKSolver

ARMS = list(REAL) or BUNDLED
POSES = 200 if QUICK else 2000


def solved_share(solver, configurations, wanted):
    arm = solver.arm
    poses = arm.fk(configurations)
    batch = solver.solve_batch(poses, np.mean(joint_range(arm), axis=0))
    compared = np.s_[:, :3, 3:] if solver.goal == "position" else np.s_[:, :3]
    gaps = np.abs(arm.fk(batch.q) - poses)[compared].max(axis=(1, 2))
    share = np.mean(batch.success & (gaps <= 1.01 * solver.position_tolerance))
    return f"{share:.2%}: {verdict(share >= wanted)}"


def hard_poses(name):
    arm = load(name)
    draws = (right_angled, stretched, on_limits)
    cells = [solved_share(IKSolver(arm), draw(arm, POSES), 0.999) for draw in draws]
    for method, wanted in (("fabrik", 0.95), ("ccd", 0.98)):
        solver = IKSolver(arm, method, "position", position_tolerance=1e-4)
        cells.append(solved_share(solver, random_configurations(arm, POSES), wanted))
    return [name, *cells]


def refusal(solver, poses, allowed):
    refused = poses[~solver.solve_batch(poses).success]
    if not len(refused):
        return "none refused"
    median = np.median(interleaved({"solve": solver.solve}, refused)[0]["solve"])
    return f"{duration(median)}: {verdict(median <= allowed)}"


def waits(name):
    arm = load(name)
    IKSolver(arm).warm_up()
    near = arm.fk(random_configurations(arm, POSES // 10))
    start = time.perf_counter()
    solver = IKSolver(arm)
    solver.solve(near[0], np.zeros(arm.dof))
    recognition = time.perf_counter() - start
    far = near.copy()
    far[:, 2, 3] += 20
    near[:, :3, :3] = Rotation.random(len(near), random_state=0).as_matrix()
    near[:, :3, 3] += np.random.default_rng(0).normal(0, 0.1, (len(near), 3))
    ready = f"{duration(recognition)}: {verdict(recognition <= 0.05)}"
    return [name, solver.family, ready, refusal(solver, far, 2e-3), refusal(solver, near, 5e-3)]


def main():
    warnings.simplefilter("ignore")
    awkward = [f"{kind}, 99.9%" for kind in ("singular", "full stretch", "on limits")]
    print_table(
        f"Solved, of {POSES} poses",
        ["arm", *awkward, "FABRIK, 95%", "CCD, 98%"],
        [hard_poses(name) for name in ARMS],
    )
    print_table(
        "Recognition with the first solve, and the median refusal",
        ["arm", "recognised as", "ready, 50 ms", "beyond reach, 2 ms", "other refusals, 5 ms"],
        [waits(name) for name in ARMS],
    )


if __name__ == "__main__":
    main()
