"""Random pairs of shapes, coal's distance for them, and proofs that need no peer."""

import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from robotic_arm_ik.collision import Box, Capsule, Cylinder, Mesh, Sphere, proximity
from robotic_arm_ik.lie.poses import pose

LAYOUTS = ("general", "touching", "aligned", "degenerate")
_QUARTER_TURNS = Rotation.create_group("O").as_matrix().round()


def random_pose(rng, spread):
    placed = pose(rng.uniform(-spread, spread, 3))
    placed[:3, :3] = Rotation.from_quat(rng.normal(size=4)).as_matrix()
    return placed


def convex_mesh(rng):
    points = rng.normal(size=(12, 3)) * rng.uniform(0.03, 0.2, 3)
    hull = ConvexHull(points)
    p, q, r = points[hull.simplices].transpose(1, 0, 2)
    outward = np.sum(np.cross(q - p, r - p) * hull.equations[:, :3], axis=1) > 0
    return Mesh(points, np.where(outward[:, None], hull.simplices, hull.simplices[:, ::-1]))


def random_pairs(count, seed):
    """(layout, shape, pose, shape, pose), the layouts in turn.

    touching: within a micrometre, in or out. aligned: parallel faces and axes, shared centres and
    exact touches. degenerate: plates, needles and points, from no thickness to ten metres.
    """
    rng = np.random.default_rng(seed)
    meshes = [convex_mesh(rng) for _ in range(20)]

    def shape(layout):
        sizes = {
            "aligned": rng.integers(1, 5, 3) / 8,
            "degenerate": rng.choice([0, 1e-6, 1e-3, 0.3, 0.3, 10], 3),
        }.get(layout, rng.uniform(0.02, 0.5, 3))
        rods = Cylinder(*sizes[:2]), Capsule(*sizes[:2])
        return [Box(sizes), Sphere(sizes[0]), *rods, meshes[rng.integers(20)]][rng.integers(5)]

    for index in range(count):
        layout = LAYOUTS[index % len(LAYOUTS)]
        first, second = shape(layout), shape(layout)
        first_pose, offset = random_pose(rng, 1.0), random_pose(rng, 0.4)
        if layout == "aligned" or (layout == "degenerate" and rng.random() < 0.5):
            offset = pose(rng.integers(-6, 7, 3) / 16 * rng.integers(0, 2, 3))
            offset[:3, :3] = _QUARTER_TURNS[rng.integers(24)]
            first_pose = first_pose if rng.random() < 0.5 else pose()
        second_pose = first_pose @ offset
        if layout == "touching":
            contact = proximity(first, first_pose, second, second_pose)
            wanted = rng.choice([-1e-6, -1e-8, 0, 1e-8, 1e-6])
            second_pose[:3, 3] += (wanted - contact.distance) * contact.normal
        yield layout, first, first_pose, second, second_pose


def coal_shape(shape, convex=True):
    coal = pytest.importorskip("coal")
    if isinstance(shape, Box):
        return coal.Box(*shape.size)
    if isinstance(shape, Sphere):
        # Coal's own formula for a sphere whose centre is in a cylinder gives too great a depth.
        return coal.Capsule(shape.radius, 0.0)
    if not isinstance(shape, Mesh):
        return getattr(coal, type(shape).__name__)(shape.radius, shape.length)
    model = coal.BVHModelOBBRSS()
    model.beginModel(len(shape.triangles), len(shape.vertices))
    model.addVertices(shape.vertices.copy())
    model.addTriangles(shape.triangles.copy())
    model.endModel()
    if not convex:
        return model
    model.buildConvexRepresentation(False)
    return model.convex.clone()


def coal_gap(first, first_pose, second, second_pose, convex=True):
    """The signed distance and the normal, at tolerances far tighter than coal's defaults."""
    coal = pytest.importorskip("coal")
    request = coal.DistanceRequest()
    request.gjk_tolerance, request.epa_tolerance = 1e-10, 1e-8
    request.gjk_max_iterations = request.epa_max_iterations = 1000
    a, b = (coal.Transform3s(at[:3, :3], at[:3, 3]) for at in (first_pose, second_pose))
    shapes = coal_shape(first, convex), coal_shape(second, convex)
    result = coal.DistanceResult()
    return coal.distance(shapes[0], a, shapes[1], b, request, result), result.normal.copy()


def reach(shape, placed, direction):
    """How far a convex shape extends along a unit vector."""
    x, y, z = local = direction @ placed[:3, :3]
    if isinstance(shape, Box):
        extent = abs(local) @ shape.size / 2
    elif isinstance(shape, Mesh):
        extent = (shape.vertices[shape.triangles] @ local).max()
    else:
        round_part = np.hypot(x, y) if isinstance(shape, Cylinder) else 1.0
        extent = shape.radius * round_part + abs(z) * getattr(shape, "length", 0.0) / 2
    return extent + direction @ placed[:3, 3]


def slab(first, first_pose, second, second_pose, normal):
    """The signed gap along a normal. The true signed distance is the largest of these."""
    return -reach(second, second_pose, -normal) - reach(first, first_pose, normal)


def outside(shape, placed, point):
    """At most 0 for a point in a convex shape, and else about how far out it is."""
    x, y, z = local = (point - placed[:3, 3]) @ placed[:3, :3]
    if isinstance(shape, Box):
        return (abs(local) - np.array(shape.size) / 2).max()
    if isinstance(shape, Mesh):
        return (ConvexHull(shape.vertices).equations @ [*local, 1]).max()
    beyond_end = abs(z) - getattr(shape, "length", 0.0) / 2
    if isinstance(shape, Cylinder):
        return max(np.hypot(x, y) - shape.radius, beyond_end)
    return np.linalg.norm([x, y, max(beyond_end, 0)]) - shape.radius


def judge(first, first_pose, second, second_pose, tolerance=1e-6):
    """One of: agrees, coal errs, we err, we miss.

    Where the two differ, geometry decides. Our answer stands only if its normal shows a gap of
    just that size, its points lie on the shapes, and coal's normal shows no larger gap.
    """
    pair = first, first_pose, second, second_pose
    ours, (theirs, their_normal) = proximity(*pair), coal_gap(*pair)
    gap = slab(*pair, ours.normal)
    if ours.distance > 0 and gap <= 0 and theirs <= 0:
        return "we miss"
    ends = (
        outside(first, first_pose, ours.first_point),
        outside(second, second_pose, ours.second_point),
    )
    if not (abs(gap - ours.distance) <= tolerance and max(ends) <= 10 * tolerance):
        return "we err"
    if abs(theirs - ours.distance) <= tolerance:
        return "agrees"
    length = np.linalg.norm(their_normal)
    bettered = length > 0.5 and slab(*pair, their_normal / length) > ours.distance + tolerance
    return "we err" if bettered else "coal errs"
