"""Runs the executor in a node: its ticks, the services stop and resume, and a streamed gripper."""

import time
from collections.abc import Callable

from sensor_msgs.msg import JointState
from std_msgs.msg import String
from std_srvs.srv import Trigger

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.execution.executor import TrajectoryExecutor
from robotic_arm_ik.execution.gripper import Gripper
from robotic_arm_ik.execution.joint_stream import JointStream, assume_start
from robotic_arm_ik.execution.tolerances import ExecutionTolerances
from robotic_arm_ik.planning.outcome import Outcome, RefusalError
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.ros.conversions.messages import to_time
from robotic_arm_ik.ros.nodes.gripper_server import GripperServer
from robotic_arm_ik.ros.outputs.base import make_output
from robotic_arm_ik.ros.runtime.description import initial_positions
from robotic_arm_ik.ros.runtime.node import LATCHED, RELIABLE, ArmNode
from robotic_arm_ik.ros.runtime.parameters import Settings
from robotic_arm_ik.ros.runtime.process import Worker, urgently
from robotic_arm_ik.ros.scene.workcell import Workcell

_CONTROLLER_TICK = 0.02  # s
_OPEN_LOOP_PERIOD = 0.02  # s
_LONGEST_WIND_DOWN = 4.0  # s; launch gives a process 5


class ExecutionServer:
    """Connects the `TrajectoryExecutor` to a node's timer, services and output."""

    executor: TrajectoryExecutor

    def __init__(self, node: ArmNode, cell: Workcell, on_alert: Callable[[Outcome], None]) -> None:
        """`on_alert` hears of a stop that cannot be confirmed, where no request is left to tell."""
        self._node, self._cell, self._on_alert = node, cell, on_alert
        self._output = make_output(node, cell.feedback)
        self.stream = self._output if isinstance(self._output, JointStream) else None
        self._watcher = Worker(node)
        self._gripper: GripperServer | None = None
        self._period = 1 / node.settings.rate if self.stream else _CONTROLLER_TICK
        self._ticks = node.create_timer(self._period, self._tick, clock=node.steady_clock)
        self._ticks.cancel()
        self._stop_reasons = node.create_publisher(String, "stop_reason", LATCHED)
        self._stop_reason: str | None = None  # as last published

    def load(self, planner: Planner) -> None:
        """For a new robot. A latch and an unconfirmed stop outlast the description."""
        node, cell, settings = self._node, self._cell, self._node.settings
        earlier = cell.executor
        executor = TrajectoryExecutor(
            planner, cell.joints, self._output, node.now, settings.as_dataclass(ExecutionTolerances)
        )
        executor.on_active, executor.on_alert = self._wake, self._on_alert
        executor.scene_problem = lambda: cell.why_not_ready(executor)
        executor.warm_up()
        self._output.attach(executor)
        if settings.open_loop:
            if self.stream is None:
                raise InputError("open_loop is for output:=positions or output:=joint_state")
            known = earlier.joints.positions() if earlier else {}
            assume_start(executor, initial_positions(cell.arm, settings), known)
            cell.listens_to_joints = False
        self.executor = cell.executor = executor
        if earlier is None:
            self._serve()
        else:
            executor.inherit(earlier)

    def configure(self, planner: Planner, settings: Settings) -> None:
        self.executor.configure(planner, settings.as_dataclass(ExecutionTolerances))

    def _serve(self) -> None:
        node = self._node
        self._publish_stop_reason()
        node.create_service(Trigger, "stop", self._on_stop)
        node.create_service(Trigger, "resume", self._on_resume)
        if self.stream and self.stream.gripper_name:
            self._gripper = GripperServer(node, self._aim_gripper, self.stream.measure_gripper)
        if node.settings.open_loop:
            self._assumed = node.create_publisher(JointState, "joint_states", RELIABLE)
            node.create_timer(_OPEN_LOOP_PERIOD, self._publish_assumed, clock=node.steady_clock)

    def _wake(self) -> None:
        """Ticks run only while there is something to watch."""
        if self._ticks.is_canceled():
            self._ticks.reset()
            if spinner := self._node.executor:  # a first target can come before the node spins
                spinner.wake()

    def _tick(self) -> None:
        executor = self.executor
        executor.tick()
        self._publish_stop_reason()
        self._step_gripper()
        if executor.is_moving and executor.scene_changed:
            self._watcher.put(executor.watch_scene)
        if executor.is_moving or executor.other_group or (self._gripper and self._gripper.busy):
            return
        self._cell.load_pending_description()
        self._ticks.cancel()
        if self.executor.is_active:  # also if another thread has started a move just now
            self._ticks.reset()

    def _publish_stop_reason(self) -> None:
        """For clients that came after the stop."""
        if self._stop_reason != (reason := self.executor.latch):
            self._stop_reason = reason
            self._stop_reasons.publish(String(data=reason))

    def _stop(self, reason: str) -> Outcome:
        with urgently():
            outcome = self.executor.stop(reason)
        if self._gripper is not None:
            self._gripper.halt()
        return outcome

    def _on_stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        outcome = self._stop("stop was called")
        self._publish_stop_reason()
        response.success, response.message = outcome.success, outcome.message
        return response

    def _on_resume(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self.executor.resume()
        self._publish_stop_reason()
        response.success, response.message = True, "targets are taken again"
        return response

    def wind_down(self) -> None:
        if self._cell.executor is None:
            return
        self.executor.latch = reason = "the node is shutting down"
        if self.executor.is_active or self.executor.other_group:
            self._stop(reason)
        # A controller finishes braking by itself; a stream does not.
        deadline = time.monotonic() + _LONGEST_WIND_DOWN
        while self.executor.is_moving and time.monotonic() < deadline:
            time.sleep(0.02)
        time.sleep(0.1)  # for the last command and status to leave

    def _aim_gripper(self, position: float) -> Gripper:
        assert self.stream is not None
        gripper = self.stream.aim_gripper(position)
        self._wake()
        return gripper

    def _step_gripper(self) -> None:
        if self.stream is None or self._gripper is None or not self._gripper.busy:
            return
        try:
            self.stream.step_gripper(self._period)
        except RefusalError as refusal:  # the action's result has no room for the reason
            self._node.get_logger().error(f"the gripper is halted: {refusal}")
            self._gripper.halt()
        self._gripper.poll()

    def _publish_assumed(self) -> None:
        """For TF and RViz, unless the driver has joint states of its own."""
        if self._node.count_publishers(self._assumed.topic_name) > 1:
            return
        positions = self._cell.joints.positions()
        if self.stream and self._gripper:
            positions[self.stream.gripper_name] = self.stream.measure_gripper()
        state = JointState(name=list(positions), position=list(positions.values()))
        state.header.stamp = to_time(self._node.now())
        self._assumed.publish(state)
