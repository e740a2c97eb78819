"""The solids of a robot's links, the pairs of links that go unchecked, and what it can hold."""

import os
import warnings
from collections.abc import Iterable
from functools import cached_property

from robotic_arm_ik.base.errors import FileError, InputError, RobotWarning
from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.collision.geometry.layout import HALF_SPACE, MAX_CARRIED_SOLIDS
from robotic_arm_ik.collision.geometry.link_shapes import adjacent_links, link_shapes
from robotic_arm_ik.collision.geometry.point_cloud import PointCloud
from robotic_arm_ik.collision.geometry.shapes import Compound
from robotic_arm_ik.collision.geometry.solids import solids_of
from robotic_arm_ik.collision.permanent_contacts import always_touching
from robotic_arm_ik.collision.state import SceneObject
from robotic_arm_ik.model.parsers.srdf import Srdf, load_srdf, parse_srdf
from robotic_arm_ik.model.robot import Robot

MAX_HELD_VOXELS = 40_000  # spheres are fitted to them, as to a mesh of twelve triangles for each


class RobotGeometry:
    """The collision geometry of a robot, which all of its chains share."""

    def __init__(self, robot: Robot, srdf: Srdf | FilePath | None, skip_faults: bool) -> None:
        self.robot = robot
        self.srdf = srdf if srdf is None or isinstance(srdf, Srdf) else _read_srdf(srdf, robot)
        shapes, self.faults = link_shapes(robot)
        if self.faults and not skip_faults:
            (link, fault), *others = self.faults.items()
            more = f" ({len(others)} more links are affected)" if others else ""
            raise FileError(
                f"link {link!r} cannot be checked for collisions: {fault}{more}. "
                'In Python, Scene(arm, missing_meshes="skip") goes on without what is missing'
            )
        if not shapes and not self.faults:
            message = f"{robot.name} has no <collision> elements, so none of its links is checked"
            warnings.warn(message, RobotWarning, stacklevel=3)
        self.links = {link: solids_of(Compound(parts)) for link, parts in shapes.items()}

    def skips(self, first: str, second: str) -> bool:
        """Whether two links go unchecked unless the scene says otherwise."""
        disabled = self.srdf is not None and self.srdf.disables(first, second)
        return disabled or frozenset((first, second)) in self._always_allowed

    def check_object(self, item: SceneObject) -> None:
        """Raise an InputError if an object cannot have its name, or cannot be held."""
        if not isinstance(item.name, str) or not item.name or item.name in self.robot.links:
            raise InputError(f"an object needs a name that no link has, not {item.name!r:.60}")
        if not item.held:
            return
        if (item.solids.rows["kind"] == HALF_SPACE).any():
            raise InputError(f"{item.name}: a half-space cannot be held; use a Box")
        if len(item.solids.rows) == 0:
            raise InputError(f"{item.name}: a cloud without points cannot be held")
        clouds = [shape for shape in item.solids.meshes if isinstance(shape, PointCloud)]
        if sum(len(cloud._codes) for cloud in clouds) > MAX_HELD_VOXELS:
            raise InputError(
                f"{item.name}: the limit is {MAX_HELD_VOXELS} voxels in a held object; for what a "
                "camera on the arm has seen, add an obstacle in the base frame"
            )

    def check_load(self, name: str, objects: Iterable[SceneObject]) -> None:
        """Raise an InputError, which blames `name`, if the robot would carry too many shapes."""
        bodies = *self.links.values(), *(item.solids for item in objects if item.held)
        if sum(len(body.rows) for body in bodies) > MAX_CARRIED_SOLIDS:
            raise InputError(f"{name}: the limit is {MAX_CARRIED_SOLIDS} shapes on the robot")

    @cached_property
    def _always_allowed(self) -> set[frozenset[str]]:
        pairs = adjacent_links(self.robot)
        return pairs if self.srdf else pairs | always_touching(self.robot, self.links, pairs)


def _read_srdf(source: FilePath, robot: Robot) -> Srdf:
    is_text = isinstance(source, str) and source.lstrip("\ufeff \t\r\n").startswith("<")
    srdf = parse_srdf(os.fspath(source), robot, "the SRDF") if is_text else load_srdf(source, robot)
    if srdf.notes:
        more = f" (and {len(srdf.notes) - 1} more)" if srdf.notes[1:] else ""
        warnings.warn(srdf.notes[0] + more, RobotWarning, stacklevel=4)
    return srdf
