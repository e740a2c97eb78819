"""Whether one solid lies inside a closed mesh, by casting a ray and counting its crossings."""

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import ZERO, Vector, cross, dot, load, subtract
from robotic_arm_ik.collision.exact.bounding_volumes import aligned_gap
from robotic_arm_ik.collision.geometry.layout import NONE, TOUCHING, Meshes, Row, Table
from robotic_arm_ik.lie.frames import Frame, load_frame, transform, unrotate, untransform

# A direction that no designed edge shares, so that the ray meets faces and never their edges.
_RAY = (0.5410928374650183, 0.3178264509172635, 0.7785893746501928)


@inlined
def _ray_may_hit(node: Row, start: Vector) -> bool:
    pose, half = load_frame(node["pose"], 0), load(node["half"], 0)
    start, direction = untransform(pose, start), unrotate(pose[0], _RAY)
    moment = cross(start, direction)
    for i in range(3):
        j, k = (i + 1) % 3, (i + 2) % 3
        if abs(start[i]) > half[i] + TOUCHING and start[i] * direction[i] > 0.0:
            return False
        if abs(moment[i]) > half[j] * abs(direction[k]) + half[k] * abs(direction[j]) + TOUCHING:
            return False
    return True


@inlined
def _crossing(points: Table, row: int, start: Vector) -> int:
    """1 if the ray leaves through the triangle's front, -1 if it enters, 0 if it misses."""
    p = subtract(load(points[row], 0), start)
    q = subtract(load(points[row + 1], 0), start)
    r = subtract(load(points[row + 2], 0), start)
    side = 1 if dot(p, cross(q, r)) > 0.0 else -1
    for edge in (cross(p, q), cross(q, r), cross(r, p)):
        if side * dot(edge, _RAY) <= 0.0:
            return 0
    return side


@inlined
def _contains_point(mesh: Row, point: Vector, meshes: Meshes, stack: Table) -> bool:
    if aligned_gap(point, load(mesh["half"], 0), ZERO) > 0.0:
        return False
    winding = 0
    stack[0, 0], size = 0, 1
    while size > 0:
        size -= 1
        node = meshes.nodes[mesh["tree"] + stack[size, 0]]
        if not _ray_may_hit(node, point):
            continue
        if node["child"] != NONE:
            stack[size, 0], stack[size + 1, 0] = node["child"], node["child"] + 1
            size += 2
        elif node["item"] < mesh["closed_triangles"]:
            winding += _crossing(meshes.points, mesh["triangles"] + 3 * node["item"], point)
    return winding != 0 if mesh["oriented"] else winding % 2 == 1


@subroutine
def contains(outer: Row, inner: Row, outer_from_inner: Frame, meshes: Meshes, scratch: Row) -> bool:
    """Whether a part of `inner` is within `outer`, given that their surfaces are apart.

    One point then answers for a whole connected part: a mesh's probes, or a primitive's centre.
    """
    if outer["closed_triangles"] == 0:
        return False
    is_mesh = inner["tree"] != NONE
    for probe in range(inner["end"] - inner["probes"] if is_mesh else 1):
        point = load(meshes.points[inner["probes"] + probe], 0) if is_mesh else ZERO
        if _contains_point(
            outer, transform(outer_from_inner, point), meshes, scratch["node_pairs"]
        ):
            return True
    return False
