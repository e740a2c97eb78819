"""Runs nodes as a process: a thread each, no death from a callback, and a quiet Ctrl-C."""

import gc
import logging
import os
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import NoReturn

import rclpy
from rclpy.action import ActionClient, ActionServer
from rclpy.exceptions import NameValidationException
from rclpy.signals import SignalHandlerOptions

from robotic_arm_ik.ros.runtime.interrupts import exit_on_interrupt
from robotic_arm_ik.ros.runtime.node import ArmNode
from robotic_arm_ik.ros.runtime.rclpy_internals import node_executor

_SWITCH_INTERVAL = 0.0005  # s that one thread's Python can hold up another's; the default is 5 ms
_URGENT_SWITCH_INTERVAL = 0.00002  # s
_NEW_OBJECTS = 700  # between two garbage collections, which keeps each one short
_ERROR_POLL = 0.5  # s between looks for a fatal error

_destroying = threading.Event()


def run(make_nodes: Callable[[], Sequence[ArmNode]]) -> NoReturn:
    """Runs the nodes until an interrupt (exit code 0), or a bad setting or fatal error (2)."""
    exit_on_interrupt()
    sys.setswitchinterval(_SWITCH_INTERVAL)
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:  # such as a parameter file that ROS cannot read
        _exit([str(error)])
    try:
        nodes = make_nodes()
    except (ValueError, NameValidationException) as error:
        _exit([str(error)])
    gc.set_threshold(_NEW_OBJECTS)
    interrupts: SimpleQueue[int] = SimpleQueue()  # unlike an Event, a signal handler may use it
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda number, _: interrupts.put(number))
    spinners = [SpinThread.of(node) for node in nodes]
    while not any(node.fatal_error for node in nodes):
        with suppress(Empty):
            interrupts.get(timeout=_ERROR_POLL)
            break
    for node in nodes:
        node.wind_down()
    for spinner in [*spinners, *(thread for node in nodes for thread in node.threads)]:
        spinner.end()
    # A thread that is still in a long job will find its publishers gone, which is no fault.
    _destroying.set()
    logging.disable()
    threading.excepthook = lambda _: None
    for node in nodes:
        destroy(node)
    rclpy.shutdown()
    _exit([node.fatal_error for node in nodes if node.fatal_error])


@contextmanager
def urgently() -> Iterator[None]:
    """Gets the interpreter back at once from a busy thread, after each of NumPy's many releases."""
    sys.setswitchinterval(_URGENT_SWITCH_INTERVAL)
    try:
        yield
    finally:
        sys.setswitchinterval(_SWITCH_INTERVAL)


def _exit(errors: Sequence[str]) -> NoReturn:
    """Skips Python's own clean-up, which would pull objects from under the remaining threads."""
    for message in errors:
        print(f"error: {message}", file=sys.stderr, flush=True)
    os._exit(2 if errors else 0)


def destroy(node: ArmNode) -> None:
    """Destroys a node and its executor, which prints a traceback if it is garbage collected."""
    node.executor.shutdown(timeout_sec=0)
    for waitable in list(node.waitables):
        if isinstance(waitable, ActionServer | ActionClient):
            waitable.destroy()  # rclpy leaves them, and with them the node stays in the graph
    node.destroy_node()


class SpinThread:
    """A thread that repeats `spin_once`. `wake` must make a waiting `spin_once` return."""

    def __init__(
        self, node: ArmNode, name: str, spin_once: Callable[[], object], wake: Callable[[], object]
    ) -> None:
        self._node, self._spin_once, self._wake, self._running = node, spin_once, wake, True
        self._thread = threading.Thread(target=self._spin, name=name, daemon=True)
        self._thread.start()

    @classmethod
    def of(cls, node: ArmNode) -> "SpinThread":
        """Spins a node in its own thread, so that no node waits for another's callback."""
        executor = node_executor(node)
        wake = partial(executor.create_task, lambda: None)  # after a mere wake, spin_once waits on
        return cls(node, node.get_name(), executor.spin_once, wake)

    def _spin(self) -> None:
        while self._running and self._node.context.ok():
            try:
                self._spin_once()
            except Exception:
                log_bug(self._node)

    def end(self) -> bool:
        """Ends the thread, and gives whether it ended within a second."""
        self._running = False
        self._wake()
        self._thread.join(timeout=1.0)
        return not self._thread.is_alive()


def log_bug(node: ArmNode) -> None:
    """Logs the exception that is being handled."""
    if not _destroying.is_set():
        message = f"internal error, please report it:\n{traceback.format_exc()}"
        node.get_logger().error(message, throttle_duration_sec=1.0)


class Worker:
    """Runs jobs in a thread of its own. A job that has not begun gives way to a newer one."""

    def __init__(self, node: ArmNode) -> None:
        self._job: Callable[[], None] | None = None
        self._changed = threading.Condition()
        node.threads.append(SpinThread(node, "worker", self._work, lambda: self.put(lambda: None)))

    def put(self, job: Callable[[], None]) -> None:
        with self._changed:
            self._job = job
            self._changed.notify()

    def _work(self) -> None:
        with self._changed:
            while self._job is None:
                self._changed.wait()
            job, self._job = self._job, None
        job()
