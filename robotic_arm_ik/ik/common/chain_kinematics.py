"""Forward kinematics of one chain, for IK's inner loops.

This is the only FK beside `model.forward_kinematics`, and most of a solve is spent in it. It keeps
one frame in registers and uses polynomial sines, which do not hold for arbitrarily large angles.
`python -m benchmarks.ik_kinematics` measures what that gains.
"""

from robotic_arm_ik.base.jit import inlined
from robotic_arm_ik.base.vectors import ZERO, add_scaled, scale, store
from robotic_arm_ik.ik.common.problem import Problem, WorkMemory
from robotic_arm_ik.ik.common.trigonometry import phasor
from robotic_arm_ik.lie.frames import Frame, compose, load_frame
from robotic_arm_ik.model.forward_kinematics import (
    DRIVER,
    MULTIPLIER,
    OFFSET,
    SLIDES,
    add_joint_twist,
)


@inlined
def frame_at(problem: Problem, work: WorkMemory, row: int) -> Frame:
    """Return a joint's frame before it moves, or for the chain's last row, the tool's frame."""
    frame = load_frame(problem.chain[0], 0)
    for earlier in range(row):
        frame = next_frame(problem, work, earlier, frame)
    return frame


@inlined
def tool_frame(problem: Problem, work: WorkMemory) -> Frame:
    return frame_at(problem, work, problem.chain_rows - 1)


@inlined
def tool_and_twists(problem: Problem, work: WorkMemory) -> Frame:
    """Return the tool's frame, and write each joint's spatial twist into `work.columns`."""
    for joint in range(problem.dof):
        store(work.columns[joint], 0, ZERO)
        store(work.columns[joint], 3, ZERO)
    frame = load_frame(problem.chain[0], 0)
    for row in range(problem.chain_rows - 1):
        add_joint_twist(work.columns, problem.chain[row], frame)
        frame = next_frame(problem, work, row, frame)
    return frame


@inlined
def next_frame(problem: Problem, work: WorkMemory, row: int, frame: Frame) -> Frame:
    """Move the joint of this row, whose frame is given, and return the next row's frame."""
    joint = problem.chain[row]
    value = joint[MULTIPLIER] * work.q[int(joint[DRIVER])] + joint[OFFSET]
    if joint[SLIDES]:
        frame = frame[0], add_scaled(frame[1], frame[0][2], value)
    else:
        frame = turned(frame, value)
    return compose(frame, load_frame(problem.chain[row + 1], 0))


@inlined
def turned(frame: Frame, angle: float) -> Frame:
    """Return a frame turned about its own z axis."""
    ((x, y, z), origin), turn = frame, phasor(angle)
    cosine, sine = turn.real, turn.imag
    return (
        add_scaled(scale(x, cosine), y, sine),
        add_scaled(scale(y, cosine), x, -sine),
        z,
    ), origin
