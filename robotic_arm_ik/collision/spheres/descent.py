"""Descends a sphere tree against a primitive, a mesh, a cloud or another tree, in all lanes.

A sphere is opened if any lane has its outer radius within the `margin`, which may be negative. A
lane is hit if the solid radius is within it, and so a deep contact ends far above the leaves.

Each function takes the mask of the `live` lanes, and returns those that are still not hit. Unless
it is asked about `each` lane, the first hit ends all of them.
"""

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.jit.lanes import Lanes, less
from robotic_arm_ik.base.vectors import load, subtract
from robotic_arm_ik.collision.geometry.layout import BOX, CLOUD, NONE, Row
from robotic_arm_ik.collision.geometry.voxel_tree import placed_box
from robotic_arm_ik.collision.spheres.distances import to_core, to_point, to_triangle
from robotic_arm_ik.collision.spheres.layout import Checker
from robotic_arm_ik.lie.frames import Frame, load_frame, transform, untransform

_MESH_WORK = 3  # a test in a mesh or a cloud takes about so many others' time


@inlined
def _compare(square: Lanes, sphere: Row, near: Lanes, hit: Lanes) -> tuple[int, int]:
    """The masks of the lanes that are near and that are hit, given their squared distances.

    `near` and `hit` are what the other side adds to the sphere's outer and solid radius.
    """
    near, hit = sphere["outer"] + near, sphere["solid"] + hit
    return less(square, near * abs(near)), less(square, hit * abs(hit))


@inlined
def _without(live: int, hit: int, each: bool) -> int:
    return live & ~hit if each or not live & hit else 0


@inlined
def _excess(sphere: Row) -> float:
    """Of two spheres, the one with more excess is opened. A leaf cannot be."""
    return sphere["outer"] - sphere["solid"] if sphere["children"] else -1.0


@inlined
def against_primitive(
    checker: Checker, root: int, obstacle: Row, pose: Frame, margin: Lanes, live: int, each: bool
) -> int:
    """`pose` is the tree's frame in the obstacle's. The stack holds runs of rows to test."""
    kind, half, rim = obstacle["kind"], load(obstacle["half"], 0), obstacle["margin"] + margin
    spheres, stack = checker.spheres, checker.stack
    stack[0, 0], stack[0, 1], size = root, 1, 1
    while size and live:
        size -= 1
        first, count, hits = stack[size, 0], stack[size, 1], 0
        for row in range(first, first + count):
            sphere = spheres[row]
            square = to_core(transform(pose, load(sphere["centre"], 0)), kind, half)
            near, hit = _compare(square, sphere, rim, rim)
            # Always written and only sometimes kept, since a branch here could not be predicted.
            stack[size, 0], stack[size, 1] = sphere["child"], sphere["children"]
            size += (near & live != 0) & (sphere["children"] != 0)
            hits |= hit
        live = _without(live, hits, each)
        checker.work[0] += count
    return live


@inlined
def against_tree(
    checker: Checker, first: int, second: int, pose: Frame, margin: Lanes, live: int, each: bool
) -> int:
    """`pose` is the second tree's frame in the first's. The stack holds pairs that are near."""
    spheres, stack = checker.spheres, checker.stack
    a, b = spheres[first], spheres[second]
    square = to_point(transform(pose, load(b["centre"], 0)), load(a["centre"], 0))
    near, hits = _compare(square, a, b["outer"] + margin, b["solid"] + margin)
    live = _without(live, hits, each)
    stack[0, 0], stack[0, 1], size = first, second, int(near & live != 0)
    while size and live:
        size -= 1
        side = int(_excess(spheres[stack[size, 1]]) > _excess(spheres[stack[size, 0]]))
        opened, kept = spheres[stack[size, side]], stack[size, 1 - side]
        centre = load(spheres[kept]["centre"], 0)
        point = untransform(pose, centre) if side else transform(pose, centre)
        outer, solid, hits = spheres[kept]["outer"] + margin, spheres[kept]["solid"] + margin, 0
        for row in range(opened["child"], opened["child"] + opened["children"]):
            sphere = spheres[row]
            near, hit = _compare(to_point(point, load(sphere["centre"], 0)), sphere, outer, solid)
            stack[size, side], stack[size, 1 - side] = row, kept
            size += near & live != 0
            hits |= hit
        live = _without(live, hits, each)
        checker.work[0] += 1 + opened["children"]
    return live


@subroutine
def against_boxes(
    checker: Checker, root: int, obstacle: Row, pose: Frame, margin: Lanes, live: int, each: bool
) -> int:
    """Against a mesh's surface or a cloud. The stack holds pairs of a sphere and a box."""
    meshes, stack, rim = checker.meshes, checker.stack, obstacle["margin"] + margin
    is_cloud, tree = obstacle["kind"] == CLOUD, obstacle["tree"]
    stack[0, 0], stack[0, 1], size = root, tree, 1
    while size and live:
        size -= 1
        checker.work[0] += _MESH_WORK
        row, index = stack[size, 0], stack[size, 1]
        sphere = checker.spheres[row]
        point = transform(pose, load(sphere["centre"], 0))
        if is_cloud:
            centre, half, radius, step = placed_box(obstacle, meshes.voxel_boxes[index])
            in_box, is_leaf, first = subtract(point, centre), step == 0, index + step
        else:
            node = meshes.nodes[index]
            in_box = untransform(load_frame(node["pose"], 0), point)
            half, radius = load(node["half"], 0), node["radius"]
            is_leaf, first = node["child"] == NONE, tree + node["child"]
        square = to_core(in_box, BOX, half)
        near, hit = _compare(square, sphere, rim, rim)
        if near & live and is_leaf:
            if not is_cloud:
                corner = obstacle["triangles"] + 3 * meshes.nodes[index]["item"]
                near, hit = _compare(to_triangle(point, meshes.points, corner), sphere, rim, rim)
            live = _without(live, hit, each)
        if not near & live:
            continue
        if is_leaf or _excess(sphere) > radius:
            for child in range(sphere["child"], sphere["child"] + sphere["children"]):
                stack[size, 0], stack[size, 1], size = child, index, size + 1
        else:
            for child in range(first, first + 2):
                stack[size, 0], stack[size, 1], size = row, child, size + 1
    return live
