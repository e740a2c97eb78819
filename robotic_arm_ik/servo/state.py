"""All that the servo's kernels read and write, as one record."""

from typing import Annotated

from robotic_arm_ik.base.arrays import Array, BoolArray, IntArray
from robotic_arm_ik.model.forward_kinematics import MAX_CHAIN_JOINTS, PARENT

MAX_GAPS = 48  # the nearest so many steer the arm; the proof covers every pair
MAX_PROBES = 12
CLEARANCE = 0.005  # m at which the arm slides along a body

HALT, JOINTS, POSE, ALIGNED, BODY, SPATIAL = range(6)  # the kinds of command
TWIST_KINDS = {"aligned": ALIGNED, "body": BODY, "spatial": SPATIAL}

# What holds a step back, from the slightest cause to the gravest.
FREE, ACCELERATION, VELOCITY, TOOL_SPEED, SINGULARITY, JOINT_LIMIT, OBSTACLE = range(7)

Joints = Annotated[Array, MAX_CHAIN_JOINTS]
Twist = Annotated[Array, 6]
Twists = Annotated[Array, MAX_CHAIN_JOINTS, 6]
Pose = Annotated[Array, 12]


class State:
    """The acceleration is constant within a period, and jerk is its change from one to the next."""

    # The arm. A unit of `length`, or of `units` for a joint, counts as much as one radian.
    dof: int
    chain_rows: int
    chain: Annotated[Array, MAX_CHAIN_JOINTS + 1, PARENT + 1]
    tool: Annotated[Array, PARENT + 1]
    length: float
    units: Joints
    rank: int  # of the Jacobian, away from singularities
    first_rank: int  # of the rows that come first: all six, or else the position's

    # The limits
    period: float
    lower: Joints
    upper: Joints
    max_velocity: Joints
    max_acceleration: Joints
    max_change: Joints  # of the acceleration, in one period
    ramp_time: float  # the longest that a joint needs to reach its full acceleration
    max_tool_speeds: Annotated[Array, 2]  # angular, linear

    # The motion
    clock: float
    q: Joints
    q_dot: Joints
    q_ddot: Joints
    posture: Joints  # what a redundant arm stays nearest to
    horizon: float  # s in which no limit and no body may be reached at the present velocity

    # The command
    kind: int
    command: Joints  # a twist or joint velocities
    target: Pose
    target_time: float  # when it last changed
    target_interval: float  # between its changes; 0 until that is known
    target_change: Twist  # the last one, as a velocity
    target_twist: Twist

    # The bodies that are near. A gap closes at `gap_rows[i] @ q_dot`.
    gaps: int
    gap_rows: Annotated[Array, MAX_GAPS, MAX_CHAIN_JOINTS]
    gap_widths: Annotated[Array, MAX_GAPS]
    gap_speeds: Annotated[Array, MAX_GAPS]  # of the nearest point, in any direction
    gap_solids: Annotated[IntArray, MAX_GAPS, 2]
    gap_points: Annotated[Array, MAX_GAPS, 3]  # in the first solid's frame
    gap_binds: Annotated[BoolArray, MAX_GAPS]
    narrowest: float
    probe_solids: Annotated[IntArray, MAX_PROBES, 2]
    probe_points: Annotated[Array, MAX_PROBES, 3]
    probe_steps: Annotated[IntArray, MAX_PROBES]  # how many more it is kept for

    # The step that is proposed, and what held it back
    next_q_ddot: Joints
    cause: int
    culprit: int  # a joint or a gap

    # Working memory
    frames: Annotated[Array, MAX_CHAIN_JOINTS + 1, 12]
    ahead: Joints
    nearby: Joints
    columns: Twists  # the transposed Jacobian
    other_columns: Twists
    directions: Annotated[Array, MAX_CHAIN_JOINTS, MAX_CHAIN_JOINTS]
    images: Twists  # the twist that each direction gives
    gains: Joints
    rates: Joints  # along each direction
    twist: Twist
    error: Twist
    residual: Twist
    bend: Twist
    aim: Joints
    rollout: Annotated[Array, 3, MAX_CHAIN_JOINTS]
