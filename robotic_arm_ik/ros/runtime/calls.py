"""Waits for answers in a thread other than the one that spins the node."""

import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

Waiting = Callable[[Callable[[], object], float], bool]

_POLL = 0.002  # s


def wait_until(condition: Callable[[], object], timeout: float, period: float = _POLL) -> bool:
    """Whether `condition` came true within `timeout` seconds."""
    deadline = time.monotonic() + timeout
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(period)
    return True


def call(node: Node, send: Callable[[], Any], timeout: float, wait: Waiting = wait_until) -> Any:
    """The result of the future that `send` makes, or None after `timeout` seconds."""
    # Sent from the spinning thread: from another, an answer can overtake its request.
    futures: list[Any] = []
    node.executor.create_task(lambda: futures.append(send()))
    answered = wait(lambda: futures and futures[0].done(), timeout)
    return futures[0].result() if answered else None
