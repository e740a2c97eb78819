"""Serialized marker messages, from one cube to the heavy loads that a camera can send."""

import numpy as np
from visualization_msgs.msg import Marker

from robotic_arm_ik.ros.conversions.marker_cdr import MarkerData, write_markers


def cube(name, xyz, size=(0.1, 0.1, 0.1), frame="", **fields):
    return MarkerData(
        frame, ns=name, type=Marker.CUBE, pose=(*xyz, 0, 0, 0, 1), scale=size
    )._replace(**fields)


def torus(triangles, seed=0):
    """The corners of a closed, concave mesh of 1 m across. Each seed gives another."""
    around, across = 100, triangles // 200
    u, v = np.meshgrid(np.arange(around) / around, np.arange(across) / across, indexing="ij")
    u, v, tube = 2 * np.pi * u, 2 * np.pi * v, 0.1 + 1e-5 * seed
    ring = 0.4 + tube * np.cos(v)
    a = np.stack([ring * np.cos(u), ring * np.sin(u), tube * np.sin(v)], axis=-1)
    b, d = np.roll(a, -1, axis=0), np.roll(a, -1, axis=1)
    c = np.roll(b, -1, axis=1)
    return np.stack([a, b, c, a, c, d], axis=2).reshape(-1, 3)


def mesh(triangles=90_000, xyz=(3.0, 0.0, 0.0), seed=0):
    return cube("mesh", xyz, (1, 1, 1), type=Marker.TRIANGLE_LIST, points=torus(triangles, seed))


def clutter(seed, count=300):
    """Small cubes out of any bundled arm's reach, each a little off from the message before."""
    places = np.random.default_rng(0).uniform((2.5, -2, 0), (4, 2, 1), (count, 3))
    places += np.random.default_rng(seed).normal(0, 0.002, places.shape)
    return [cube("clutter", at, (0.02,) * 3, id=n) for n, at in enumerate(places.tolist())]


def message(*markers):
    return write_markers(markers)
