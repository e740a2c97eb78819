"""The model's kinematics for the configuration in hand, with the faster sine and cosine.

Most of a solve is spent here. The model's own kernels must hold for any angle, however large.
"""

from robotic_arm_ik.base.jit import inlined
from robotic_arm_ik.base.vectors import ZERO, add_scaled, scale, store
from robotic_arm_ik.ik.problem import Problem, Work
from robotic_arm_ik.ik.trigonometry import turn_by
from robotic_arm_ik.lie.frames import Frame, compose, load_frame
from robotic_arm_ik.model.forward_kinematics import (
    DRIVER,
    MULTIPLIER,
    OFFSET,
    SLIDES,
    add_joint_twist,
)


@inlined
def frame_at(problem: Problem, work: Work, row: int) -> Frame:
    """Of a joint before it moves, or for the chain's last row, of the tool."""
    frame = load_frame(problem.chain[0], 0)
    for earlier in range(row):
        frame = next_frame(problem, work, earlier, frame)
    return frame


@inlined
def tool_in_hand(problem: Problem, work: Work) -> Frame:
    return frame_at(problem, work, problem.chain_rows - 1)


@inlined
def tool_and_twists(problem: Problem, work: Work) -> Frame:
    """Also writes each joint's spatial twist into `work.columns`."""
    for joint in range(problem.dof):
        store(work.columns[joint], 0, ZERO)
        store(work.columns[joint], 3, ZERO)
    frame = load_frame(problem.chain[0], 0)
    for row in range(problem.chain_rows - 1):
        add_joint_twist(work.columns, problem.chain[row], frame)
        frame = next_frame(problem, work, row, frame)
    return frame


@inlined
def next_frame(problem: Problem, work: Work, row: int, frame: Frame) -> Frame:
    joint, ((x, y, z), origin) = problem.chain[row], frame
    value = joint[MULTIPLIER] * work.q[int(joint[DRIVER])] + joint[OFFSET]
    if joint[SLIDES]:
        origin = add_scaled(origin, z, value)
    else:
        turn = turn_by(value)
        cosine, sine = turn.real, turn.imag
        x, y = add_scaled(scale(x, cosine), y, sine), add_scaled(scale(y, cosine), x, -sine)
    return compose(((x, y, z), origin), load_frame(problem.chain[row + 1], 0))
