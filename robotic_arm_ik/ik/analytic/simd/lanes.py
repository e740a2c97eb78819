"""The working memory of the vectorised loops, and what they do for any arm."""

import math
import threading
from typing import Annotated

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.jit.records import new_record
from robotic_arm_ik.base.vectors import norm, subtract
from robotic_arm_ik.ik.common.chain_kinematics import turned
from robotic_arm_ik.ik.common.joint_values import equivalent_within
from robotic_arm_ik.ik.common.pose_error import sine_axis
from robotic_arm_ik.ik.common.problem import Problem, WorkMemory
from robotic_arm_ik.lie.frames import compose, load_frame, multiply, store_frame, transpose

LANES, JOINTS = 8, 6
NEARLY_WITHIN = 3e-3  # rad beyond a limit, where the tolerance may still be met on it

_NO_TURN = NEARLY_WITHIN / 2  # a joint that is so little beyond a limit is not turned once around


class LaneMemory:
    """What belongs to a joint has `joint * LANES + lane` as its index."""

    # One target's branches.
    cosines: Annotated[Array, JOINTS * LANES]
    sines: Annotated[Array, JOINTS * LANES]
    q: Annotated[Array, JOINTS * LANES]
    regularity: Annotated[Array, LANES]  # a square that is 0 at a singularity
    squares: Annotated[Array, LANES]  # of the distance from the seed; infinite if out of reach
    excesses: Annotated[Array, LANES]  # the most that a joint is beyond its limits

    # The configurations that are checked, each against its own target.
    chosen: Annotated[Array, JOINTS * LANES]
    targets: Annotated[Array, 12, LANES]
    position_errors: Annotated[Array, LANES]
    rotation_errors: Annotated[Array, LANES]

    # Working memory
    values: Annotated[Array, LANES]  # of one joint
    frames: Annotated[Array, 12, LANES]


class _Scratch(threading.local):
    def __init__(self) -> None:
        self.lanes = new_record(LaneMemory)


LANE_SCRATCH = _Scratch()  # each thread sees its own


@inlined
def wrap_toward_seed(problem: Problem, work: WorkMemory, lanes: LaneMemory) -> None:
    """Give each joint its equivalent nearest to the seed, and note the squares and excesses."""
    for joint in range(problem.dof):
        seed, lower, upper = work.seed[joint], problem.lower[joint], problem.upper[joint]
        least, most = lower - _NO_TURN, upper + _NO_TURN
        for lane in range(LANES):
            lanes.values[lane] = lanes.q[joint * LANES + lane]
        for lane in range(LANES):
            value = lanes.values[lane] = equivalent_within(lanes.values[lane], seed, least, most)
            lanes.excesses[lane] = max(lower - value, value - upper, lanes.excesses[lane])
            lanes.squares[lane] += (value - seed) * (value - seed)
        for lane in range(LANES):
            lanes.q[joint * LANES + lane] = lanes.values[lane]


@inlined
def choose(problem: Problem, work: WorkMemory, lanes: LaneMemory, branch: int, lane: int) -> None:
    """Put a branch of the present target into a lane to be checked."""
    for joint in range(problem.dof):
        lanes.chosen[joint * LANES + lane] = lanes.q[joint * LANES + branch]
    for row in range(12):
        lanes.targets[row, lane] = work.target[row]


@subroutine
def measure_errors(problem: Problem, lanes: LaneMemory) -> None:
    """Set the chosen configurations' errors, by forward kinematics."""
    base = load_frame(problem.chain[0], 0)
    for lane in range(LANES):
        store_frame(lanes.frames[:, lane], 0, base)
    for joint in range(problem.dof):
        link = load_frame(problem.chain[joint + 1], 0)
        for lane in range(LANES):
            lanes.values[lane] = lanes.chosen[joint * LANES + lane]
        for lane in range(LANES):
            frame = turned(load_frame(lanes.frames[:, lane], 0), lanes.values[lane])
            store_frame(lanes.frames[:, lane], 0, compose(frame, link))
    for lane in range(LANES):
        tool, target = load_frame(lanes.frames[:, lane], 0), load_frame(lanes.targets[:, lane], 0)
        axis, cosine = sine_axis(multiply(target[0], transpose(tool[0])))
        lanes.position_errors[lane] = norm(subtract(target[1], tool[1]))
        lanes.rotation_errors[lane] = norm(axis) if cosine > 0.0 else math.pi
