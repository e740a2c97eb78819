"""The editing half of a scene. A change that raises leaves everything as it was."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from types import MappingProxyType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_choice, as_number
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.geometry.layout import HALF_SPACE, MAX_CARRIED_SOLIDS
from robotic_arm_ik.collision.geometry.shapes import HalfSpace, Shape, placement
from robotic_arm_ik.collision.geometry.solids import solids_of
from robotic_arm_ik.collision.permanent_contacts import standing_on
from robotic_arm_ik.collision.robot_body import RobotBody
from robotic_arm_ik.collision.state import SceneObject, State, Store
from robotic_arm_ik.lie.groups import inverse
from robotic_arm_ik.lie.poses import pose as pose_at
from robotic_arm_ik.model.arm import Arm

FLOOR = "floor"
MAX_SHAPES = 20_000

_STEP = 1e-3  # rad or m: a joint off the chain that moves this far changes the revision


class Contents:
    """The objects around a robot, the pairs that may touch, and the joints off the chain."""

    arm: Arm
    _padding: float
    _body: RobotBody
    _store: Store

    @property
    def objects(self) -> Mapping[str, SceneObject]:
        """By name, as they are now: later edits do not show in it."""
        return MappingProxyType(self._store.read().objects)

    @property
    def allowed(self) -> Mapping[frozenset[str], bool]:
        """What `allow` was told: by pair of names, or by one name for all of its pairs."""
        return MappingProxyType(self._store.read().rules)

    @property
    def joint_positions(self) -> Mapping[str, float]:
        return MappingProxyType(self._store.read().positions)

    @property
    def revision(self) -> int:
        """Grows with each edit, and as joints off the chain move: earlier checks are then stale."""
        state, chain = self._store.read(), self.arm.joint_names
        return state.edits + sum(n for joint, (n, _) in state.steps.items() if joint not in chain)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Edits in this block reach other threads together at its end, or if it raises, never."""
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
    ) -> None:
        """Add an object, or replace the one of that name. The links in `touch` may touch it.

        An obstacle's pose is in the arm's base frame, or in that of the link `frame`.
        With `link`, the object is held by that link, and its pose is in that link's frame.
        """
        links = self.arm.robot.links
        if link is not None and frame is not None:
            raise InputError(f"{name}: give `link` for a held object or `frame` for an obstacle")
        anchor = next(given for given in (link, frame, self.arm.base) if given is not None)
        touching = touch if isinstance(touch, Iterable) and not isinstance(touch, str) else [touch]
        item = SceneObject(
            name,
            shape,
            placement(np.eye(4) if pose is None else pose),
            as_choice(anchor, "link", links),
            held=link is not None,
            touch=frozenset(as_choice(other, "link", links) for other in touching),
            solids=solids_of(shape),
        )
        self._update([item])

    def move(self, name: str, pose: ArrayLike) -> None:
        """Give an object a new pose, in the frame that it has."""
        with self.transaction():
            self._update([replace(self._named(name), pose=placement(pose))])

    def remove(self, name: str) -> None:
        """Remove an object, and with it what it was allowed to touch."""
        with self.transaction():
            self._update(remove={self._named(name).name})

    def attach(
        self, name: str, link: str, q: ArrayLike | None = None, touch: Iterable[str] = ()
    ) -> None:
        """Have a link take an object where it is, with the arm at `q` or as last measured."""
        with self.transaction():
            self.add(
                name, self._named(name).shape, self.pose_of(name, q, link), link=link, touch=touch
            )

    def detach(self, name: str, q: ArrayLike | None = None, frame: str | None = None) -> None:
        """Leave a held object where it is, as an obstacle."""
        with self.transaction():
            self.add(name, self._named(name).shape, self.pose_of(name, q, frame), frame=frame)

    def pose_of(self, name: str, q: ArrayLike | None = None, frame: str | None = None) -> Array:
        """An object's pose in the arm's base frame, or in that of the link `frame`."""
        item, positions = self._named(name), dict(self.joint_positions)
        frame = as_choice(self.arm.base if frame is None else frame, "link", self.arm.robot.links)
        if frame == item.frame:
            return item.pose.copy()
        if q is not None:
            positions.update(zip(self.arm.joint_names, as_array(q, "q", (self.arm.dof,))))
        poses = self.arm.robot.link_poses(positions)
        return inverse(poses[frame]) @ poses[item.frame] @ item.pose

    def set_floor(self, height: float, name: str = FLOOR) -> None:
        """Fill all below a height in the base frame. The links that stand on it may touch it."""
        level = placement(pose_at((0.0, 0.0, as_number(height, "the floor's height"))))
        shape = HalfSpace()
        floor = SceneObject("", shape, level, self.arm.base, False, frozenset(), solids_of(shape))
        standing = standing_on(floor, self.arm.robot, self._body.links, self._padding)
        self.add(name, floor.shape, level, touch=standing)

    def allow(self, first: str, second: str | None = None, allowed: bool | None = True) -> None:
        """Let two links or objects touch; with one name, let that touch anything.

        `allowed=False` has a pair checked even where it would be skipped, and None restores that.
        """
        with self._store.editing() as state:
            names = [first] if second is None else [first, second]
            for name in names:
                if not (isinstance(name, str) and name in state.objects):
                    as_choice(name, "link or object", [*self.arm.robot.links, *state.objects])
            if first == second:
                raise InputError(f"{first!r} is never checked against itself; name two bodies")
            rules = {**state.rules, frozenset(names): bool(allowed)}
            if allowed is None or (second is None and not allowed):
                del rules[frozenset(names)]
            if rules != state.rules:
                self._edit(rules=rules)

    def set_joints(self, positions: Mapping[str, float]) -> None:
        """Record measured positions. Joints off the chain take them; mimics follow their driver."""
        if not isinstance(positions, Mapping):
            raise InputError(f"positions must map joint names to values, not {positions!r:.60}")
        robot = self.arm.robot
        names = [as_choice(name, "joint", robot.joints) for name in positions]
        values = as_array(list(positions.values()), "positions", (len(names),)).tolist()
        measured = {name: value for name, value in zip(names, values) if name in robot.drivers}

        def record(state: State) -> State:
            steps = dict(state.steps)
            for name, value in measured.items():
                count, last = steps.get(name) or (0, robot.joints[name].rest)
                if abs(value - last) >= _STEP:
                    steps[name] = count + 1, value
            return replace(state, positions={**state.positions, **measured}, steps=steps)

        self._store.measure(record)

    def _named(self, name: str) -> SceneObject:
        objects = self._store.read().objects
        return objects[as_choice(name, "object", objects)]

    def _update(self, put: Collection[SceneObject] = (), remove: Collection[str] = ()) -> None:
        """Remove some objects, and add or replace others, for the price of one edit."""
        if not put and not remove:
            return
        with self._store.editing() as state:
            objects, rules, name = state.objects.copy(), state.rules, ""
            shapes = state.shapes - sum(len(objects.pop(gone).solids.rows) for gone in remove)
            if remove:
                rules = {pair: rule for pair, rule in rules.items() if pair.isdisjoint(remove)}
            for item in put:
                name, rows = item.name, item.solids.rows
                if not isinstance(name, str) or not name or name in self.arm.robot.links:
                    raise InputError(f"an object needs a name that no link has, not {name!r:.60}")
                if item.held and (rows["kind"] == HALF_SPACE).any():
                    raise InputError(f"{name}: a half-space cannot be held; use a Box")
                shapes += len(rows) - (len(objects[name].solids.rows) if name in objects else 0)
                objects[name] = item
            if shapes > MAX_SHAPES:
                raise InputError(f"{name}: a scene's limit is {MAX_SHAPES} shapes")
            if any(item.held for item in put):
                held = [item.solids for item in objects.values() if item.held]
                carried = sum(len(body.rows) for body in (*self._body.links.values(), *held))
                if carried > MAX_CARRIED_SOLIDS:
                    raise InputError(
                        f"{name}: the limit is {MAX_CARRIED_SOLIDS} shapes on the robot"
                    )
            self._edit(objects=objects, rules=rules, shapes=shapes)

    def _edit(self, **changes: Any) -> None:
        state = self._store.read()
        self._store.write(replace(state, edits=state.edits + 1, **changes))
