"""The topics `program` and `cancel_program`."""

import threading
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from builtin_interfaces.msg import Time
from rclpy.qos import QoSProfile
from std_msgs.msg import Header, String

from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.geometry.mesh import Mesh
from robotic_arm_ik.formats.programs.reader import parse_header, parse_program
from robotic_arm_ik.planning.goals.joint_goal import states_of
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State, refusal_for
from robotic_arm_ik.programs import Add, Program
from robotic_arm_ik.programs.running.program_request import ProgramRequest
from robotic_arm_ik.programs.running.runner import ProgramRunner
from robotic_arm_ik.ros.nodes.program_cell import ProgramCell
from robotic_arm_ik.ros.runtime.callback_thread import CallbackThread
from robotic_arm_ik.ros.runtime.process import log_bug
from robotic_arm_ik.ros.runtime.status import request_stamp, require_fresh
from robotic_arm_ik.ros.scene.meshes import built_mesh
from robotic_arm_ik.ros.scene.move_reporter import MoveReporter
from robotic_arm_ik.ros.scene.workcell import Workcell

MAX_WAITING_PROGRAMS = 20

_QUEUE = QoSProfile(depth=MAX_WAITING_PROGRAMS)
_CANCELS_KEPT = 200  # a cancel can overtake its program, which comes on another topic


class ProgramServer:
    """Reads, plans and runs programs, in one thread each. So an edit waits for no move."""

    def __init__(self, cell: Workcell, reporter: MoveReporter, requests: CallbackThread) -> None:
        self._cell, self._node, self._reporter = cell, cell.node, reporter
        self._arm = ProgramCell(cell)
        self._runner = ProgramRunner(self._arm)
        self._planning, self._running = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._room = threading.Semaphore(MAX_WAITING_PROGRAMS)
        self._cancelled: deque[tuple[int, int]] = deque(maxlen=_CANCELS_KEPT)
        self._all_cancelled_at = 0.0
        reading, subscribe = CallbackThread(cell.node, "programs"), cell.node.create_subscription
        subscribe(Header, "cancel_program", self._on_cancel, _QUEUE, callback_group=requests)
        subscribe(String, "program", self._on_program, _QUEUE, callback_group=reading)
        reading.start()

    def _on_cancel(self, header: Header) -> None:
        if header.stamp.sec or header.stamp.nanosec:
            self._cancelled.append((header.stamp.sec, header.stamp.nanosec))
        else:
            self._all_cancelled_at = time.monotonic()

    def _on_program(self, message: String) -> None:
        created, now = time.monotonic(), self._node.now()
        stop_epoch, stamp = self._arm.executor.stop_epoch, request_stamp(self._node, Time())
        try:
            header = parse_header(message.data)
            stamp = (
                Time(sec=header.stamp[0], nanosec=header.stamp[1]) if any(header.stamp) else stamp
            )
            require_fresh(self._node, stamp, now)
            key = stamp.sec, stamp.nanosec
            request = ProgramRequest(
                self._read(message.data),
                stop_epoch,
                report=partial(self._reporter.report, source="program", stamp=stamp),
                on_path=partial(self._reporter.show_path, stamp=stamp),
                plan_only=header.plan_only,
                created=created,
                is_cancelled=lambda: key in self._cancelled or created < self._all_cancelled_at,
            )
            self._take(request, stamp)
        except (RefusalError, ValueError) as error:
            self._reporter.report(refusal_for(error), "program", stamp)
        except Exception as error:  # its sender must not wait in vain
            log_bug(self._node)
            outcome = Outcome(State.REFUSED, Status.INTERNAL_ERROR, repr(error))
            self._reporter.report(outcome, "program", stamp)

    def _read(self, text: str) -> Program:
        program = parse_program(
            text,
            find_frame=partial(self._cell.frame_in_base, stamp=0.0),
            states=states_of(self._cell.scene.srdf, self._cell.arm),
            joint_names=self._cell.arm.joint_names,
        )
        steps = [
            replace(step, shape=built_mesh(step.shape))
            if isinstance(step, Add) and isinstance(step.shape, Mesh)
            else step
            for step in program.steps
        ]
        return Program(steps, program.source, program.lines)

    def _take(self, request: ProgramRequest, stamp: Time) -> None:
        self._cell.updater.flush()  # markers that were sent before the program count for it
        if request.program.only_edits and not request.plan_only:
            self._runner.edit(request)
            return
        if not self._room.acquire(blocking=False):
            words = f"{MAX_WAITING_PROGRAMS} programs wait to be planned already"
            raise RefusalError(Status.PREEMPTED, words)
        if not request.plan_only:
            self._cell.last_request = stamp
        is_loading = request.program.searches and not self._cell.search.is_ready
        loading = "; the search for detours is loaded first, which can take a minute" * is_loading
        request.tell_progress(f"checking the program{loading}")
        self._planning.submit(self._prepare, request)

    def _prepare(self, request: ProgramRequest) -> None:
        self._room.release()
        if run := self._runner.prepare(request):
            self._running.submit(self._runner.carry_out, run)
