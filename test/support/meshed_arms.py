"""Real arms with their meshes, from example-robot-data, and Pinocchio's checks on them."""

import sys
from functools import cache
from pathlib import Path

import pytest

from robotic_arm_ik import Arm
from robotic_arm_ik.collision import Scene

_SHARE = [Path(entry) / "cmeel.prefix" / "share" for entry in sys.path]
SHARE = next((folder for folder in _SHARE if (folder / "example-robot-data").is_dir()), None)
NO_MESHED_ARMS = "example-robot-data is not installed"

MESHED = {
    "UR5 meshes": ("ur_description", "ur5_robot.urdf", "ur5.srdf", "tool0"),
    "Panda meshes": ("panda_description", "panda.urdf", "panda.srdf", "panda_hand"),
    "Panda primitives": ("panda_description", "panda_collision.urdf", "panda.srdf", "panda_hand"),
}


def files(name):
    """An arm's URDF and SRDF."""
    if SHARE is None:
        pytest.skip(NO_MESHED_ARMS)
    package, urdf, srdf, _ = MESHED[name]
    folder = SHARE / "example-robot-data" / "robots" / package
    return str(folder / "urdf" / urdf), str(folder / "srdf" / srdf)


@cache
def _scene(name, broad_phase):
    urdf, srdf = files(name)
    options = {"broad_phase": broad_phase} if broad_phase else {}
    return Scene(Arm.from_urdf(urdf, tip=MESHED[name][3]), srdf, **options)


def meshed_scene(name, broad_phase=None):
    return _scene(name, broad_phase).copy()


class PinocchioScene:
    """The same files in Pinocchio, with its own reading of the SRDF. `q` is Pinocchio's."""

    def __init__(self, name):
        pin = self.pin = pytest.importorskip("pinocchio")
        urdf, srdf = files(name)
        self.model = pin.buildModelFromUrdf(urdf)
        self.shapes = pin.buildGeomFromUrdf(
            self.model, urdf, pin.COLLISION, package_dirs=[str(SHARE)]
        )
        self.shapes.addAllCollisionPairs()
        pin.removeCollisionPairs(self.model, self.shapes, srdf)
        self.data, self.shape_data = self.model.createData(), pin.GeometryData(self.shapes)
        self._broad_data = pin.GeometryData(self.shapes)
        self._manager = pin.BroadPhaseManager_DynamicAABBTreeCollisionManager(
            self.model, self.shapes, self._broad_data
        )

    def configuration(self, q):
        full = self.pin.neutral(self.model)
        full[: len(q)] = q
        return full

    def in_collision(self, q):
        return self.pin.computeCollisions(self.model, self.data, self._manager, q, True)

    def in_collision_pair_by_pair(self, q):
        return self.pin.computeCollisions(
            self.model, self.data, self.shapes, self.shape_data, q, True
        )

    def distance(self, q):
        pair = self.pin.computeDistances(self.model, self.data, self.shapes, self.shape_data, q)
        return self.shape_data.distanceResults[pair].min_distance
