"""Imports nothing that takes time, so that a process can use it first of all."""

import os
import signal


def exit_on_interrupt() -> None:
    """For the time before anything can move, when an exception would only print a traceback."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))
