"""Spheres and boxes that fall, bounce, and are knocked away or carried by the arm."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_number
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.geometry.layout import ALL_OBSTACLES
from robotic_arm_ik.collision.geometry.shapes import Box, Compound, HalfSpace, Shape, Sphere
from robotic_arm_ik.collision.geometry.solids import transformed
from robotic_arm_ik.collision.scene import FLOOR, Scene
from robotic_arm_ik.collision.scene_file import LooseObject, floor_name
from robotic_arm_ik.lie.groups import inverse, skew
from robotic_arm_ik.lie.poses import pose
from robotic_arm_ik.model.dynamics import link_twists
from robotic_arm_ik.simulation.loose_objects_contacts import Body, Touch, exchange_impulses

GRAVITY = np.array([0.0, 0.0, -9.81])
MAX_STEP = 60.0  # s

_LONGEST, _SHORTEST = 5e-3, 2e-4  # s: a substep ends at the next impact, within these
_SKIN = 2e-4  # m: bodies this near each other touch
_ROLLING_DRAG = 1.0  # 1/s
_STILL, _SLEEP_AFTER = 5e-3, 0.25  # m/s, s


class LooseObjects:
    """Moves in a copy of a scene: among its links and obstacles, on its floor or else one at 0."""

    def __init__(self, scene: Scene, objects: Sequence[LooseObject]) -> None:
        self.names = [item.name for item in objects]
        self.shapes = [item.shape for item in objects]
        self._bodies = {item.name: Body(item) for item in objects}
        self._scene = scene = scene.copy()
        if FLOOR not in scene.objects and HalfSpace() not in (
            o.shape for o in scene.objects.values()
        ):
            scene.set_floor(0.0, floor_name(scene, ()), frame=scene.arm.base)
        # As objects held by the base, they are checked against links, obstacles and each other.
        for item in objects:
            if item.name in scene.objects:
                raise InputError(f"the name {item.name!r} is taken; give each object its own")
            scene.add(item.name, _contact_shape(item.shape), link=scene.arm.base)
        for pair in (*combinations(self.names, 2), *product(self.names, scene.checked_links)):
            scene.allow(*pair, allowed=False)

        whole = scene.snapshot()
        self._body_of = [self._bodies.get(whole.names[body]) for body in whole.body_of]
        loose = np.array([body is not None for body in self._body_of])
        first, second = whole.pairs.T
        pairs = whole.pairs[loose[first] | (loose[second] & (second != ALL_OBSTACLES))]
        solids = whole.tables.solids.copy()
        self._world = replace(whole, pairs=pairs, tables=whole.tables._replace(solids=solids))
        self._rows = {
            body: np.flatnonzero([owner is body for owner in self._body_of])
            for body in self._bodies.values()
        }
        self._shape_poses = whole.tables.solids["pose"]
        self._reach = sum(math.hypot(*joint.origin[:3, 3]) for joint in scene.arm.joints) + 1.0
        self._arm_state: tuple[list[float], Mapping[str, float]] | None = None

    @property
    def poses(self) -> list[Array]:
        return [body.pose.copy() for body in self._bodies.values()]

    @property
    def twists(self) -> list[Array]:
        """Each object's angular velocity, and the velocity of its centre."""
        return [body.twist.copy() for body in self._bodies.values()]

    @property
    def at_rest(self) -> bool:
        return not any(map(_is_awake, self._bodies.values()))

    @property
    def is_carrying(self) -> bool:
        return any(body.in_tool is not None for body in self._bodies.values())

    def step(
        self,
        dt: float,
        q: ArrayLike,
        q_dot: ArrayLike,
        joints: Mapping[str, float] | None = None,
        held: str = "",
    ) -> None:
        """Go on by `dt`, in which the arm came to `q` at `q_dot`.

        `joints` are those off the chain. The object named `held` moves with the tool.
        """
        left, shape = as_number(dt, "dt", 0.0, MAX_STEP), (self._scene.arm.dof,)
        q, q_dot = as_array(q, "q", shape), as_array(q_dot, "q_dot", shape)
        if joints and not joints.items() <= self._scene.joint_positions.items():
            self._scene.set_joints(joints)
            self._world = self._world.with_joints(self._scene.snapshot().tables.joints)
        for name, body in self._bodies.items():
            if name == held:
                self._carry(body, q, q_dot)
            elif body.in_tool is not None:  # it keeps its speed
                body.in_tool, body.still_for = None, 0.0
        before, self._arm_state = self._arm_state, (q.tolist(), self._scene.joint_positions)
        arm_moves = bool(q_dot.any()) or before != self._arm_state
        while left > 1e-12 and (arm_moves or not self.at_rest):
            left -= self._substep(min(left, _LONGEST), q - left * q_dot, q_dot, arm_moves)

    def _carry(self, body: Body, q: Array, q_dot: Array) -> None:
        arm, rows = self._scene.arm, self._rows[body]
        tool_in_base, twist = arm.fk(q), arm.jacobian(q) @ q_dot
        if body.in_tool is None:
            body.in_tool = inverse(tool_in_base) @ body.pose
        body.pose[:] = tool_in_base @ body.in_tool
        twist[3:] += np.cross(twist[:3], body.pose[:3, 3] - tool_in_base[:3, 3])
        body.twist[:] = twist
        self._world.tables.solids["pose"][rows] = transformed(body.pose, self._shape_poses[rows])

    def _substep(self, dt: float, q: Array, q_dot: Array, arm_moves: bool) -> float:
        """Advance by `dt`, or less to meet an impact; give the time taken."""
        fastest = max((body.speed for body in self._bodies.values()), default=0.0)
        travel = dt * (2 * fastest + self._reach * abs(q_dot).sum() - GRAVITY[2] * dt)
        touches = []
        for touch in self._near(q, q_dot, _SKIN + travel, arm_moves):
            if touch.gap <= _SKIN + max(touch.closing, 0.0) * _SHORTEST:
                touches.append(touch)
            elif touch.closing * dt > touch.gap:
                dt = touch.gap / touch.closing
        awake = [body for body in self._bodies.values() if _is_awake(body)]
        supported = {body for touch in touches if not touch.rebound for body, _ in touch.sides}
        for body in supported:
            body.twist[3:] += GRAVITY * dt
        exchange_impulses(touches)
        _push_apart(touches)
        for body in awake:
            if body in supported:
                body.drift(dt)
                body.twist *= math.exp(-_ROLLING_DRAG * dt)
            else:  # half of gravity before the move and half after give the exact parabola
                body.twist[3:] += GRAVITY * (dt / 2)
                body.drift(dt)
                body.twist[3:] += GRAVITY * (dt / 2)
            body.still_for = body.still_for + dt if body.speed < _STILL else 0.0
            if not _is_awake(body):
                body.twist[:] = 0.0
        return dt

    def _near(self, q: Array, q_dot: Array, margin: float, arm_moves: bool) -> list[Touch]:
        """The contacts within a margin, less those between things at rest."""
        solids = self._world.tables.solids
        for body, rows in self._rows.items():
            if _is_awake(body):
                solids["pose"][rows] = transformed(body.pose, self._shape_poses[rows])
        pairs = self._world.within(q, margin)
        twists: dict[str, Array] = {}
        for pair in pairs:
            bodies = [owner for solid in pair if (owner := self._body_of[solid])]
            stirred = arm_moves and solids["frame"][pair].any()
            if stirred and not twists:
                twists = link_twists(self._scene.arm, q, q_dot, self._scene.joint_positions)
            if stirred or (len(bodies) == 2 and max(body.speed for body in bodies) >= _STILL):
                for body in bodies:
                    body.still_for = 0.0
        touches = (self._touch(first, second, q, twists) for first, second in pairs)
        return [touch for touch in touches if touch]

    def _touch(
        self, first: int, second: int, q: Array, twists: Mapping[str, Array]
    ) -> Touch | None:
        ends = (self._body_of[first], -1.0), (self._body_of[second], 1.0)
        sides = [(body, sign) for body, sign in ends if body and _is_awake(body)]
        if not sides:
            return None
        gap, point, normal = self._world.gap(first, second, q)
        drive, objects = np.zeros(3), self._scene.objects
        for name, (body, sign) in zip(self._world.bodies(first, second), ends):
            link = (objects[name].link if name in objects else name) or ""
            if body is None and link in twists:
                angular, linear = twists[link].reshape(2, 3)
                drive = sign * (linear + skew(angular).dot(point))
        return Touch(sides, gap, np.array(point), np.array(normal), drive)


def _is_awake(body: Body) -> bool:
    """Whether it moves by itself."""
    return body.in_tool is None and body.still_for < _SLEEP_AFTER


def _contact_shape(shape: Sphere | Box) -> Shape:
    """A pair of solids has one contact, so a box gets its corners as solids to stand on."""
    if isinstance(shape, Sphere):
        return shape
    size, radius = np.array(shape.size), 2 * _SKIN
    corners = np.array(list(product((-1.0, 1.0), repeat=3))) * (size / 2 - radius)
    return Compound(
        [(Box(size - 2 * radius), pose()), *((Sphere(radius), pose(at)) for at in corners)]
    )


def _push_apart(touches: Sequence[Touch]) -> None:
    """Undo overlaps by position alone, which adds no speed."""
    moved = {body: np.zeros(3) for touch in touches for body, _ in touch.sides}
    for touch in touches:
        depth = -touch.gap - sum(sign * moved[body] @ touch.normal for body, sign in touch.sides)
        for body, sign in touch.sides if depth > 0 else ():
            moved[body] += sign * depth / len(touch.sides) * touch.normal
    for body, offset in moved.items():
        body.pose[:3, 3] += offset
