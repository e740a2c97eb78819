"""`planning.Motion`, which passes each call on to an `execution` TrajectoryExecutor."""

import time
from collections.abc import Callable
from functools import wraps
from typing import Any

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.execution.executor import TrajectoryExecutor
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.execution.outputs import SetpointOutput, TrajectoryOutput
from robotic_arm_ik.execution.request import Request
from robotic_arm_ik.execution.submission import submit
from robotic_arm_ik.execution.tolerances import ExecutionTolerances
from robotic_arm_ik.planning.motion.output import Output
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.trajectory.points import Points
from robotic_arm_ik.trajectory.trajectory import Trajectory


def _attribute(name: str) -> Any:
    """The executor's attribute of that name."""
    return property(
        lambda self: getattr(self._executor, name),
        lambda self, value: setattr(self._executor, name, value),
    )


def _method(function: Callable[..., Any]) -> Any:
    """The executor's method, with its signature and its docstring."""
    return wraps(function)(lambda self, *args, **named: function(self._executor, *args, **named))


class Motion:
    """Sends an arm its moves, watches them and stops them. Any thread may call.

    Its output takes no stamps, so a blend steps the command by the speed times the delivery time.

    Args:
        planner: Plans the moves and the braking.
        joints: The measured joints, which the caller keeps up to date.
        output: Where the commands go.
        clock: Gives the time in s, on the joint states' clock.
        rules: The tolerances, or None for the defaults.
    """

    joints, planner, latch = _attribute("joints"), _attribute("planner"), _attribute("latch")
    rules, on_start = _attribute("tolerances"), _attribute("on_active")
    scene_problem, scene_changed = _attribute("scene_problem"), _attribute("scene_changed")
    moving, goal = _attribute("is_moving"), _attribute("goal")
    brake = _method(TrajectoryExecutor.brake)
    cancel = _method(TrajectoryExecutor.cancel)
    controller_aborted = _method(TrajectoryExecutor.controller_aborted)
    controller_rejected = _method(TrajectoryExecutor.controller_rejected)
    measured = _method(TrajectoryExecutor.measured)
    repeat_command = _method(TrajectoryExecutor.repeat_command)
    resting_command = _method(TrajectoryExecutor.resting_command)
    resume = _method(TrajectoryExecutor.resume)
    tick = _method(TrajectoryExecutor.tick)
    watch_scene = _method(TrajectoryExecutor.watch_scene)

    def __init__(
        self,
        planner: Planner,
        joints: JointStates,
        output: Output,
        clock: Callable[[], float] = time.time,
        rules: ExecutionTolerances | None = None,
    ) -> None:
        adapted = _Stream(output) if output.streams else _Controller(output)
        self._executor = TrajectoryExecutor(planner, joints, adapted, clock, rules)

    def configure(self, planner: Planner, rules: ExecutionTolerances) -> None:
        """Take new settings. A running move keeps its curve.

        Args:
            planner: One for the same arm.
            rules: The tolerances.
        """
        self._executor.configure(planner, rules)

    def submit(self, request: Request, ticket: int | None = None) -> None:
        """Plan a move in this thread, and start it or blend into it.

        Args:
            request: The move. Its `report` hears what comes of it.
            ticket: From `ticket()` when the request arrived. A `stop` since then refuses it.
        """
        request.stop_epoch = ticket
        submit(self._executor, request, sleep=lambda seconds: None)  # the clock may not be ours

    def ticket(self) -> int:
        """Return the number of stops so far, for `submit`."""
        return self._executor.stop_epoch

    def stop(self, reason: str = "stop was called") -> None:
        """Brake to rest, and refuse every move until `resume`.

        Args:
            reason: For the status, and for the refusals.
        """
        self._executor.stop(reason)

    def controller_reported(self, reference: Array, stamp: float) -> None:
        """Take the controller's reference.

        Args:
            reference: Its position, (dof,), in rad or m.
            stamp: When that was, in s.
        """
        self._executor.controller_reported(reference, stamp)


class _Controller(TrajectoryOutput):
    takes_stamps = False

    def __init__(self, output: Output) -> None:
        self._output, self.can_splice = output, output.splices

    @property
    def delivery_time(self) -> float:  # type: ignore[override]
        return self._output.delivery_time

    def problem(self) -> str:
        return self._output.problem()

    def build(self, curve: Trajectory, points: Points, stamp: float) -> Trajectory:
        return curve

    def send(self, message: Trajectory) -> None:
        self._output.follow(message)

    def cancel(self) -> None:
        self._output.halt()


class _Stream(SetpointOutput):
    def __init__(self, output: Output) -> None:
        self._output = output

    def problem(self) -> str:
        return self._output.problem()

    def send_setpoint(self, q: Array, q_dot: Array) -> None:
        self._output.jump(q, q_dot)
