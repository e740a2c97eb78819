"""Starts a node's process as a fork of one that has done the imports, which are most of its start.

A fork has loaded no kernel and no robot. The tests of `up` and the demo start processes afresh.
"""

import multiprocessing
import os
import subprocess
import sys
from multiprocessing import forkserver

from robotic_arm_ik.ros.bringup import executables

_IMPORTS = ["robotic_arm_ik.ros.nodes.arm_nodes", "scipy.interpolate"]
_served = {}  # the environment of the process that forks


def _environment():
    return {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}


def start_server():
    _served.update(_environment())
    multiprocessing.set_forkserver_preload(_IMPORTS)
    forkserver.ensure_running()


def can_fork():
    """False also where a test has changed the environment, on which the imports may depend."""
    return _served == _environment()


def _run(executable, arguments, log):
    with open(log, "a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    sys.argv = [executable, *arguments]
    getattr(executables, executable)()


class ForkedProcess:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, executable, arguments, log):
        context = multiprocessing.get_context("forkserver")
        self._process = context.Process(target=_run, args=(executable, arguments, log))
        self._process.start()
        self.pid = self._process.pid
        self.terminate, self.kill = self._process.terminate, self._process.kill

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(str(self.pid), timeout)
        return self.returncode
