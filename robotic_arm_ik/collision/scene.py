"""A robot among objects, and the edits to them. What it can be asked is in `scene_queries`."""

import copy
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from types import MappingProxyType

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_choice, as_number
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.collision.floor import floor_object
from robotic_arm_ik.collision.geometry.shapes import MAX_LENGTH, Shape, placement
from robotic_arm_ik.collision.geometry.solids import BROAD_PHASES, solids_of
from robotic_arm_ik.collision.robot_geometry import RobotGeometry
from robotic_arm_ik.collision.scene_queries import SceneQueries, listed
from robotic_arm_ik.collision.snapshot_builder import SnapshotBuilder
from robotic_arm_ik.collision.state import SceneObject, SceneState, SceneStore
from robotic_arm_ik.lie.groups import inverse
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.parsers.srdf import Srdf
from robotic_arm_ik.model.payload import Payload, as_payload

DEFAULT_BROAD_PHASE = "aabb"
FLOOR = "floor"


class Scene(SceneQueries):
    """A robot's collision geometry, with obstacles and held objects.

    Threads may query while others edit: a query sees the scene as it was at one moment, and never
    waits. An edit that raises `InputError` changes nothing.

    Args:
        arm: The chain that queries move. The rest of its robot stands still.
        srdf: An SRDF with pairs of links that may touch, as a path, its text or an `Srdf`.
        padding: How much every obstacle is grown, in m.
        broad_phase: The bounding volumes: "aabb", "obb" or "spheres". Only the speed differs.
        missing_meshes: "raise" if a collision element cannot be read, or "skip" it and list its
            link in `unchecked_links`.

    Raises:
        InputError: An argument is not valid, or a mesh or the SRDF cannot be read.

    Example:
        >>> from robotic_arm_ik.collision import Sphere
        >>> scene = Scene(Arm.from_urdf("industrial_arm"))
        >>> scene.in_collision(scene.arm.home)
        False
        >>> scene.add("ball", Sphere(0.1), scene.arm.fk(scene.arm.home))
        >>> scene.contacts(scene.arm.home)[0].second
        'ball'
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
        self._geometry = RobotGeometry(_checked(arm).robot, srdf, skip)
        self._store = SceneStore(SceneState())
        self._use_arm(arm)

    def _use_arm(self, arm: Arm) -> None:
        self.arm, geometry, volumes = arm, self._geometry, BROAD_PHASES[self._broad_phase]
        self._builder = SnapshotBuilder(
            arm.tree, geometry.links, geometry.skips, self._padding, volumes
        )

    @property
    def padding(self) -> float:
        """How much every obstacle is grown, in m."""
        return self._padding

    @property
    def broad_phase(self) -> str:
        """The kind of bounding volumes."""
        return self._broad_phase

    @property
    def srdf(self) -> Srdf | None:
        """The SRDF, if one was given."""
        return self._geometry.srdf

    @property
    def unchecked_links(self) -> Mapping[str, str]:
        """The links that lack some or all of their collision geometry, each with the reason."""
        return MappingProxyType(self._geometry.faults)

    @property
    def checked_links(self) -> list[str]:
        """The links that have collision geometry."""
        return list(self._geometry.links)

    @property
    def objects(self) -> Mapping[str, SceneObject]:
        """The obstacles and held objects by name, as they are now. Later edits do not show."""
        return MappingProxyType(self._store.read().objects)

    @property
    def allowed(self) -> Mapping[frozenset[str], bool]:
        """What `allow` was told: by pair of names, or by one name for all of its pairs."""
        return MappingProxyType(self._store.read().allowed)

    @property
    def joint_positions(self) -> Mapping[str, float]:
        """What `set_joints` was told, in rad or m."""
        return MappingProxyType(self._store.read().positions)

    @property
    def revision(self) -> int:
        """A number that grows with each edit, and as the joints off the chain move."""
        state, chain = self._store.read(), self.arm.joint_names
        return state.edits + sum(n for joint, (n, _) in state.steps.items() if joint not in chain)

    def copy(self) -> "Scene":
        """Return an independent scene with the same contents."""
        twin = copy.copy(self)
        twin._store, twin._builder = SceneStore(self._store.read()), copy.copy(self._builder)
        return twin

    def for_arm(self, arm: Arm) -> "Scene":
        """Return this scene for another chain. Edits to either show in both.

        Args:
            arm: A chain of the same robot.

        Raises:
            InputError: The arm has another description.
        """
        if _checked(arm).robot.urdf != self.arm.robot.urdf:
            raise InputError(f"{arm!r} has another description than this scene; make a new Scene")
        view = copy.copy(self)
        view._use_arm(arm)
        return view

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Group the edits of a `with` block. Other threads see all of them at its end, or none."""
        with self._store.editing():
            yield

    def add(
        self,
        name: str,
        shape: Shape,
        pose: ArrayLike | None = None,
        *,
        link: str | None = None,
        touch: Iterable[str] = (),
        frame: str | None = None,
        payload: Payload | float | None = None,
    ) -> None:
        """Add an obstacle or a held object, or replace the one of that name.

        Args:
            name: A name that no link has.
            shape: The object's shape.
            pose: Its (4, 4) pose in `link`, in `frame`, or else in the arm's base frame.
            link: The link that holds the object. Without one, it is an obstacle.
            touch: The links that may touch it.
            frame: The link in whose frame an obstacle is given.
            payload: Its mass in kg, or a `Payload` in its own frame. A planner that checks torque
                counts it while the object is held.

        Raises:
            InputError: An argument is not valid, or the scene would be over a limit.
        """
        links = self.arm.robot.links
        if link is not None and frame is not None:
            raise InputError(f"{name}: give `link` for a held object or `frame` for an obstacle")
        anchor = next(given for given in (link, frame, self.arm.base) if given is not None)
        item = SceneObject(
            name,
            shape,
            placement(np.eye(4) if pose is None else pose),
            as_choice(anchor, "link", links),
            held=link is not None,
            touch=frozenset(as_choice(other, "link", links) for other in listed(touch)),
            solids=solids_of(shape),
            payload=None if payload is None else as_payload(payload),
        )
        self._update([item])

    def move(self, name: str, pose: ArrayLike) -> None:
        """Give an object a new pose.

        Args:
            name: The object's name.
            pose: Its (4, 4) pose, in the frame that it was added in.

        Raises:
            InputError: There is no such object, or the pose is not a rigid transform.
        """
        with self.transaction():
            self._update([replace(self._named(name), pose=placement(pose))])

    def remove(self, name: str) -> None:
        """Remove an object, and forget what it was allowed to touch.

        Args:
            name: The object's name.

        Raises:
            InputError: There is no such object.
        """
        with self.transaction():
            self._update(remove={self._named(name).name})

    def attach(
        self,
        name: str,
        link: str,
        q: ArrayLike | None = None,
        touch: Iterable[str] = (),
        *,
        payload: Payload | float | None = None,
    ) -> None:
        """Let a link take hold of an object where it is.

        Args:
            name: The object's name.
            link: The link that holds it from now on.
            q: The arm's (dof,) joint values in rad or m; by default those of `set_joints`.
            touch: Further links that may touch it, such as the fingers.
            payload: As for `add`. By default the object keeps the one that it has.

        Raises:
            InputError: The object or a link is unknown, or the robot would carry too many shapes.
        """
        with self.transaction():
            item, pose = self._named(name), self.pose_of(name, q, link)
            payload = item.payload if payload is None else payload
            self.add(name, item.shape, pose, link=link, touch=touch, payload=payload)

    def detach(self, name: str, q: ArrayLike | None = None, frame: str | None = None) -> None:
        """Leave a held object where it is, as an obstacle.

        Args:
            name: The object's name.
            q: The arm's (dof,) joint values in rad or m; by default those of `set_joints`.
            frame: The link in whose frame it then stays; by default the arm's base.

        Raises:
            InputError: The object or the link is unknown, or `q` is not valid.
        """
        with self.transaction():
            item, pose = self._named(name), self.pose_of(name, q, frame)
            self.add(name, item.shape, pose, frame=frame, payload=item.payload)

    def pose_of(self, name: str, q: ArrayLike | None = None, frame: str | None = None) -> Array:
        """Return an object's (4, 4) pose.

        Args:
            name: The object's name.
            q: The arm's (dof,) joint values in rad or m; by default those of `set_joints`.
            frame: The link in whose frame the pose is given; by default the arm's base.

        Raises:
            InputError: The object or the link is unknown, or `q` is not valid.
        """
        item, positions = self._named(name), dict(self.joint_positions)
        frame = as_choice(self.arm.base if frame is None else frame, "link", self.arm.robot.links)
        if frame == item.frame:
            return item.pose.copy()
        if q is not None:
            positions.update(zip(self.arm.joint_names, as_array(q, "q", (self.arm.dof,))))
        poses = self.arm.robot.link_poses(positions)
        return inverse(poses[frame]) @ poses[item.frame] @ item.pose

    def set_floor(self, height: float, name: str = FLOOR, *, frame: str | None = None) -> None:
        """Fill all space below a height. The links that stand on this floor may touch it.

        Args:
            height: The floor's z in `frame`, in m.
            name: The floor's name among the objects.
            frame: The link whose z axis points up. By default that is the arm's base, with a
                warning if the base is not upright in the robot's root, as on a wall or a ceiling.

        Raises:
            InputError: The height is out of range, the frame is unknown, or a link has that name.
        """
        links, positions = self._geometry.links, self.joint_positions
        self._update([floor_object(name, height, frame, self.arm, positions, links, self._padding)])

    def allow(self, first: str, second: str | None = None, allowed: bool | None = True) -> None:
        """Let two bodies touch, or have them checked.

        Args:
            first: A link's or an object's name.
            second: Another such name. Without it, `first` may touch anything.
            allowed: True skips the pair. False checks it even where it would be skipped, and
                None restores the default.

        Raises:
            InputError: A name is unknown, or both names are the same.
        """
        with self._store.editing() as state:
            names = [first] if second is None else [first, second]
            for name in names:
                if not (isinstance(name, str) and name in state.objects):
                    as_choice(name, "link or object", [*self.arm.robot.links, *state.objects])
            if first == second:
                raise InputError(f"{first!r} is never checked against itself; name two bodies")
            self._store.write(state.with_allowed(frozenset(names), allowed))

    def set_joints(self, positions: Mapping[str, float]) -> None:
        """Record measured joint values, which place the joints off the chain. Never waits.

        Args:
            positions: Values by joint name, in rad or m. A mimic joint follows its driver.

        Raises:
            InputError: A joint is unknown, or a value is not finite.
        """
        if not isinstance(positions, Mapping):
            raise InputError(f"positions must map joint names to values, not {positions!r:.60}")
        robot = self.arm.robot
        names = [as_choice(name, "joint", robot.joints) for name in positions]
        values = as_array(list(positions.values()), "positions", (len(names),)).tolist()
        measured = {name: value for name, value in zip(names, values) if name in robot.drivers}
        self._store.measure(lambda state: state.with_positions(measured, robot))

    def __repr__(self) -> str:
        return f"<Scene of {self.arm.robot.name} with {len(self.objects)} objects>"

    def _named(self, name: str) -> SceneObject:
        objects = self._store.read().objects
        return objects[as_choice(name, "object", objects)]

    def _update(self, put: Collection[SceneObject] = (), remove: Collection[str] = ()) -> None:
        """Remove some objects, and add or replace others, in one edit. The nodes call this too."""
        if not put and not remove:
            return
        for item in put:
            self._geometry.check_object(item)
        with self._store.editing() as state:
            state = state.with_objects(put, remove)
            if name := next((item.name for item in put if item.held), ""):
                self._geometry.check_load(name, state.objects.values())
            self._store.write(state)

    def _pad_links(self, paddings: Mapping[str, float]) -> None:
        """Keep obstacles so many m from these links, where that is more than `padding`."""
        extra = {link: gap - self._padding for link, gap in paddings.items() if gap > self._padding}
        with self._store.editing() as state:
            if extra != state.link_padding:
                self._store.write(replace(state, link_padding=extra, edits=state.edits + 1))


def _checked(arm: Arm) -> Arm:
    if not isinstance(arm, Arm):
        raise InputError(f"a scene needs an Arm, as from Arm.from_urdf, not {arm!r:.60}")
    return arm
