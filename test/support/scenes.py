"""Small robots and meshes whose collisions can be worked out by hand."""

import numpy as np

from robotic_arm_ik import Arm
from robotic_arm_ik.collision import Box, Capsule, Cylinder, Mesh, Sphere
from robotic_arm_ik.model.parsers.urdf import parse_robot
from support.shape_pairs import random_pose

CUBE_CORNERS = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)]) / 2
_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
CUBE_TRIANGLES = np.array([half for a, b, c, d in _FACES for half in ((a, b, c), (a, c, d))])


def link(name, geometry="", xyz="0 0 0"):
    collision = f'<collision><origin xyz="{xyz}"/><geometry>{geometry}</geometry></collision>'
    return f'<link name="{name}">{collision if geometry else ""}</link>'


def joint(name, kind, parent, child, axis="0 0 1", xyz="0 0 0", more=""):
    return (
        f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{xyz}"/><axis xyz="{axis}"/>{more}'
        '<limit lower="-3" upper="3" velocity="1" effort="1"/></joint>'
    )


def urdf(*elements):
    return f'<robot name="test">{"".join(elements)}</robot>'


def gantry_urdf(geometry='<sphere radius="0.05"/>'):
    """A probe whose position is q."""
    return urdf(
        *(link(name) for name in ("base", "bridge", "carriage")),
        link("probe", geometry),
        joint("x", "prismatic", "base", "bridge", "1 0 0"),
        joint("y", "prismatic", "bridge", "carriage", "0 1 0"),
        joint("z", "prismatic", "carriage", "probe"),
    )


def gantry(*geometry):
    return Arm(parse_robot(gantry_urdf(*geometry)))


def boxes_mesh(*boxes):
    """One mesh of closed boxes, each (size, centre)."""
    vertices = np.concatenate([CUBE_CORNERS * size + centre for size, centre in boxes])
    return Mesh(vertices, np.concatenate([CUBE_TRIANGLES + 8 * i for i in range(len(boxes))]))


def open_bin():
    """Inside, it is 0.4 wide and stands on z = 0. Its walls are 0.02 thick and 0.3 high."""
    walls = [((0.02, 0.44, 0.3), (x, 0, 0.15)) for x in (-0.21, 0.21)]
    walls += [((0.44, 0.02, 0.3), (0, y, 0.15)) for y in (-0.21, 0.21)]
    return boxes_mesh(((0.44, 0.44, 0.02), (0, 0, -0.01)), *walls)


def ring(radius, thickness, around=24, across=8):
    u, v = np.meshgrid(*(np.arange(n) * 2 * np.pi / n for n in (around, across)), indexing="ij")
    out = radius + thickness * np.cos(v)
    vertices = np.stack([out * np.cos(u), out * np.sin(u), thickness * np.sin(v)], -1)
    a = np.arange(around * across).reshape(around, across)
    b, d = np.roll(a, -1, 0), np.roll(a, -1, 1)
    triangles = np.stack([a, b, np.roll(b, -1, 1), a, np.roll(b, -1, 1), d], -1)
    return Mesh(vertices.reshape(-1, 3), triangles.reshape(-1, 3))


def scatter(scene, count, seed=0, spread=1.0, size=0.1, keep_clear=0.35):
    """Add random primitives in a cube about the base, none centred near its axis."""
    rng = np.random.default_rng(seed)
    for index in range(count):
        sizes = rng.uniform(0.2 * size, size, 3)
        shapes = Box(2 * sizes), Sphere(sizes[0]), Cylinder(*sizes[:2]), Capsule(*sizes[:2])
        while np.hypot(*(placed := random_pose(rng, spread))[:2, 3]) < keep_clear:
            pass
        scene.add(f"obstacle {index}", shapes[index % 4], placed)
    return scene


def line(start, end):
    """The arguments of `sweep` for a straight move that takes one second."""
    return [0.0, 1.0], [[start, np.subtract(end, start)]]


def smooth_move(start, end):
    """The same for a minimum-snap move from rest to rest."""
    coefficients = np.outer([0, 0, 0, 0, 35, -84, 70, -20], np.subtract(end, start))
    coefficients[0] = start
    return np.array([0.0, 1.0]), coefficients[None]
