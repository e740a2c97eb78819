"""The path of a MoveJ as straight legs, which can be blended with others."""

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.planning.cartesian.tool_path import METRES_PER_RADIAN
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.sequences.legs import Leg
from robotic_arm_ik.planning.sequences.steps import Step
from robotic_arm_ik.trajectory.corner_blend import fit_reaches
from robotic_arm_ik.trajectory.snap.curves import without_repeats
from robotic_arm_ik.trajectory.trajectory import Trajectory

_SHARES = np.linspace(0.0, 1.0, 17)[:-1, None]
_SAME_GOAL = 1e-7  # rad or m


def straight_legs(step: Step, start: Array, plan: Plan, radius_before: float) -> list[Leg]:
    """One leg for each line of the step's own plan; none if that goes nowhere."""
    points, _ = without_repeats(np.array([start, plan.end]) if plan.path is None else plan.path)
    moves = np.diff(points, axis=0)
    if not (abs(moves) > _SAME_GOAL).any():
        return []
    lengths = np.linalg.norm(moves, axis=1)
    rows = (points[:-1, None] + _SHARES * moves[:, None]).reshape(-1, len(start))
    positions = step.solver.arm.fk(np.vstack((rows, points[-1])))[:, :3, 3]
    travel = np.linalg.norm(np.diff(positions, axis=0), axis=1).sum()
    lengths *= max(travel / lengths.sum(), METRES_PER_RADIAN)
    wanted = np.array([radius_before, *[np.inf] * (len(moves) - 1), step.radius])
    reaches, legs = fit_reaches(lengths, wanted), []
    for index, length in enumerate(lengths):
        piece = np.array([(points[index], moves[index] / length)])
        line = Trajectory.trusted(np.array([0.0, length]), piece)
        unlimited = np.full((1, 3), np.inf)
        legs.append(Leg(line, [step], line.breakpoints[1:], unlimited, *reaches[index : index + 2]))
    return legs
