"""One chain of a robot, from a base link to a tip link."""

import warnings
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_pose
from robotic_arm_ik.base.errors import FileError, InputError, RobotWarning
from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.lie.groups import inverse
from robotic_arm_ik.lie.twists import from_aligned
from robotic_arm_ik.model.chain import build_chain, fill_jacobians, fill_poses
from robotic_arm_ik.model.home import home_configuration
from robotic_arm_ik.model.parsers.joint_limits import with_limits_file
from robotic_arm_ik.model.parsers.urdf import load_robot
from robotic_arm_ik.model.parsers.urdf_warnings import chain_limits, chain_warnings
from robotic_arm_ik.model.robot import Joint, Robot

MAX_CHAIN_JOINTS = 64


class Arm:
    """Forward kinematics and Jacobians. Joints are in chain order, without mimic joints."""

    def __init__(
        self,
        robot: Robot,
        base: str | None = None,
        tip: str | None = None,
        tool: ArrayLike | None = None,
    ) -> None:
        self.robot = robot
        self.base = base or robot.root
        self.tip = tip or _default_tip(robot, self.base)
        self.tool = np.eye(4) if tool is None else as_pose(tool, "tool")
        start, self.joints = _path(robot, self.base, self.tip)
        self.joint_names = list(dict.fromkeys(j.driver for j in self.joints if j.moves))
        self.dof = len(self.joint_names)
        drivers = [robot.joints[name] for name in self.joint_names]
        for joint in (*self.joints, *drivers):
            if joint.fault:
                raise FileError(joint.fault)
        self.limits = chain_limits(drivers)
        self.chain = build_chain(start, self.joints, self.tool, self.joint_names)
        faults = (f"{j.fault} (off the chain)" for j in robot.joints.values() if j.fault)
        self.notes = (*robot.notes, *faults, *chain_warnings(self.joints, drivers))

    @classmethod
    def from_urdf(
        cls,
        source: FilePath,
        base: str | None = None,
        tip: str | None = None,
        *,
        tool: ArrayLike | None = None,
        xacro_args: Mapping[str, object] | None = None,
        joint_limits: FilePath | None = None,
    ) -> "Arm":
        """From a URDF or xacro file, or the name of a bundled arm.

        `base` defaults to the root link, `tip` to tool0 or the only leaf. `tool` is the pose of
        the tool in the tip's frame, and `joint_limits` a MoveIt joint_limits.yaml.
        """
        robot = load_robot(source, xacro_args)
        if joint_limits is not None:
            robot = with_limits_file(robot, joint_limits)
        arm = cls(robot, base, tip, tool)
        for note in arm.notes:
            warnings.warn(note, RobotWarning, stacklevel=2)
        return arm

    @property
    def home(self) -> Array:
        """A well-conditioned configuration inside the limits."""
        return self._home.copy()

    @cached_property
    def _home(self) -> Array:
        return home_configuration(self.chain, self.limits)

    def fk(self, q: ArrayLike) -> Array:
        """The tool in the base's frame: (4, 4), or (N, 4, 4) for (N, dof)."""
        given = as_array(q, "q", (self.dof,), (None, self.dof))
        poses = np.empty((*given.shape[:-1], 4, 4))
        fill_poses(self.chain, given.reshape(-1, self.dof), poses.reshape(-1, 4, 4))
        return poses

    def jacobian(self, q: ArrayLike, kind: str = "aligned") -> Array:
        """(6, dof), with rows (ω, v). `kind` is body, spatial or aligned."""
        poses, columns = np.empty((1, 4, 4)), np.empty((1, self.dof, 6))
        fill_jacobians(self.chain, as_array(q, "q", (self.dof,))[None], poses, columns)
        return from_aligned(poses[0], kind) @ columns[0].T

    def twist(self, q: ArrayLike, q_dot: ArrayLike, kind: str = "aligned") -> Array:
        """The tool's twist (ω, v). `kind` is body, spatial or aligned."""
        return self.jacobian(q, kind) @ as_array(q_dot, "q_dot", (self.dof,))

    def __repr__(self) -> str:
        return f"<Arm {self.robot.name}: {self.dof} joints from {self.base} to {self.tip}>"


def _default_tip(robot: Robot, base: str) -> str:
    if "tool0" in robot.links:
        return "tool0"
    leaves = robot.leaves_below(base)
    if len(leaves) > 1:
        raise InputError(
            f"name the tip link: {robot.name} has no tool0, and from {base} it ends in "
            + ", ".join(leaves)
        )
    return leaves[0]


def _path(robot: Robot, base: str, tip: str) -> tuple[Array, list[Joint]]:
    """The last link above both in the base's frame, and the joints from that link to the tip."""
    to_base, to_tip = robot.joints_to(base), robot.joints_to(tip)
    shared = sum(a is b for a, b in zip(to_base, to_tip))
    base_in_fork = np.eye(4)
    for joint in to_base[shared:]:
        if joint.moves or joint.fault:
            raise InputError(
                f"the tip {tip!r} is not below the base {base!r}: joint {joint.name!r} moves "
                "the base; choose a base above that joint"
            )
        base_in_fork = base_in_fork @ joint.origin
    joints = to_tip[shared:]
    moving = sum(joint.moves or bool(joint.fault) for joint in joints)
    if not 0 < moving <= MAX_CHAIN_JOINTS:
        raise InputError(
            f"there are {moving} moving joints from {base!r} to {tip!r}; "
            f"a chain needs at least 1, and the limit is {MAX_CHAIN_JOINTS}"
        )
    return inverse(base_in_fork), joints
