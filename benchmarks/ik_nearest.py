"""How often IK moves far, although a solution lies near the seed."""

import warnings

import numpy as np
from support.arms import BUNDLED, REAL, load, random_configurations
from support.solutions import far_answers, nearby_seeds

from benchmarks.harness import QUICK, duration, interleaved, print_table, verdict
from robotic_arm_ik import IKSolver

POSES = 2000 if QUICK else 20_000


def row(name):
    arm = load(name)
    configurations = random_configurations(arm, POSES)
    poses, seeds, cells = arm.fk(configurations), nearby_seeds(arm, configurations), []
    for solver in (IKSolver(arm), IKSolver(arm, "jacobian")):
        call = {"batch": lambda _, solver=solver: solver.solve_batch(poses, seeds)}
        seconds, batches = interleaved(call, [None])
        far = 1000 * far_answers(batches["batch"][0], seeds, configurations) / POSES
        cells += [f"{far:.2g}: {verdict(far <= 5)}", duration(np.min(seconds["batch"]) / POSES)]
    return [name, *cells]


def main():
    warnings.simplefilter("ignore")
    print_table(
        f"Far answers in 1000, of {POSES} poses, with each joint of the seed up to 0.3 off",
        ["arm", "auto, at most 5", "a pose", "jacobian, at most 5", "a pose"],
        [row(name) for name in list(REAL) or BUNDLED],
    )


if __name__ == "__main__":
    main()
