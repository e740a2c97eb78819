"""The GripperCommand action, for a gripper that we simulate or stream."""

from collections.abc import Callable

from control_msgs.action import GripperCommand

from robotic_arm_ik.execution.gripper import Gripper
from robotic_arm_ik.ros.runtime.actions import Goal, serve_action
from robotic_arm_ik.ros.runtime.node import ArmNode

_SETTLING = 0.5  # s after the command has arrived, before fingers count as blocked
_REACHED = 0.03  # of the travel


class GripperServer:
    """Serves `gripper_cmd`, one goal at a time."""

    def __init__(
        self,
        node: ArmNode,
        aim: Callable[[float], Gripper],
        measure: Callable[[], float],
    ) -> None:
        """`aim` starts the gripper toward a position, or raises ValueError."""
        self._node, self._aim, self._measure = node, aim, measure
        self._gripper: Gripper | None = None
        self._goal: Goal | None = None
        self._last_moving = 0.0
        serve_action(node, GripperCommand, "gripper_cmd", self._start, self._take)

    @property
    def busy(self) -> bool:
        return self._goal is not None

    def _take(self, request: GripperCommand.Goal) -> None:
        self._gripper = self._aim(request.command.position)

    def _start(self, goal: Goal) -> None:
        self._end(success=False)
        self._goal, self._last_moving = goal, self._node.now()
        goal.on_cancel = self.halt

    def halt(self) -> None:
        if self._gripper is not None:
            self._gripper.halt()
        self._end(success=False)

    def poll(self) -> None:
        """Fingers that stop on an object have succeeded too, and say `stalled`."""
        gripper, now = self._gripper, self._node.now()
        if gripper is None or self._goal is None:
            return
        if gripper.moving:
            self._last_moving = now
        elif gripper.blocked_at is not None:  # the simulator knows it at once
            self._end(success=True, stalled=True)
        elif abs(self._measure() - gripper.goal) <= _REACHED * gripper.travel:
            self._end(success=True, reached_goal=True)
        elif abs(now - self._last_moving) > _SETTLING:
            gripper.blocked_at = self._measure()
            self._end(success=True, stalled=True)

    def _end(self, success: bool, **flags: bool) -> None:
        if self._goal is not None:
            self._goal.finish(GripperCommand.Result(position=self._measure(), **flags), success)
        self._goal = None
