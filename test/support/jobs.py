"""A cell with a bin, a wall and a shelf for any arm, and coal's verdict on a whole program."""

import os
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from robotic_arm_ik import Arm, IKSolver, lie
from robotic_arm_ik.collision import Box, Compound, Cylinder, Scene
from robotic_arm_ik.model.parsers.urdf import parse_robot
from robotic_arm_ik.programs import Attach, Detach
from robotic_arm_ik.programs.actions import EditAction, GripAction, MoveAction
from support.arms import load
from support.cells import CoalJudge, along
from support.meshed_arms import files

DOWN = (np.pi, 0, 0)
PART = Box((0.04, 0.04, 0.06))

_EXAMPLE = Path(__file__).parents[2] / "examples" / "cobot_with_gripper.urdf.xacro"


def _public_panda(has_moving_fingers):
    """The Panda of the planning problems. Its fingers are fixed wide open, unless we free them."""
    folder = Path(os.environ.get("ROBOTIC_ARM_IK_PLANNING_PROBLEMS", "")) / "panda"
    if not (folder / "panda.urdf").exists():
        pytest.skip("ROBOTIC_ARM_IK_PLANNING_PROBLEMS names no folder with the Panda")
    text = (folder / "panda.urdf").read_text()
    if has_moving_fingers:
        text = re.sub(r'(finger_joint\d" type=)"fixed"', r'\1"prismatic"', text)
        limit = '<limit lower="0" upper="0.04" velocity="0.2" effort="20"/>'
        text = re.sub(r'0 -?0.065 0.0584"></origin>', f'0 0 0.0584"/>{limit}', text)
    robot = replace(parse_robot(text), folder=folder)
    return Arm(robot, tip="panda_grasptarget"), str(folder / "panda.srdf")


@cache
def _robot(name):
    if name == "cobot":
        return Arm.from_urdf(_EXAMPLE, tip="grasp_point"), None
    if name == "cobot with pincers":  # its fingers turn, and close as the joint's value rises
        text = _robot("cobot")[0].robot.urdf.replace('type="prismatic"', 'type="revolute"')
        head, tail = text.split('name="gripper_joint"', 1)
        tail = tail.replace('"0 1 0"', '"1 0 0"').replace('"0 -1 0"', '"-1 0 0"')
        tail = tail.replace('lower="0" upper="0.04"', 'lower="-0.7" upper="0"')
        return Arm(parse_robot(f'{head}name="gripper_joint"{tail}'), tip="grasp_point"), None
    if name == "Panda":
        urdf, srdf = files("Panda meshes")
        return Arm.from_urdf(urdf, tip="panda_hand_tcp"), srdf
    if name.startswith("public Panda"):
        return _public_panda(has_moving_fingers=name == "public Panda")
    return load(name), None


@cache
def _empty(name, padding):
    scene = Scene(*_robot(name), padding)
    scene.set_floor(0.0)
    return scene


def floor_scene(name="cobot", padding=0.0):
    return _empty(name, padding).copy()


def boards(*parts):
    return Compound([(Box(size), lie.pose(centre)) for size, centre in parts])


def cell(name="cobot", padding=0.0):
    """The part stands in a bin on the right. A wall parts that from a shelf on the left."""
    scene = floor_scene(name, padding)
    walls = [((0.01, 0.3, 0.08), (x, 0, 0.04)) for x in (-0.15, 0.15)]
    walls += [((0.3, 0.01, 0.08), (0, y, 0.04)) for y in (-0.15, 0.15)]
    scene.add("bin", boards(((0.3, 0.3, 0.02), (0, 0, 0.01)), *walls), lie.pose((0.45, -0.3, 0)))
    scene.add("wall", Box((0.3, 0.02, 0.4)), lie.pose((0.55, 0, 0.2)))
    shelf = boards(((0.2, 0.3, 0.02), (0, 0, -0.01)), ((0.02, 0.3, 0.3), (0.15, 0, 0)))
    scene.add("shelf", shelf, lie.pose((0.45, 0.3, 0.15)))
    scene.add("part", PART, IN_BIN)
    return scene


IN_BIN = lie.pose((0.45, -0.3, 0.05), rpy=(0, 0, 0.3))
ON_SHELF = lie.pose((0.45, 0.3, 0.18))


def home(scene):
    """The tool points down from above the cell."""
    solver, target = IKSolver(scene.arm), lie.pose((0.3, 0, 0.55), rpy=DOWN)
    return solver.solve(target, accept=lambda q: not scene.in_collision(q)).q


class JobJudge:
    """Replays a plan in Pinocchio and coal, and keeps its own account of where the objects are.

    Attributes:
        faults: The pairs that overlap at some time, by more than 0.3 mm if one is a part.
        gripped: For each pick, the links that are then within 1 mm of the part.
        poses: Where each object is at the end.
        tilts: The largest tilt of each part while it is held, in rad.
    """

    def __init__(self, name, scene, plan, parts=("part",), gripper=None):
        arm, srdf = _robot(name)
        self._judge = CoalJudge(arm, srdf)
        self._coal, self._arm, self._parts = self._judge.coal, self._judge.arm, parts
        self._shapes = {name: item.shape for name, item in scene.objects.items()}
        self._on_floor = scene.objects["floor"].touch
        self._links = self._arm.pin.GeometryData(self._judge.links)
        self._gripper = gripper or next(iter(arm.robot.drivers.keys() - arm.joint_names), None)
        self.poses = {name: item.pose for name, item in scene.objects.items()}
        self.faults, self.gripped, self.tilts, self._held = set(), [], {}, {}
        q, fingers = plan.start, scene.joint_positions.get(self._gripper, 0.0)
        for action in plan.actions:
            if isinstance(action, MoveAction):
                assert abs(action.plan.trajectory(0.0) - q).max() < 1e-6
                for q in along(action.plan.trajectory, 0.02):
                    self._check(q, fingers)
            elif isinstance(action, GripAction):
                for fingers in np.linspace(fingers, action.expected, 5):  # noqa: B020
                    self._check(q, fingers)
            elif isinstance(action, EditAction):
                self._edit(action.edit, q, fingers)

    def _edit(self, edit, q, fingers):
        tool = self._place(q, fingers)
        if isinstance(edit, Attach):
            self._held[edit.name] = np.linalg.inv(tool) @ self.poses[edit.name]
            grown = self._solids(edit.name, 0.001)
            self.gripped.append({link for link, *at in self._robot() if self._hits([at], grown)})
        else:
            assert isinstance(edit, Detach)
            del self._held[edit.name]

    def _place(self, q, fingers):
        pin, model = self._arm.pin, self._arm.model
        values = self._arm.values(q)
        for index, joint in enumerate(list(model.names)[1:]):
            mimic = self._arm.mimics.get(joint, {})
            if self._gripper in (joint, mimic.get("joint")):
                values[index] = float(mimic.get("multiplier", 1)) * fingers
        full = pin.integrate(model, pin.neutral(model), values)
        pin.updateGeometryPlacements(model, self._arm.data, self._judge.links, self._links, full)
        tool = self._arm.fk(q)
        self.poses |= {name: tool @ in_tool for name, in_tool in self._held.items()}
        return tool

    def _check(self, q, fingers):
        self._place(q, fingers)
        solids = {name: self._solids(name, -3e-4 * (name in self._parts)) for name in self.poses}
        for link, *placed in self._robot():
            for name in solids.keys() - ({"floor"} if link in self._on_floor else set()):
                if self._hits([placed], solids[name]):
                    self.faults.add((link, name))
        for part in self._held:
            tilt = np.arccos(min(self.poses[part][2, 2], 1.0))
            self.tilts[part] = max(self.tilts.get(part, 0.0), tilt)
            others = solids.keys() - {part}
            self.faults |= {(part, o) for o in others if self._hits(solids[part], solids[o])}

    def _robot(self):
        for each, at in zip(self._judge.links.geometryObjects, self._links.oMg):
            link = self._arm.model.frames[each.parentFrame].name
            yield link, each.geometry, self._coal.Transform3s(at.rotation, at.translation)

    def _solids(self, name, growth):
        shape, coal, solids = self._shapes[name], self._coal, []
        for part, offset in getattr(shape, "parts", [(shape, np.eye(4))]):
            if isinstance(part, Cylinder):
                solid = coal.Cylinder(part.radius + growth, part.length + 2 * growth)
            elif isinstance(part, Box):
                solid = coal.Box(*(np.array(part.size) + 2 * growth))
            else:
                solid, offset = coal.Box(9, 9, 1), lie.pose((0, 0, -0.5))  # the floor
            at = self.poses[name] @ offset
            solids.append((solid, coal.Transform3s(at[:3, :3], at[:3, 3])))
        return solids

    def _hits(self, first, second):
        coal = self._coal
        request = coal.CollisionRequest()
        return any(
            coal.collide(*a, *b, request, coal.CollisionResult()) for a in first for b in second
        )
