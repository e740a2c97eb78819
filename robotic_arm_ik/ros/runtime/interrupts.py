"""A quiet end on Ctrl-C. This imports nothing slow, so that a process can use it first of all."""

import os
import signal


def exit_on_interrupt() -> None:
    """Makes an interrupt end the process without a traceback. Use it before anything can move."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))
