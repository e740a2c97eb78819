"""An arm as its closed form sees it.

The joints that the closed form solves start at `first`; those before it are held. All vectors are
in the frame of joint `first`, with the solved joints at zero. The tool's pose is then its pose at
zero, turned about the last axis, then about the one before, and so on (a product of exponentials).
"""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray

from robotic_arm_ik.base.arrays import Array, BoolArray, IntArray
from robotic_arm_ik.ik.common.problem import MAX_ANALYTIC_JOINTS

SMALL_ARM, SPHERICAL_WRIST, SKEW_SPHERICAL_WRIST, THREE_PARALLEL, SWIVEL, GENERAL = range(6)

NO_JOINT = -1
CUTS_TRIED = 4
EXACT = 1e-8  # an arm that deviates less is ideal: π is often written to nine decimals


class Geometry:
    family: int
    first: int
    held: Annotated[BoolArray, MAX_ANALYTIC_JOINTS]
    redundant: bool
    deviation: float  # of the real arm from the ideal one: radians, or parts of its size
    slack: float  # how far, in joint values, a real solution may be from its ideal one
    tool_inverse: Annotated[Array, 12]

    # The solved joints. Where axes meet, their points are the one they share.
    axes: Annotated[Array, 7, 3]
    points: Annotated[Array, 7, 3]

    # The planar part: joints with parallel axes, whose links are complex numbers in their plane.
    plane: Annotated[Array, 12]  # a frame whose z axis is the normal
    planar_count: int
    planar_joints: Annotated[IntArray, 3]
    links: Annotated[NDArray[np.complex128], 3]
    from_headings: Annotated[Array, 3, 3]  # joint values from the links' angles in the plane
    end: Annotated[Array, 3]  # the point that the planar part places
    level_hand: bool  # mimic joints keep the last link from turning

    # What else a small arm has: joint numbers, or NO_JOINT.
    yaw: int
    lift: int
    roll: int

    # The general case: the six joints solved, and where to cut their loop, best first.
    solved_joints: Annotated[IntArray, 6]
    cuts: Annotated[IntArray, CUTS_TRIED]
