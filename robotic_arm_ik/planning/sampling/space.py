"""The space that a search moves in, laid out for the kernels.

A waypoint is a row of joint values and, last, a margin: the clearance in m that the spheres keep
there. It starts from what the start or a goal has, and grows with the distance from them. So a path
can end a millimetre from a shelf, and still leaves room elsewhere to prove it and to round it.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.exact.snapshot import Snapshot
from robotic_arm_ik.collision.geometry.layout import Table
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning.constraints.tool_region import ToolRegion
from robotic_arm_ik.planning.sampling.survey import Survey, survey_of
from robotic_arm_ik.trajectory.bounds import POSITION, Bounds

MARGIN = -1  # the column of a waypoint

_CLEARANCE, _RESOLUTION = 0.007, 0.11  # shares of the arm's reach
_RANGE = 1.0  # rad
_INSET_SHARE, _MOST_INSET = 0.6, 0.06  # of a region's half width, and in m or rad

# A ToolRegion. `vector` is in the moved `frame` of the tool's joint. Waypoints are projected into
# a solid that is smaller by `inset`, so that the lines between them stay in the real one.
REGION = np.dtype(
    [
        ("vector", "f8", (4,)),
        ("frame", "i8"),
        ("pose", "f8", (12,)),
        ("half", "f8", (3,)),
        ("margin", "f8"),
        ("kind", "i8"),
        ("inset", "f8"),
    ]
)


class Space(NamedTuple):
    """Where a search may go, and how carefully it looks."""

    survey: Survey
    limits: Array  # (2, dof): the lowest and the highest joint values
    regions: Table  # REGION
    joints: Table  # these three are for the Jacobian of the tool
    frames: Array
    columns: Array
    clearance: float  # m: the margin far from the start and the goals
    margin_cap: float  # m: no larger margin is asked for
    resolution: float  # m: no point moves farther between two checks on a line
    range: float  # rad: the longest step of a tree


def new_space(arm: Arm, scene: Snapshot, bounds: Bounds, regions: Sequence[ToolRegion]) -> Space:
    survey, joints = survey_of(arm, scene), scene.tables.joints
    rows, longest = np.empty(len(regions), REGION), _RANGE
    for index, region in enumerate(regions):
        rows[index] = _region_row(region)
        # A line strays from a curved constraint by about an eighth of its length squared.
        longest = min(longest, 3 * math.sqrt(rows[index]["inset"]))
    return Space(
        survey=survey,
        limits=bounds.exact[:, POSITION].copy(),
        regions=rows,
        joints=joints,
        frames=np.empty((len(joints), 12)),
        columns=np.empty((arm.dof, 6)),
        clearance=_CLEARANCE * survey.reach,
        margin_cap=_CLEARANCE * survey.reach,
        resolution=_RESOLUTION * survey.reach,
        range=longest,
    )


def _region_row(region: ToolRegion) -> tuple[object, ...]:
    arm, solid = region.arm, region.solid
    vector = arm.tree.in_frame[arm.tip] @ arm.tool @ region.vector
    inset = min(_INSET_SHARE * (solid["margin"] or solid["half"].min()), _MOST_INSET)
    shape = solid["pose"], solid["half"], solid["margin"], solid["kind"]
    return vector, arm.tree.frame_of[arm.tip], *shape, inset
