"""One chain of a robot, from a base link to a tip link."""

import warnings
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_pose
from robotic_arm_ik.base.errors import FileError, InputError, RobotWarning
from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.lie.twists import from_aligned
from robotic_arm_ik.model import self_collision
from robotic_arm_ik.model.forward_kinematics import MAX_CHAIN_JOINTS
from robotic_arm_ik.model.home import home_configuration
from robotic_arm_ik.model.joint import Joint
from robotic_arm_ik.model.kinematic_tree import KinematicTree, LinkKinematics
from robotic_arm_ik.model.parsers.joint_limits import with_limits_file, with_soft_limits
from robotic_arm_ik.model.parsers.urdf import load_robot
from robotic_arm_ik.model.parsers.urdf_warnings import chain_limits, chain_warnings, jaw_warning
from robotic_arm_ik.model.robot import Robot

if TYPE_CHECKING:
    from robotic_arm_ik.model.inverse_dynamics import InverseDynamics
    from robotic_arm_ik.model.payload import Payload


class Arm:
    """One serial chain of a robot, with its forward kinematics and its Jacobian.

    Joint values are in chain order, without mimic joints, in rad or, for a prismatic joint, in m.
    Most programs make an arm with `Arm.from_urdf`.

    Args:
        robot: The whole robot, such as `robot` of another arm.
        base: The link in whose frame poses are given. By default the root link.
        tip: The link at the end of the chain. By default tool0, or else the only leaf.
        tool: The tool's (4, 4) pose in the tip's frame. By default the tip itself.

    Attributes:
        joint_names: The names of the joints in q.
        dof: The number of those joints.
        limits: Their `Limits`.
        notes: Warnings about the description, as sentences.

    Raises:
        InputError: If a link is unknown, or no usable chain leads from the base to the tip.
    """

    _dynamics: "InverseDynamics | None" = None  # for the latest payload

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
        self.joints = _joints_between(robot, self.base, self.tip)
        self.joint_names = list(dict.fromkeys(j.driver for j in self.joints if j.moves))
        self.dof = len(self.joint_names)
        drivers = [robot.joints[name] for name in self.joint_names]
        for joint in (*self.joints, *drivers):
            if joint.fault:
                raise FileError(joint.fault)
        self.limits = chain_limits(drivers)
        self.tree = KinematicTree(robot.joints, self.base, self.joint_names)
        self.chain = self.tree.chain_to(self.tip, self.tool)
        self.tool_kinematics = LinkKinematics.of_chain(self.chain, tip_only=True)
        faults = (f"{j.fault} (off the chain)" for j in robot.joints.values() if j.fault)
        self.notes = (*robot.notes, *faults, *chain_warnings(self.joints, drivers))
        if not tip:
            self.notes += jaw_warning(self.joints)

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
        soft_limits: bool = False,
    ) -> "Arm":
        """Load an arm from a robot description. Each of its `notes` is also a `RobotWarning`.

        Args:
            source: The path of a URDF or xacro file, or the name of a bundled arm.
            base: The link in whose frame poses are given. By default the root link.
            tip: The link at the end of the chain. By default tool0, or else the only leaf.
            tool: The tool's (4, 4) pose in the tip's frame. By default the tip itself.
            xacro_args: Values for the arguments of a xacro file, by name.
            joint_limits: The path of a MoveIt joint_limits.yaml.
            soft_limits: Whether to bound the joints by `<safety_controller>` too, as MoveIt does.

        Returns:
            The arm.

        Raises:
            InputError: If a file cannot be used, or no usable chain leads from base to tip.

        Example:
            >>> Arm.from_urdf("industrial_arm").dof
            6
        """
        robot = load_robot(source, xacro_args)
        if joint_limits is not None:
            robot = with_limits_file(robot, joint_limits)
        if soft_limits:  # last, or a file that repeats the hard limits would seem too wide
            robot = with_soft_limits(robot)
        arm = cls(robot, base, tip, tool)
        for note in arm.notes:
            warnings.warn(note, RobotWarning, stacklevel=2)
        return arm

    @property
    def home(self) -> Array:
        """A configuration of shape (dof,) to start from: free of self-collision, if any is found.

        It is `default_seed` unless that collides. The first use loads the collision meshes.
        """
        return self._home.copy()

    @property
    def default_seed(self) -> Array:
        """A configuration of shape (dof,) that is inside the limits and far from singular."""
        return self._default_seed.copy()

    @property
    def effort_limits(self) -> Array:
        """The most (dof,) that each joint can exert, in N·m or N. Infinite where none is given."""
        return np.array([self.robot.joints[name].effort for name in self.joint_names])

    @cached_property
    def _default_seed(self) -> Array:
        return home_configuration(self.chain, self.limits)

    @cached_property
    def _home(self) -> Array:
        is_free, seed = self_collision.make_check(self), self._default_seed
        return seed if is_free(seed) else home_configuration(self.chain, self.limits, is_free)

    def fk(self, q: ArrayLike) -> Array:
        """Return the tool's pose in the base's frame (forward kinematics).

        Args:
            q: Joint values of shape (dof,) or (N, dof), in rad or m. Limits are not checked.

        Returns:
            A (4, 4) pose, or (N, 4, 4) poses.

        Raises:
            InputError: If `q` has another shape or is not finite.

        Example:
            >>> arm = Arm.from_urdf("industrial_arm")
            >>> arm.fk([arm.home, arm.home + 0.1]).shape
            (2, 4, 4)
        """
        given = as_array(q, "q", (self.dof,), (None, self.dof))
        if given.ndim == 1:
            return self.tool_kinematics.poses(given[None])[0, 0]
        return self.tool_kinematics.poses(given)[:, 0]

    def jacobian(self, q: ArrayLike, kind: str = "aligned") -> Array:
        """Return the matrix that takes joint velocities to the tool's twist.

        Args:
            q: Joint values of shape (dof,), in rad or m.
            kind: The kind of twist. "aligned" is the tool's angular velocity and the velocity of
                its origin, in the base's axes. "body" is the same in the tool's axes. "spatial"
                is in the base's frame, taken at the base's origin.

        Returns:
            A (6, dof) matrix, whose rows are (ω, v).

        Raises:
            InputError: If `q` has another shape or is not finite, or `kind` is unknown.
        """
        poses, columns = self.tool_kinematics.jacobians(as_array(q, "q", (self.dof,))[None])
        aligned = columns[0, 0].T
        return aligned.copy() if kind == "aligned" else from_aligned(poses[0, 0], kind) @ aligned

    def twist(self, q: ArrayLike, q_dot: ArrayLike, kind: str = "aligned") -> Array:
        """Return the tool's velocity for given joint velocities.

        Args:
            q: Joint values of shape (dof,), in rad or m.
            q_dot: Joint velocities of shape (dof,), in rad/s or m/s.
            kind: "aligned", "body" or "spatial", as for `jacobian`.

        Returns:
            The twist (ω, v) of shape (6,), in rad/s and m/s.

        Raises:
            InputError: If an array has another shape or is not finite, or `kind` is unknown.
        """
        return self.jacobian(q, kind) @ as_array(q_dot, "q_dot", (self.dof,))

    def torques(
        self, q: ArrayLike, q_dot: ArrayLike, q_ddot: ArrayLike, payload: "Payload | float" = 0.0
    ) -> Array:
        """Return what each joint must exert for a motion under gravity (inverse dynamics).

        Gravity is 9.81 m/s² along -z of the robot's root link. Joints off the chain are at rest.

        Args:
            q: Joint values of shape (dof,) or (N, dof), in rad or m.
            q_dot: Joint velocities of the same shape, in rad/s or m/s.
            q_ddot: Joint accelerations of the same shape, in rad/s² or m/s².
            payload: The load: its mass in kg at the tool, or a `Payload` in the tool's frame.

        Returns:
            The torques in N·m, or forces in N for prismatic joints, in the shape of `q`.

        Raises:
            InputError: If an argument is not as described, or the URDF has no inertias.

        Example:
            >>> arm, rest = Arm.from_urdf("industrial_arm"), np.zeros(6)
            >>> holding = arm.torques(arm.home, rest, rest, payload=5.0)
            >>> bool((abs(holding) < arm.effort_limits).all())
            True
        """
        dynamics = self._dynamics
        if dynamics is None or not (payload is dynamics.payload or dynamics.has(payload)):
            from robotic_arm_ik.model.inverse_dynamics import InverseDynamics

            dynamics = self._dynamics = InverseDynamics(self, payload)
        return dynamics.torques(q, q_dot, q_ddot)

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


def _joints_between(robot: Robot, base: str, tip: str) -> list[Joint]:
    """Return the joints to the tip, from the last link that is above both it and the base."""
    to_base, to_tip = robot.joints_to(base), robot.joints_to(tip)
    shared = sum(a is b for a, b in zip(to_base, to_tip))
    for joint in to_base[shared:]:
        if joint.moves or joint.fault:
            raise InputError(
                f"the tip {tip!r} is not below the base {base!r}: joint {joint.name!r} moves "
                "the base; choose a base above that joint"
            )
    joints = to_tip[shared:]
    moving = sum(joint.moves or bool(joint.fault) for joint in joints)
    if not 0 < moving <= MAX_CHAIN_JOINTS:
        raise InputError(
            f"there are {moving} moving joints from {base!r} to {tip!r}; "
            f"a chain needs at least 1, and the limit is {MAX_CHAIN_JOINTS}"
        )
    return joints
