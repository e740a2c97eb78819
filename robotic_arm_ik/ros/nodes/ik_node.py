"""ik_node: target poses in, joint targets out."""

import math
import sys
import time
from array import array
from collections import OrderedDict, deque

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from rclpy.qos import HistoryPolicy, QoSProfile
from sensor_msgs.msg import JointState

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.polled_event import PolledEvent
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.ik.result import IKResult
from robotic_arm_ik.planning.detour_solution import nearest_by_detour
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State, refusal_for
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.planning.state_validator import StateValidator, snapshot_of
from robotic_arm_ik.ros.conversions.messages import seconds
from robotic_arm_ik.ros.runtime.callback_thread import CallbackThread
from robotic_arm_ik.ros.runtime.description import describe
from robotic_arm_ik.ros.runtime.node import RELIABLE, STATUS, ArmNode
from robotic_arm_ik.ros.runtime.parameters import Settings
from robotic_arm_ik.ros.runtime.process import log_bug, run
from robotic_arm_ik.ros.runtime.status import (
    StatusPublisher,
    read_status,
    request_stamp,
    require_fresh,
)
from robotic_arm_ik.ros.scene.workcell import Workcell

_ANSWERS_KEPT = 200
# A queue of fixed depth would let one client's invalid targets push out another's valid one.
_KEEP_ALL = QoSProfile(history=HistoryPolicy.KEEP_ALL)
_MOST_WAITING = 1000  # targets taken from the queue at once
_ALWAYS_ANSWERED = 10  # the newest of those
_STREAM_GAP = 0.02  # s; targets closer than this come faster than the arm's goal follows them


class IkNode(ArmNode):
    """Solves target poses. Given no `cell`, it runs alone and listens to the arm by itself."""

    def __init__(self, cell: Workcell | None = None) -> None:
        super().__init__("ik_node")
        self._targets = self.create_publisher(JointState, "joint_target", RELIABLE)
        self._status = StatusPublisher(self, "ik_status")
        self.cell = cell or Workcell(self, self._status)
        self.cell.add_node(self, self._on_load)
        self._running = None if cell else _RunningGoal(self)
        self._newer: list[PoseStamped] = []  # targets that have come during a search
        self._answered: deque[Time] = deque(maxlen=_ANSWERS_KEPT)

    def _on_load(self) -> None:
        self.apply(self.settings)
        self._status.unchecked_links = self.cell.unchecked_links
        if not self.ready:
            if self.cell.node is self:
                self.cell.await_clock_and_joints()
            self._thread = thread = CallbackThread(self, "targets")
            self._subscription = self.create_subscription(
                PoseStamped, "target_pose", self._on_target, _KEEP_ALL, callback_group=thread
            )
            thread.start()
        self.announce_ready(f"{describe(self.cell.arm)}; {self._solver.family}")

    def apply(self, settings: Settings) -> None:
        self._solver = self.cell.solver(settings)
        self._previous = self.cell.arm.default_seed, -math.inf  # the last answer, and when
        self._answer = JointState(name=self.cell.arm.joint_names)
        self._planner = Planner(self.cell.arm, self.cell.checked_scene, solver=self._solver)
        if settings.detours:
            self.cell.search.load(self._planner)

    def _on_target(self, target: PoseStamped) -> None:
        """Answers the newest targets that wait. An older one gives way only to a solved one."""
        self._newer = [target]
        while self._newer:
            waiting, self._newer = [*self._newer, *self._take_waiting()], []
            older, newest = waiting[:-_ALWAYS_ANSWERED], waiting[-_ALWAYS_ANSWERED:]
            solved = sum(self._answer_target(each, each is newest[-1]) for each in newest)
            while older and not solved:
                solved = self._answer_target(older.pop(), is_newest=False)

    def _take_waiting(self) -> list[PoseStamped]:
        return list(self._thread.take_waiting(self._subscription, _MOST_WAITING))

    def _answer_target(self, target: PoseStamped, is_newest: bool) -> bool:
        stamp, now = request_stamp(self, target.header.stamp), self.now()
        try:
            pose = self.cell.pose_in_base(target, self)
            require_fresh(self, stamp, now)
            measured, seed = self._measured_and_seed(now)
            began = time.perf_counter()
            result = self._solve(pose, seed, measured, is_newest)
            took = time.perf_counter() - began
        except (RefusalError, ValueError) as error:
            outcome = refusal_for(error)
        except Exception as error:  # it must not take the other waiting targets with it
            log_bug(self)
            outcome = Outcome(State.REFUSED, Status.INTERNAL_ERROR, f"internal error: {error!r}")
        else:
            self._answer.header.stamp = stamp
            self._answer.position = array("d", result.q.tobytes())
            self._answered.append(stamp)
            self._targets.publish(self._answer)
            if self._running is not None:
                self._running.offer(seconds(stamp), result.q)
            details = {
                "method": str(result.method),
                "solve_time": f"{took:.3g}",
                "position_error": f"{result.position_error:.3g}",
                "rotation_error": f"{result.rotation_error:.3g}",
            }
            outcome = Outcome(State.ACCEPTED, Status.SOLVED, result.message, details=details)
        self._status.publish(outcome, "target_pose", stamp)
        self.cell.display.show_contacts(outcome.contacts, self.cell.arm.base)
        return outcome.state is State.ACCEPTED

    def _solve(self, pose: Array, seed: Array, measured: Array, is_newest: bool) -> IKResult:
        """The pipeline's first stages. trajectory_node takes the result through the others."""
        solver, settings = self._solver, self.settings
        goal = PoseGoal(solver, pose, settings.max_orientation_error, settings.allow_branch_change)
        if settings.detours and self._planner.scene is not None:
            return self._solve_with_detours(goal, seed, measured, is_newest)
        validator = StateValidator(solver.arm.joint_names, snapshot_of(self.cell.checked_scene))
        previous, when = self._previous
        is_stream = time.monotonic() - when < _STREAM_GAP
        result = goal.nearest_reachable(validator, seed, measured, previous if is_stream else None)
        self._previous = result.q, time.monotonic()
        return result

    def _solve_with_detours(
        self, goal: PoseGoal, seed: Array, measured: Array, is_newest: bool
    ) -> IKResult:
        """A newer pose only ends the search. A stop or another request refuses the target."""
        cell, executor = self.cell, self.cell.executor
        stop_epoch, request = executor and executor.stop_epoch, cell.last_request

        def refusal() -> RefusalError | None:
            if executor is not None and executor.stop_epoch != stop_epoch:
                return RefusalError(Status.STOPPED, "stopped before the move began")
            if cell.last_request is not request and cell.last_request not in self._answered:
                return RefusalError(Status.PREEMPTED, "a newer request came before this one began")
            return None

        def is_unwanted() -> bool:
            self._newer += self._take_waiting()
            return bool(self._newer or refusal()) or not (is_newest and cell.search.is_ready)

        result = nearest_by_detour(self._planner, goal, seed, measured, PolledEvent(is_unwanted))
        if error := refusal():
            raise error
        return result

    def _measured_and_seed(self, now: float) -> tuple[Array, Array]:
        """During a move the seed is its goal, so that a stream of targets keeps to one branch."""
        executor = self.cell.executor
        if executor is None:
            max_age = self.settings.max_joint_state_age
            measured = self.cell.joints.require(self.cell.arm.joint_names, now, max_age)
            goal = self._running.goal() if self._running else None
        else:
            measured, goal = executor.measured(), executor.goal
        return measured, measured if goal is None else goal


class _RunningGoal:
    """Which of our answers a trajectory_node in another process is moving to."""

    def __init__(self, node: ArmNode) -> None:
        self._node = node
        self._answers: OrderedDict[float, Array] = OrderedDict()
        self._accepted: tuple[float, Array] | None = None
        self._statuses = node.create_subscription(
            DiagnosticArray, "trajectory_status", self._on_status, STATUS
        )

    def offer(self, stamp: float, q: Array) -> None:
        self._answers[stamp] = q
        if len(self._answers) > _ANSWERS_KEPT:
            self._answers.popitem(last=False)

    def goal(self) -> Array | None:
        if self._accepted and not self._node.count_publishers(self._statuses.topic_name):
            self._accepted = None  # that node died in mid-move
        return self._accepted[1] if self._accepted else None

    def _on_status(self, message: DiagnosticArray) -> None:
        stamp, state = seconds(message.header.stamp), read_status(message).state
        if state is State.ACCEPTED:
            self._accepted = (stamp, self._answers[stamp]) if stamp in self._answers else None
        elif self._accepted and self._accepted[0] == stamp and state is not State.PREEMPTED:
            self._accepted = None


def _make_nodes() -> list[ArmNode]:
    node = IkNode()
    node.cell.start()
    return [node]


def main() -> int:
    return run(_make_nodes)


if __name__ == "__main__":
    sys.exit(main())
