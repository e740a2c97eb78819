"""What every IK kernel is given: the problem, which never changes, and its working memory."""

import threading
from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from robotic_arm_ik.base.arrays import Array, BoolArray
from robotic_arm_ik.base.jit.records import new_record
from robotic_arm_ik.model.forward_kinematics import MAX_CHAIN_JOINTS as JOINTS
from robotic_arm_ik.model.forward_kinematics import OFFSET

GOALS = ("pose", "position", "axis", "position_first")
POSE, POSITION, AXIS, POSITION_FIRST = range(4)

# How iteration treats limits. WRAPPED moves a joint that passes one by a whole turn, if that fits.
IGNORED, WRAPPED, CLAMPED = range(3)

MAX_SOLUTIONS = 20
MAX_CANDIDATES = 16
MAX_ANALYTIC_JOINTS = 12


class Problem:
    """An arm and a goal. It is the same for every target."""

    dof: int
    goal: int
    position_tolerance: float
    rotation_tolerance: float
    precision: float  # iteration goes on to this error, where the tolerance is wider
    length: float  # position errors count in units of this length,
    rotation_weight: float  # and rotation errors with this weight
    reach: float  # from the first joint; no target is reached beyond it
    diagnose_only: bool  # another method was asked for; iteration only explains its failure
    rounded: bool  # the rotation tolerance was widened for rounded angles
    least_damping: float  # of Levenberg-Marquardt
    prefers_small_move: bool  # the rotation tolerance is loose, and may be used to move less
    lower: Annotated[Array, JOINTS]
    upper: Annotated[Array, JOINTS]
    periodic: Annotated[BoolArray, JOINTS]  # a whole turn changes nothing
    idle: Annotated[BoolArray, JOINTS]  # has no effect on the goal
    chain_rows: int
    chain: Annotated[Array, JOINTS + 1, OFFSET + 1]


class WorkMemory:
    """Working memory, of which nothing lasts from one kernel to the next.

    Most functions read and change `q`, which is called the current configuration.
    """

    target: Annotated[Array, 12]
    extra_distance: float  # by which a very far target was moved nearer, to avoid overflow
    seed: Annotated[Array, JOINTS]
    random_state: int
    iterations: int

    # The current configuration, and what was last measured of it.
    q: Annotated[Array, JOINTS]
    position_error: float
    rotation_error: float
    error: Annotated[Array, 6]
    columns: Annotated[Array, JOINTS, 6]

    # Levenberg-Marquardt.
    goal: int
    rotation_weight: float
    limits: int
    frozen: Annotated[BoolArray, JOINTS]
    stepped: Annotated[Array, JOINTS]
    previous: Annotated[Array, JOINTS]
    normal: Annotated[Array, 6, 6]
    multipliers: Annotated[Array, 6]

    # What was found: the solutions, and the closest configuration.
    solution_count: int
    solutions: Annotated[Array, MAX_SOLUTIONS, JOINTS]
    distances: Annotated[Array, MAX_SOLUTIONS]
    least_distance: float
    least_rotation_error: float
    closest: Annotated[Array, JOINTS]
    closest_cost: float
    saved_q: Annotated[Array, JOINTS]

    # The closed forms.
    guess: Annotated[Array, MAX_ANALYTIC_JOINTS]  # the values of held and of free joints
    swivel: float
    singular: bool  # some joint was free, and kept its guess
    ill_conditioned: bool  # the candidates may have missed a solution
    candidate_count: int
    candidates: Annotated[Array, MAX_CANDIDATES, MAX_ANALYTIC_JOINTS]
    phasor_pairs: Annotated[NDArray[np.complex128], 4, 2]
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
        self.work = new_record(WorkMemory)


SCRATCH = _Scratch()  # each thread sees its own
