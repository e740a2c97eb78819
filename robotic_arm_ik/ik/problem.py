"""What every IK kernel is given: the problem, which never changes, and its working memory."""

import threading
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.base.jit.records import boxed
from robotic_arm_ik.model.forward_kinematics import MAX_CHAIN_JOINTS as JOINTS
from robotic_arm_ik.model.forward_kinematics import OFFSET

GOALS = ("pose", "position", "axis", "position_first")
POSE, POSITION, AXIS, POSITION_FIRST = range(4)

# How a descent treats limits. A wrapped joint may pass a limit and come back in a turn away.
IGNORED, WRAPPED, CLAMPED = range(3)

MOST_SOLUTIONS = 20
MOST_CANDIDATES = 16
MOST_ANALYTIC_JOINTS = 12


class Problem:
    dof: int
    goal: int
    position_tolerance: float
    rotation_tolerance: float
    precision: float  # iteration goes on to this error, where the tolerance is wider
    length: float  # position errors count in units of this length,
    rotation_weight: float  # and rotation errors with this weight
    reach: float  # from the first joint; no target is reached beyond it
    only_explains: bool  # another method was asked for, so iteration may not supply the answer
    lower: Annotated[Array, JOINTS]
    upper: Annotated[Array, JOINTS]
    periodic: Annotated[BoolArray, JOINTS]  # a whole turn changes nothing
    idle: Annotated[BoolArray, JOINTS]  # has no effect on the goal
    chain_rows: int
    chain: Annotated[Array, JOINTS + 1, OFFSET + 1]


class Work:
    """Scratch space. Nothing in it lasts from one kernel to the next."""

    target: Annotated[Array, 12]
    remoteness: float  # how much nearer an absurdly far target was brought, against overflow
    seed: Annotated[Array, JOINTS]
    random_state: int
    iterations: int

    # The configuration in hand, and what was last measured of it.
    q: Annotated[Array, JOINTS]
    position_error: float
    rotation_error: float
    error: Annotated[Array, 6]
    columns: Annotated[Array, JOINTS, 6]

    # The descent.
    goal: int
    rotation_weight: float
    limits: int
    frozen: Annotated[BoolArray, JOINTS]
    stepped: Annotated[Array, JOINTS]
    previous: Annotated[Array, JOINTS]
    normal: Annotated[Array, 6, 6]
    multipliers: Annotated[Array, 6]

    # What was found: the solutions, and for want of one the closest configuration.
    solution_count: int
    solutions: Annotated[Array, MOST_SOLUTIONS, JOINTS]
    distances: Annotated[Array, MOST_SOLUTIONS]
    least_distance: float
    least_rotation_error: float
    closest: Annotated[Array, JOINTS]
    closest_cost: float
    set_aside: Annotated[Array, JOINTS]

    # The closed forms.
    guess: Annotated[Array, MOST_ANALYTIC_JOINTS]  # the values of held and of free joints
    swivel: float
    singular: bool
    delicate: bool
    candidate_count: int
    candidates: Annotated[Array, MOST_CANDIDATES, MOST_ANALYTIC_JOINTS]
    turn_pairs: Annotated[NDArray[np.complex128], 4, 2]
    samples: Annotated[Array, 17]
    harmonics: Annotated[NDArray[np.complex128], 9]
    coefficients: Annotated[NDArray[np.complex128], 17]
    roots: Annotated[NDArray[np.complex128], 16]
    loop: Annotated[Array, 6, 12]
    sides: Annotated[Array, 2, 9, 14]
    equations: Annotated[Array, 14, 36]
    matrix: Annotated[Array, 12, 12]
    unknowns: Annotated[Array, 12]

    # FABRIK and CCD: a row for each joint of the chain, and one for the tool.
    axes: Annotated[Array, JOINTS + 1, 3]
    points: Annotated[Array, JOINTS + 1, 3]
    wanted_points: Annotated[Array, JOINTS + 1, 3]


class _Scratch(threading.local):
    def __init__(self) -> None:
        self.work = boxed(Work)


SCRATCH = _Scratch()  # each thread sees its own
