"""Collision checks for an arm among obstacles, and what a contact would do."""

from robotic_arm_ik.collision.exact.contact import Contact, Hit, proximity
from robotic_arm_ik.collision.geometry.mesh import Mesh
from robotic_arm_ik.collision.geometry.point_cloud import PointCloud
from robotic_arm_ik.collision.geometry.shapes import (
    Box,
    Capsule,
    Compound,
    Cylinder,
    HalfSpace,
    Sphere,
)
from robotic_arm_ik.collision.impulse import RigidBody, collide
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.collision.scene_file import SceneFile
from robotic_arm_ik.model.dynamics import effective_mass, impact, mass_matrix

__all__ = [
    "Box",
    "Capsule",
    "Compound",
    "Contact",
    "Cylinder",
    "HalfSpace",
    "Hit",
    "Mesh",
    "PointCloud",
    "RigidBody",
    "Scene",
    "SceneFile",
    "Sphere",
    "collide",
    "effective_mass",
    "impact",
    "mass_matrix",
    "proximity",
]
