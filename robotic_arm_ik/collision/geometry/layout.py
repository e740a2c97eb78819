"""The tables that the kernels read, and the scratch memory that they write.

A pose is twelve numbers, as `lie.frames.packed` gives them.
"""

import threading
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from robotic_arm_ik.model.forward_kinematics import MAX_CHAIN_JOINTS, MAX_JOINTS

Table: TypeAlias = NDArray[Any]
Row: TypeAlias = Any  # one record of a table, read by field name

TOUCHING = 1e-9  # m: bodies no farther apart than this are in contact

# A solid is a core of one of these kinds, grown by a margin. A sphere's core is a box of size 0,
# a capsule's is a line, and a half-space is a very large box of which only the top face counts.
BOX, CYLINDER, HULL, HALF_SPACE, CLOUD = range(5)
AABB, OBB, SPHERES = range(3)

NONE = -1  # no child, no tree, no solid
ALL_OBSTACLES = -1  # in place of a pair's second solid

ORIGIN = 9  # where a pose's position starts

# One shape, placed in a frame. `pose` and `half` also give the box that bounds its core.
SOLID = np.dtype(
    [
        ("pose", "f8", (12,)),
        ("half", "f8", (3,)),
        ("radius", "f8"),  # of the sphere that bounds the core
        ("margin", "f8"),
        ("resolution", "f8"),  # of a cloud
        ("kind", "i8"),
        ("frame", "i8"),
        ("tree", "i8"),  # a mesh's first row in `nodes`, or a cloud's in `voxel_boxes`
        ("triangles", "i8"),  # these four are rows in `points`
        ("hull", "i8"),
        ("probes", "i8"),
        ("end", "i8"),
        ("closed_triangles", "i8"),  # so many of the first triangles enclose a volume
        ("oriented", "?"),  # and those all wind the same way
        ("convex", "?"),
        ("is_link", "?"),
    ],
    align=True,
)

# A bounding box and sphere about one centre. The children are rows `child` and `child + 1`.
NODE = np.dtype(
    [
        ("pose", "f8", (12,)),
        ("half", "f8", (3,)),
        ("radius", "f8"),
        ("child", "i8"),
        ("item", "i8"),  # a leaf's triangle or solid
    ],
    align=True,
)

# A box of a cloud's tree, in voxels from the cloud's lowest corner. Its children are `child`
# and `child + 1` rows from it. A leaf has 0 there, and is filled with voxels.
VOXEL_BOX = np.dtype([("low", "u2", (3,)), ("high", "u2", (3,)), ("child", "i4")], align=True)

MAX_CARRIED_SOLIDS = 2000
POLYTOPE_VERTICES = 256
POLYTOPE_FACES = 2 * POLYTOPE_VERTICES
_STACK = 128  # more than the depths of two trees together

SCRATCH = np.dtype(
    [
        ("frames", "f8", (MAX_JOINTS + 1, 12)),  # in the base frame
        ("volumes", NODE, (MAX_CARRIED_SOLIDS + 1,)),  # of the carried solids, in the base frame
        ("q", "f8", (MAX_CHAIN_JOINTS,)),
        ("levers", "f8", (MAX_CHAIN_JOINTS,)),
        ("listed", "i8"),  # how many pairs a search has listed
        ("node_pairs", "i8", (_STACK, 2)),
        ("node_gaps", "f8", (_STACK,)),
        ("box_pairs", "i8", (_STACK, 2)),  # these three are for clouds
        ("box_gaps", "f8", (_STACK,)),
        ("box_solids", SOLID, (2,)),
        ("obstacle_nodes", "i8", (_STACK,)),
        ("vertices", "f8", (POLYTOPE_VERTICES, 3)),
        ("planes", "f8", (POLYTOPE_FACES, 4)),
        ("faces", "i8", (POLYTOPE_FACES, 3)),
        ("horizon", "i8", (3 * POLYTOPE_FACES, 2)),
    ],
    align=True,
)


class Meshes(NamedTuple):
    """The data of all meshes and clouds, end to end."""

    nodes: Table  # NODE
    points: Table  # (n, 3)
    voxel_boxes: Table  # VOXEL_BOX


class SceneTables(NamedTuple):
    """A whole scene."""

    joints: Table  # as in `model.forward_kinematics`; row 0 is the arm's base
    solids: Table  # SOLID: those that the robot carries, then the obstacles
    meshes: Meshes
    obstacle_tree: Table  # NODE
    exempt: Table  # [carried solid, any solid]: this pair with an obstacle is not checked
    broad_phase: int


class _PerThread(threading.local):
    def __init__(self) -> None:
        self.scratch = np.empty(1, SCRATCH)  # pages that no kernel touches cost nothing
        boxes = self.scratch["box_solids"]
        boxes[:] = 0
        boxes["kind"], boxes["tree"], boxes["convex"] = BOX, NONE, True
        self.one_pair = np.empty((1, 2), np.int64)


per_thread = _PerThread()
