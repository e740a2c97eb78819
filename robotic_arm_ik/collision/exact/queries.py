"""The kernels for queries at one configuration. A row of `pairs` is (carried solid, other)."""

from robotic_arm_ik.base.jit import kernel
from robotic_arm_ik.collision.exact.bounding_volumes import volume_gap
from robotic_arm_ik.collision.exact.broad_phase import (
    place_volume,
    search_pair,
    solid_pose,
)
from robotic_arm_ik.collision.exact.gjk import Gap
from robotic_arm_ik.collision.exact.penetration import signed_gap
from robotic_arm_ik.collision.geometry.layout import ALL_OBSTACLES, NONE, SceneTables, Table
from robotic_arm_ik.lie.frames import relative, rotate, transform
from robotic_arm_ik.model.forward_kinematics import forward_kinematics

_FIRST_CUTOFF = 0.01  # m
_CUTOFF_GROWTH = 3.0


@kernel
def nearest_pair(
    tables: SceneTables,
    pairs: Table,
    q: Table,
    memory: Table,
    near: float,
    reach: float,
    listed: Table,
) -> tuple[int, int, int]:
    """List the pairs within `near`, until `listed` is full; else find the nearest within `reach`.

    Gives the count of listed pairs, and the nearest pair's solids or NONE.
    """
    scratch = memory[0]
    volumes = scratch["volumes"]
    forward_kinematics(tables.joints, q, scratch["frames"])
    for index in range(len(tables.exempt)):
        place_volume(tables, scratch, index)
    # A tight cutoff prunes nearly everything, so widening it is cheaper than starting wide.
    scratch["listed"] = 0
    cutoff, first, second = near, NONE, NONE
    while True:
        for row in range(len(pairs)):
            a, b = pairs[row, 0], pairs[row, 1]
            if (
                b != ALL_OBSTACLES
                and volume_gap(volumes[a], volumes[b], tables.broad_phase, cutoff) > cutoff
            ):
                continue  # the call costs more than this test, which settles most pairs
            distance, b = search_pair(tables, scratch, a, b, cutoff, near, listed)
            if b != NONE:
                cutoff, first, second = max(distance, near), a, b
        if first != NONE or cutoff >= reach:
            return scratch["listed"], first, second
        cutoff = max(_CUTOFF_GROWTH * cutoff, _FIRST_CUTOFF)


@kernel
def measure_pair(
    tables: SceneTables, first: int, second: int, q: Table, memory: Table, cutoff: float
) -> Gap:
    """Return the `signed_gap` of two solids at q, in the base frame."""
    scratch = memory[0]
    forward_kinematics(tables.joints, q, scratch["frames"])
    a, b = tables.solids[first], tables.solids[second]
    pose = solid_pose(a, scratch["frames"])
    a_from_b = relative(pose, solid_pose(b, scratch["frames"]))
    distance, point, normal = signed_gap(a, b, a_from_b, tables.meshes, scratch, cutoff)
    return distance, transform(pose, point), rotate(pose[0], normal)
