"""Generated shelves and cages for any arm, and coal's verdict on a move among them."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

from robotic_arm_ik import Arm, lie
from robotic_arm_ik.collision import Box, Cylinder, Scene, Sphere
from robotic_arm_ik.model.parsers.urdf import parse_robot
from support.arms import BUNDLED, PinocchioArm, load, random_configurations
from support.meshed_arms import SHARE
from support.scenes import urdf


def _chain(*segments):
    """Each segment is (kind, axis, origin, limit, size of its box, centre of that box)."""
    elements = ['<link name="link0"/>']
    for n, (kind, axis, origin, limit, size, centre) in enumerate(segments, 1):
        elements.append(
            f'<link name="link{n}"><collision><origin xyz="{centre}"/>'
            f'<geometry><box size="{size}"/></geometry></collision></link>'
            f'<joint name="joint{n}" type="{kind}"><parent link="link{n - 1}"/>'
            f'<child link="link{n}"/><origin xyz="{origin}"/><axis xyz="{axis}"/>'
            f'<limit lower="{-limit}" upper="{limit}" velocity="2" effort="1"/></joint>'
        )
    return Arm(parse_robot(urdf(*elements)))


_BEAM = "0.06 0.06 0.26", "0 0 0.15"
_CHAINS = {
    "rail": (
        ("prismatic", "1 0 0", "0 0 0", 1.0, "0.2 0.2 0.1", "0 0 0.05"),
        ("continuous", "0 0 1", "0 0 0.1", 0, *_BEAM),
        ("revolute", "0 1 0", "0 0 0.3", 2.0, *_BEAM),
        ("revolute", "0 1 0", "0 0 0.3", 2.4, *_BEAM),
    ),
    "scara": (
        ("revolute", "0 0 1", "0 0 0.5", 2.6, "0.4 0.08 0.06", "0.17 0 0"),
        ("revolute", "0 0 1", "0.35 0 0.07", 2.6, "0.34 0.07 0.06", "0.15 0 0"),
        ("prismatic", "0 0 1", "0.3 0 -0.2", 0.14, "0.02 0.02 0.4", "0 0 0.1"),
        ("revolute", "0 0 1", "0 0 -0.1", 3.0, "0.3 0.03 0.02", "0.14 0 -0.02"),
        ("fixed", "0 0 1", "0.28 0 -0.02", 0, "0.04 0.08 0.02", "0 0 0"),
    ),
    "five joints": (
        ("revolute", "0 0 1", "0 0 0", 3.0, *_BEAM),
        ("revolute", "0 1 0", "0 0 0.3", 2.0, *_BEAM),
        ("revolute", "0 1 0", "0 0 0.3", 2.4, *_BEAM),
        ("revolute", "0 1 0", "0 0 0.3", 2.0, "0.06 0.06 0.08", "0 0 0.05"),
        ("revolute", "0 0 1", "0 0 0.1", 3.0, "0.08 0.03 0.05", "0 0 0.03"),
    ),
}
ARMS = [*BUNDLED, *_CHAINS]


@cache
def empty_scene(name):
    return Scene(load(name) if name in BUNDLED else _chain(*_CHAINS[name]))


def shelf(width):
    """Boards as (size, centre), about a point in the middle compartment. It opens toward -x."""
    thin = 0.04 * width
    boards = [((width, 2 * width, thin), (0.2 * width, 0, z * width)) for z in (-1.5, -0.5, 0.5)]
    boards += [((width, thin, 2 * width), (0.2 * width, y, -0.5 * width)) for y in (-width, width)]
    return [*boards, ((thin, 2 * width, 2 * width), (0.7 * width, 0, -0.5 * width))]


def cage(width):
    """A floor, a roof and a bar at each of six places around."""
    plates = [((1.4 * width, 1.4 * width, 0.04 * width), (0, 0, z * width)) for z in (-0.6, 0.6)]
    places = [(x * width, y * width, 0) for x in (-0.7, 0, 0.7) for y in (-0.7, 0.7)]
    return plates + [((0.03 * width, 0.03 * width, 1.2 * width), place) for place in places]


class Problem(NamedTuple):
    scene: Scene
    start: np.ndarray
    goal: np.ndarray


def blocked_problems(name, furniture, count, seed=0):
    """The tool goes into the furniture, by a move that is not direct but can be made.

    The start is the end of a random walk of free moves from the goal, so there is a way.
    """
    arm, random, problems = empty_scene(name).arm, np.random.default_rng(seed), []
    tips = arm.fk(goals := random_configurations(arm, 2000, seed))[:, :3, 3]
    width = 0.35 * np.linalg.norm(tips, axis=1).max()
    for goal, tip in zip(goals, tips):
        scene = empty_scene(name).copy()
        facing = lie.pose(tip, rpy=(0, 0, np.arctan2(tip[1], tip[0])))
        for n, (size, centre) in enumerate(furniture(width)):
            scene.add(f"part {n}", Box(size), facing @ lie.pose(centre))
        if scene.distance(goal) < 0.002:
            continue
        start = goal
        for target in random.permutation(goals)[:150]:
            step = random.uniform(0.05, 0.4) * (target - start)
            start = start if scene.sweep((0, 1), [[start, step]]) else start + step
        is_outside = np.linalg.norm(arm.fk(start)[:3, 3] - tip) > 1.5 * width
        if is_outside and scene.sweep((0, 1), [[start, goal - start]]):
            problems.append(Problem(scene, start, goal))
            if len(problems) == count:
                return problems
    raise AssertionError(f"only {len(problems)} problems for {name}")


def stepped(points, step=0.01):
    """Configurations along the lines between points, at most `step` apart."""
    lengths = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    places = np.linspace(0, lengths[-1], int(lengths[-1] / step) + 2)
    return np.column_stack([np.interp(places, lengths, joint) for joint in np.transpose(points)])


def along(trajectory, step=0.01):
    return stepped(trajectory(np.linspace(0, trajectory.duration, 4000)), step)


class CoalJudge:
    """The robot's own geometry in Pinocchio and coal.

    Without an SRDF, the pairs of links are those that are more than one joint apart.
    """

    def __init__(self, arm, srdf=None):
        self.coal, self.arm = pytest.importorskip("coal"), PinocchioArm(arm)
        pin, model = self.arm.pin, self.arm.model
        folders = (
            [str(folder) for folder in (arm.robot.folder, arm.robot.folder.parent)] if srdf else []
        )
        folders += [str(SHARE)] if srdf and SHARE else []
        self.links = pin.buildGeomFromUrdfString(
            model, arm.robot.urdf, pin.COLLISION, package_dirs=folders
        )
        joints = [each.parentJoint for each in self.links.geometryObjects]
        for a, b in zip(*np.triu_indices(len(joints), 1)):
            are_neighbours = model.parents[max(joints[a], joints[b])] == min(joints[a], joints[b])
            if joints[a] != joints[b] and (srdf or not are_neighbours):
                self.links.addCollisionPair(pin.CollisionPair(int(a), int(b)))
        if srdf:
            pin.removeCollisionPairs(model, self.links, str(srdf))

    def contacts(self, scene, configurations):
        """How many of the configurations touch the scene's obstacles, or the robot itself."""
        pin, model, shapes = self.arm.pin, self.arm.model, self.links.copy()
        for item in scene.objects.values():
            obstacle = pin.GeometryObject(
                item.name, 0, pin.SE3(item.pose.copy()), self._shape(item.shape)
            )
            added = shapes.addGeometryObject(obstacle)
            for link in range(self.links.ngeoms):
                shapes.addCollisionPair(pin.CollisionPair(link, added))
        data = pin.GeometryData(shapes)
        manager = pin.BroadPhaseManager_DynamicAABBTreeCollisionManager(model, shapes, data)
        return sum(
            pin.computeCollisions(model, self.arm.data, manager, self.arm.configuration(q), True)
            for q in configurations
        )

    def _shape(self, shape):
        if isinstance(shape, Cylinder):
            return self.coal.Cylinder(shape.radius, shape.length)
        return (
            self.coal.Sphere(shape.radius)
            if isinstance(shape, Sphere)
            else self.coal.Box(*shape.size)
        )
