"""A robot among objects: whether, where and when they touch."""

import copy
import math
from collections.abc import Mapping
from types import MappingProxyType

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_choice, as_number
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.collision.assembly import Assembler
from robotic_arm_ik.collision.contents import Contents
from robotic_arm_ik.collision.exact.contact import Contact, Hit, proximity
from robotic_arm_ik.collision.exact.snapshot import Snapshot
from robotic_arm_ik.collision.exact.sweep import as_curve, first_hit
from robotic_arm_ik.collision.geometry.shapes import MAX_LENGTH, Sphere
from robotic_arm_ik.collision.geometry.solids import BROAD_PHASES
from robotic_arm_ik.collision.robot_body import RobotBody
from robotic_arm_ik.collision.skeleton import Skeleton
from robotic_arm_ik.collision.state import State, Store
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.parsers.srdf import Srdf

DEFAULT_BROAD_PHASE = "aabb"

_FLOAT = np.dtype(np.float64)


class Scene(Contents):
    """The robot's own collision geometry, with obstacles and held objects.

    Threads may query while others edit: a query sees the scene as it was at one moment.
    `srdf` is a path, the text or an Srdf. `padding` grows every obstacle by that much.
    `broad_phase` is aabb, obb or spheres, and changes only the speed. A collision element that
    cannot be read raises, unless `missing_meshes` is "skip": then see `unchecked_links`.
    """

    def __init__(
        self,
        arm: Arm,
        srdf: Srdf | FilePath | None = None,
        padding: float = 0.0,
        broad_phase: str = DEFAULT_BROAD_PHASE,
        missing_meshes: str = "raise",
    ) -> None:
        self._padding = as_number(padding, "padding", 0.0, MAX_LENGTH)
        self._broad_phase = as_choice(broad_phase, "broad phase", BROAD_PHASES)
        skip = as_choice(missing_meshes, "missing_meshes", ("raise", "skip")) == "skip"
        self._body = RobotBody(_checked(arm).robot, srdf, skip)
        self._store = Store(State())
        self._drive(arm)

    def _drive(self, arm: Arm) -> None:
        self.arm = arm
        skeleton = Skeleton(self._body.robot, arm.base, arm.joint_names)
        self._assembler = Assembler(
            skeleton,
            self._body.links,
            self._body.skips,
            self._padding,
            BROAD_PHASES[self._broad_phase],
        )

    @property
    def padding(self) -> float:
        return self._padding

    @property
    def broad_phase(self) -> str:
        return self._broad_phase

    @property
    def srdf(self) -> Srdf | None:
        return self._body.srdf

    @property
    def unchecked_links(self) -> Mapping[str, str]:
        """The links that lack some or all of their collision geometry, each with the reason."""
        return MappingProxyType(self._body.faults)

    @property
    def checked_links(self) -> list[str]:
        """The links that have collision geometry."""
        return list(self._body.links)

    def copy(self) -> "Scene":
        """A scene with the same contents, whose edits are its own."""
        twin = copy.copy(self)
        twin._store, twin._assembler = Store(self._store.read()), copy.copy(self._assembler)
        return twin

    def for_arm(self, arm: Arm) -> "Scene":
        """The scene for another chain of the same robot. Edits to either show in both."""
        if _checked(arm).robot.urdf != self.arm.robot.urdf:
            raise InputError(f"{arm!r} has another description than this scene; make a new Scene")
        view = copy.copy(self)
        view._drive(arm)
        return view

    def in_collision(self, q: ArrayLike) -> bool:
        """Whether any checked pair touches or overlaps."""
        return self.snapshot().in_collision(self._configuration(q))

    def contacts(self, q: ArrayLike, margin: float = 0.0) -> list[Contact]:
        """One contact for each pair of bodies within `margin` of each other, deepest first."""
        margin = as_number(margin, "margin", 0.0, MAX_LENGTH)
        return self.snapshot().contacts(self._configuration(q), margin)

    def distance(self, q: ArrayLike) -> float:
        """The least signed distance of any checked pair; infinite if there is no such pair."""
        return self.snapshot().distance(self._configuration(q))

    def nearest(self, q: ArrayLike) -> Contact | None:
        """The pair that `distance` measures."""
        return self.snapshot().nearest(self._configuration(q))

    def sweep(self, breakpoints: ArrayLike, coefficients: ArrayLike) -> Hit | None:
        """The first contact along a piecewise polynomial in joint space, or None if it is free.

        `coefficients` is (pieces, degree + 1, dof), in rising powers of the time into each piece.
        A pair that starts in contact counts only if it goes deeper, or parts and touches again.
        """
        return first_hit(self.snapshot(), as_curve(breakpoints, coefficients, self.arm.dof))

    def warm_up(self) -> None:
        """Compile or load every kernel now, so that no later query waits for that."""
        self.sweep((0.0, 1.0), np.zeros((1, 1, self.arm.dof)))
        proximity(Sphere(1.0), np.eye(4), Sphere(1.0), np.eye(4))

    def __repr__(self) -> str:
        return f"<Scene of {self.arm.robot.name} with {len(self.objects)} objects>"

    def snapshot(self) -> Snapshot:
        """The scene as the kernels read it; for this package's own use."""
        return self._assembler.snapshot(self._store.read())

    def _configuration(self, q: ArrayLike) -> Array:
        """The usual case first: the general check takes as long as a whole query."""
        if type(q) is np.ndarray and q.dtype is _FLOAT and q.shape == (self.arm.dof,):
            usual: Array = q.copy()
            if math.isfinite(sum(usual.tolist())):
                return usual
        return as_array(q, "q", (self.arm.dof,))


def _checked(arm: Arm) -> Arm:
    if not isinstance(arm, Arm):
        raise InputError(f"a scene needs an Arm, as from Arm.from_urdf, not {arm!r:.60}")
    return arm
