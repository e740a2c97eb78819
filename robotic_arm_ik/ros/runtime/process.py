"""Runs nodes as a process: a thread each, no death from a callback, and a quiet Ctrl-C."""

import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from functools import partial
from typing import NoReturn

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from robotic_arm_ik.ros.runtime.node import ArmNode

_SWITCH_INTERVAL = 0.0005  # s that one thread's Python can hold up another's; the default is 5 ms


def run(make_nodes: Callable[[], Sequence[ArmNode]]) -> int:
    """Gives the exit code: 0 after an interrupt, 2 for bad settings."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, _leave_at_once)
    sys.setswitchinterval(_SWITCH_INTERVAL)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        nodes = make_nodes()
    except ValueError as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        os._exit(2)  # a thread may already be spinning
    interrupts: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: interrupts.append(number))
    spinners = [Spinner.of(node) for node in nodes]
    while not interrupts and not any(node.fatal for node in nodes):
        time.sleep(0.1)
    for node in nodes:
        node.wind_down()
    spinners += [thread for node in nodes for thread in node.threads]
    ended = [spinner.end() for spinner in spinners]
    errors = [node.fatal for node in nodes if node.fatal]
    for message in errors:
        print(f"error: {message}", file=sys.stderr, flush=True)
    if not all(ended):  # still compiling
        os._exit(2 if errors else 0)
    for node in nodes:
        destroy(node)
    rclpy.shutdown()
    for number in (signal.SIGINT, signal.SIGTERM):  # launch sends a second one
        signal.signal(number, signal.SIG_IGN)
    return 2 if errors else 0


def destroy(node: ArmNode) -> None:
    """With its executor, which prints a traceback if the garbage collector gets to it first."""
    node.executor.shutdown(timeout_sec=0)
    node.destroy_node()


def _leave_at_once(*_: object) -> NoReturn:
    """Before anything can move. An exception raised inside the compiler would print a traceback."""
    os._exit(0)


class Spinner:
    """Repeats `turn`, which waits for work and does it, in a thread of its own."""

    def __init__(
        self, node: ArmNode, name: str, turn: Callable[[], None], wake: Callable[[], object]
    ) -> None:
        self._node, self._turn, self._wake, self._running = node, turn, wake, True
        self._thread = threading.Thread(target=self._spin, name=name, daemon=True)
        self._thread.start()

    @classmethod
    def of(cls, node: ArmNode) -> "Spinner":
        """For all of a node but its threads, so that no node waits for another's callback."""
        executor = SingleThreadedExecutor(context=node.context)
        executor.add_node(node)
        wake = partial(executor.create_task, lambda: None)  # after a mere wake, spin_once waits on
        return cls(node, node.get_name(), executor.spin_once, wake)

    def _spin(self) -> None:
        while self._running and self._node.context.ok():
            try:
                self._turn()
            except Exception:
                log_bug(self._node)

    def end(self) -> bool:
        self._running = False
        self._wake()
        self._thread.join(timeout=1.0)
        return not self._thread.is_alive()


def log_bug(node: ArmNode) -> None:
    node.get_logger().error(
        f"internal error, please report it:\n{traceback.format_exc()}", throttle_duration_sec=1.0
    )


class Worker:
    """Runs jobs in a thread of its own. A job that has not begun gives way to a newer one."""

    def __init__(self, node: ArmNode) -> None:
        self._node = node
        self._job: Callable[[], None] | None = None
        self._changed = threading.Condition()
        threading.Thread(target=self._work, daemon=True).start()

    def put(self, job: Callable[[], None]) -> None:
        with self._changed:
            self._job = job
            self._changed.notify()

    def _work(self) -> None:
        while True:
            with self._changed:
                while self._job is None:
                    self._changed.wait()
                job, self._job = self._job, None
            try:
                job()
            except Exception:
                if self._node.context.ok():
                    log_bug(self._node)
