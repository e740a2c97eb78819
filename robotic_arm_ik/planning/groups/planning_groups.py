"""The groups that can be planned for, each with an IK solver for any frame at its end."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError, unknown_name
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.ik.solver import IKSolver
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.fingers import Fingers
from robotic_arm_ik.model.groups import GroupChain, group_chains, hand_joints
from robotic_arm_ik.model.link_frame import LinkFrame
from robotic_arm_ik.model.parsers.srdf import Srdf
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.planner import default_goal

_SOLVERS_KEPT = 64


@dataclass(frozen=True)
class SolverOptions:
    """The node parameters of these names."""

    method: str = "auto"
    goal: str = ""  # by default as the chain's joints allow
    position_tolerance: float = 1e-6
    rotation_tolerance: float = 1e-6
    max_orientation_error: float = math.radians(15)
    allow_branch_change: bool = True  # whether a blocked move may go to another IK solution


class PlanningGroup:
    """One serial chain. Its `arm` ends at the group's last link, with no tool.

    The `arm` of a hand may be several fingers instead, which take only goals in joint space.
    """

    def __init__(self, name: str, arm: Arm, options: SolverOptions, is_hand: bool = False) -> None:
        self.is_hand = is_hand
        self.name, self.arm, self.options = name, arm, options
        self.joint_names, self.tip = arm.joint_names, LinkFrame(arm.tip)
        self._goal = options.goal or default_goal(arm)
        self._solver = lru_cache(_SOLVERS_KEPT)(self._make_solver)

    def solver(self, tip: LinkFrame, ik_goal: str = "") -> IKSolver:
        """The solver that places `tip`, which must be fixed to the group's last link."""
        offset = b"" if tip.offset is None else tip.offset.tobytes()
        return self._solver(tip.link, offset, ik_goal or self._goal)

    def pose_goal(
        self, state: RobotState, tip: LinkFrame, target: Array, ik_goal: str = ""
    ) -> PoseGoal:
        """The goal for a pose in the root link's frame.

        With an `ik_goal`, it is left to the caller's constraints to bound the orientation.
        """
        if self.arm.base != state.robot.root:
            target = lie.inverse(state.link_pose(self.arm.base)) @ target
        max_error = math.inf if ik_goal else self.options.max_orientation_error
        return PoseGoal(self.solver(tip, ik_goal), target, max_error)

    def _make_solver(self, link: str, offset: bytes, goal: str) -> IKSolver:
        tool = np.frombuffer(offset).reshape(4, 4) if offset else None
        try:
            arm = Arm(self.arm.robot, self.arm.base, link, tool)
        except ValueError:
            arm = None
        if arm is None or arm.joint_names != self.joint_names:
            raise RefusalError(
                Status.INVALID_LINK,
                f"{link!r} is not fixed to {self.arm.tip!r}, the end of group {self.name!r}",
            )
        options = self.options
        method = options.method if goal == self._goal else "auto"
        return IKSolver(arm, method, goal, options.position_tolerance, options.rotation_tolerance)


class PlanningGroups:
    """A robot's groups by name. `own` names those with just the configured chain's joints."""

    def __init__(self, arm: Arm, srdf: Srdf | None, options: SolverOptions) -> None:
        self._robot, self._options, self._chains = arm.robot, options, group_chains(arm, srdf)
        self._groups: dict[str, PlanningGroup] = {}
        self._joints = {name: group.joints for name, group in srdf.groups.items()} if srdf else {}
        self._fingers, self._chain_of = cache(self._new_fingers), cache(self._new_chain)
        self.hand_joints = hand_joints(arm, srdf)
        self.names = list(self._chains)
        self.own = [name for name, chain in self._chains.items() if chain and chain.is_configured]

    def chain(self, name: str) -> GroupChain | None:
        """None for a group that is not one serial chain. An unknown name is a RefusalError."""
        if name not in self._chains:
            raise RefusalError(Status.INVALID_GROUP, unknown_name("group", name, self._chains))
        return self._chains[name]

    def __getitem__(self, name: str) -> PlanningGroup:
        """The chain that poses are for. Of an arm with its hand, that is the arm."""
        if name not in self._groups:
            self._groups[name] = self._serial_group(name)
        return self._groups[name]

    def parts(self, name: str) -> list[PlanningGroup]:
        """What moves, one after the other: a group's hand if it has one, and then its arm."""
        chain, (fingers, others) = self.chain(name), self._split(name)
        if not fingers or (chain and not others):
            return [self[name]]
        hand = PlanningGroup(name, self.fingers(fingers), self._options, is_hand=True)
        return [hand, self[name]] if others else [hand]

    def fingers(self, joints: Sequence[str]) -> Arm:
        """A hand's joints, in any arrangement."""
        return self._fingers(tuple(joints))

    def chain_of(self, joints: Sequence[str]) -> Arm:
        """The serial chain of these joints, given from base to tip, or else a RefusalError."""
        return self._chain_of(tuple(joints))

    def _new_fingers(self, joints: tuple[str, ...]) -> Arm:
        return Fingers(self._robot, joints)

    def _new_chain(self, joints: tuple[str, ...]) -> Arm:
        first, last = (self._robot.joints[name] for name in (joints[0], joints[-1]))
        with suppress(InputError):
            arm = Arm(self._robot, first.parent, last.child)
            if set(arm.joint_names) == set(joints):
                return arm
        raise RefusalError(Status.INVALID_GROUP, f"{', '.join(joints)} are not one serial chain")

    def _split(self, name: str) -> tuple[list[str], list[str]]:
        """A group's joints that are a hand's, and the others."""
        joints, hands = self._joints.get(name, ()), self.hand_joints
        return [j for j in joints if j in hands], [j for j in joints if j not in hands]

    def _serial_group(self, name: str) -> PlanningGroup:
        chain, (fingers, others) = self.chain(name), self._split(name)
        if fingers and others:
            alike = (other for other, joints in self._joints.items() if list(joints) == others)
            if same := next(alike, None):
                return self[same]
            return PlanningGroup(name, self.chain_of(others), self._options)
        if chain is None:
            raise RefusalError(Status.INVALID_GROUP, f"group {name!r} is not one serial chain")
        arm = Arm(self._robot, chain.base, chain.tip)
        return PlanningGroup(name, arm, self._options, is_hand=bool(fingers))
