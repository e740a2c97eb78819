"""Shares a trajectory out among the controllers of its joints, and runs them in turn."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from moveit_msgs.msg import RobotState

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.giving_way import require_rest
from robotic_arm_ik.execution.gripper import gripper_joint
from robotic_arm_ik.planning.joint_path import JointPath, Rows
from robotic_arm_ik.planning.outcome import Outcome, RefusalError
from robotic_arm_ik.ros.bringup.moveit_config.controllers import Controller, read_controllers
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.controllers.arms import OtherArm, OwnArm
from robotic_arm_ik.ros.moveit.controllers.hands import GripperHand, Hand, TrajectoryHand
from robotic_arm_ik.ros.moveit.controllers.mover import Mover
from robotic_arm_ik.trajectory.points import Points

_DISCOVERY_PERIOD = 0.5  # s
_STANDING = 1e-5  # rad or m of travel


class _Turn(NamedTuple):
    mover: Mover
    first: int  # of the trajectory's points
    last: int
    path: JointPath


class Dispatcher:
    """Knows the controllers of `moveit_controllers`, and the action `gripper_action`."""

    def __init__(self, bridge: BridgeContext) -> None:
        self._bridge, self.own_arm = bridge, OwnArm(bridge)
        self._movers: dict[Controller, Mover] = {}
        self._listed = read_controllers(bridge.node.settings.moveit_controllers)
        self._discover()
        bridge.node.create_timer(_DISCOVERY_PERIOD, self._discover, clock=bridge.node.steady_clock)

    def _discover(self) -> None:
        """Makes the clients ahead of time, so that a goal finds them connected."""
        for controller in self._controllers():
            if controller not in self._movers:
                self._movers = {**self._movers, controller: self._new_mover(controller)}
            if isinstance(mover := self._movers[controller], Hand):
                mover.is_ready()

    def moves_own_arm_only(self, path: JointPath) -> bool:
        """A path that cannot be read counts as the arm's, whose executor reports the refusal."""
        chain = self._bridge.cell.arm.joint_names
        others = [name for name in path.names if name not in chain]
        if self._bridge.cell.arm.robot.drivers.keys().isdisjoint(others):
            return True
        try:
            travel = np.ptp(path.points(others, others=True).positions, axis=0)
        except InputError:
            return True
        return len(others) < len(path.names) and travel.max() <= _STANDING

    def run(self, path: JointPath, cancel: threading.Event) -> Outcome:
        """Checks every turn before the first begins, and waits until the last has ended."""
        bridge, turns = self._bridge, self._turns(path)
        require_rest(bridge.executor)
        state = bridge.current_state()
        for mover, _, _, part in turns:
            bridge.require_known(RobotState(), mover.arm.joint_names)
            move = mover.checked(part, state)
            state = state.with_values(mover.arm.joint_names, move(move.duration))
        for mover, _, _, part in turns:
            if not (outcome := mover.run(part, cancel)).success:
                break
        return outcome

    def _controllers(self) -> Iterator[Controller]:
        """Those of other joints than the configured chain's. A joint belongs to the first."""
        cell, settings = self._bridge.cell, self._bridge.cell.node.settings
        robot, taken, listed = cell.arm.robot, set(cell.arm.joint_names), self._listed
        if joint := gripper_joint(cell.arm, settings.gripper_joint):
            names = (joint.name,)
            listed = [
                *listed,
                Controller(settings.gripper_action, names, True, command_joints=names),
            ]
        for controller in listed:
            if robot.joints.keys() >= {*controller.joints, *controller.command_joints}:
                drivers = {robot.joints[name].driver for name in controller.joints} - taken
                if joints := tuple(name for name in robot.drivers if name in drivers):
                    taken.update(joints)
                    yield replace(controller, joints=joints)

    def _new_mover(self, controller: Controller) -> Mover:
        if controller.is_gripper:
            return GripperHand(self._bridge, controller)
        is_hand = self._bridge.groups.hand_joints.issuperset(controller.joints)
        return (TrajectoryHand if is_hand else OtherArm)(self._bridge, controller)

    def _turns(self, path: JointPath) -> list[_Turn]:
        """In the order in which they begin. A hand that moves along with its arm goes first."""
        robot = self._bridge.cell.arm.robot
        mimics = {name for name, joint in robot.joints.items() if joint.driver != name}
        names = [name for name in path.names if name not in mimics]
        points = path.points(names, others=True)
        movers = dict.fromkeys(self.own_arm.arm.joint_names, self.own_arm) | {
            name: self._movers[controller]
            for controller in self._controllers()
            if controller in self._movers
            for name in controller.joints
        }
        travel = np.ptp(points.positions, axis=0)
        moving = [name for name, length in zip(names, travel) if length > _STANDING]
        # To send a gripper to where it is loosens its grip, so only a goal for it alone does that.
        moving = moving or [name for name in names if movers.get(name) is self.own_arm] or names
        if lost := [name for name in moving if name not in movers]:
            words = f"no controller is known for {lost[0]!r:.60}; name it in moveit_controllers"
            raise RefusalError(Status.NO_CONTROLLER, words)
        turns = [
            _turn(mover, names, points) for mover in dict.fromkeys(map(movers.get, moving)) if mover
        ]
        for one, other in combinations([turn for turn in turns if not turn.mover.is_hand], 2):
            if one.first < other.last and other.first < one.last:
                raise InputError("it moves two arms at once, and one group moves at a time")
        return sorted(turns, key=lambda turn: (turn.first, not turn.mover.is_hand))


def _turn(mover: Mover, names: Sequence[str], points: Points) -> _Turn:
    """One mover's joints, from the last point before they move to the first after."""
    columns = [index for index, name in enumerate(names) if name in mover.arm.joint_names]
    (steps,) = np.nonzero(abs(np.diff(points.positions[:, columns], axis=0)).max(axis=1) > 1e-12)
    first, last = (int(steps[0]), int(steps[-1]) + 1) if len(steps) else (0, len(points.times) - 1)
    times = points.times[first : last + 1] - (points.times[first] if first else 0.0)

    def rows(table: Array | None) -> Rows:
        return [] if table is None else table[first : last + 1, columns].tolist()

    own = [names[index] for index in columns]
    tables = rows(points.positions), rows(points.velocities), rows(points.accelerations)
    return _Turn(mover, first, last, JointPath(own, times.tolist(), *tables))
