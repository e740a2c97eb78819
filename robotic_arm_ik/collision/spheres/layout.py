"""The tables that the vector kernels read, and the scratch memory that they write."""

from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.jit.lanes import LaneTable
from robotic_arm_ik.collision.geometry.layout import Meshes, Table

FAR = 1e9  # m; its square still fits a float32
STACK = 256  # more than the pairs that wait while two trees are descended

# A sphere of a tree, in the frame of the joint that carries it. `fitting/` explains the radii.
SPHERE = np.dtype(
    [
        ("centre", "f4", (3,)),
        ("outer", "f4"),
        ("solid", "f4"),  # what counts as the body: the inner radius, but a leaf's outer one
        ("child", "i4"),  # the children are `children` rows from this one on
        ("children", "i4"),
    ]
)

# A ball around some bodies that one frame carries.
BALL = np.dtype([("centre", "f4", (3,)), ("radius", "f4"), ("frame", "i8")])

# The bodies in `first` against those in `second`, or against all obstacles. The rows of `roots`
# from `start` to `end` say which: each has a body's root sphere, and then the other body's root
# sphere or, against obstacles, the body's own row in `exempt`.
CHECK = np.dtype(
    [("first", BALL), ("second", BALL), ("start", "i8"), ("end", "i8"), ("is_pair", "?")],
    align=True,
)

# A SOLID in float32. Its margin also covers the rounding.
OBSTACLE = np.dtype(
    [
        ("pose", "f4", (12,)),
        ("half", "f4", (3,)),
        ("margin", "f4"),
        ("resolution", "f8"),
        ("kind", "i8"),
        ("tree", "i8"),
        ("triangles", "i8"),
    ]
)


class Checker(NamedTuple):
    """A robot's spheres among obstacles. It holds scratch memory, so it serves one thread."""

    joints: Table  # as in `model.forward_kinematics`, in float32
    spheres: Table  # SPHERE
    checks: Table  # CHECK
    roots: Table  # (n, 2)
    obstacles: Table  # OBSTACLE
    boxes: LaneTable  # around the obstacles, one in each lane: low x, y, z, high x, y, z, and so on
    exempt: Table  # [carried solid, obstacle]: this pair is not checked
    meshes: Meshes
    q: LaneTable  # by joint: the configurations to check; as many rows again are spare
    margins: LaneTable  # by check: how near counts as a hit, in m
    frames: LaneTable  # twelve rows for each row of `joints`
    selected: Table  # the rows of `checks` to make
    stack: Table  # (STACK, 2)
    work: Table  # (1,): how many tests were made, as a measure of time that is always the same
