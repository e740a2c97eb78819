"""A warm `up`, and its graph when idle, beside the first release from this repository's history."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from benchmarks.harness import QUICK, print_table, verdict
from benchmarks.nodes import cpu_seconds
from robotic_arm_ik.ros.bringup.supervisor import discovery

ROOT = Path(__file__).parents[1]
RELEASE = "25dedcf"
NODES = 4
ROUNDS = 2 if QUICK else 5
WINDOW = 4.0  # s of idling


def release():
    """Its files, kept in the environment so that its kernels are compiled only once."""
    folder = Path(sys.prefix, f"release-{RELEASE}")
    if not (folder / "urdf").exists():
        folder.mkdir(exist_ok=True)
        files = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=files, cwd=folder, check=True)
    return folder


@contextmanager
def up(checkout):
    """Yields the node processes, once all have said that they are ready."""
    variables = {**os.environ, **discovery(private=True), "PYTHONPATH": str(checkout)}
    command = [sys.executable, "-m", "robotic_arm_ik", "up"]
    with subprocess.Popen(command, cwd=checkout, env=variables, stderr=subprocess.PIPE) as process:
        try:
            ready = (line for line in process.stderr if b"ready: " in line)
            for _ in range(NODES):
                next(ready)
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
            yield [SimpleNamespace(pid=pid) for pid in children.split()]
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate()


def megabytes(processes):
    texts = (Path(f"/proc/{process.pid}/status").read_text() for process in processes)
    return sum(int(re.search(r"VmRSS:\s*(\d+)", text)[1]) for text in texts) / 1e3


def measure(checkout):
    began = time.perf_counter()
    with up(checkout) as processes:
        waited = time.perf_counter() - began
        time.sleep(1.0)
        before = cpu_seconds(processes)
        time.sleep(WINDOW)
        return waited, 100 * (cpu_seconds(processes) - before) / WINDOW, megabytes(processes)


def main():
    checkouts = ROOT, release()
    for checkout in checkouts:
        with up(checkout):  # compiles
            pass
    rounds = np.array([[measure(checkout) for checkout in checkouts] for _ in range(ROUNDS)])
    ours, theirs = np.median(rounds, axis=0)
    names = "`up` until it takes a target, s", "idle CPU, % of one core", "resident memory, MB"
    print_table(
        f"Medians of {ROUNDS} rounds (target: half the release's time and CPU)",
        ["", "ours", "worst", RELEASE, "ratio", ""],
        [
            [name, f"{a:.3g}", f"{worst:.3g}", f"{b:.3g}", f"{a / b:.2f}×", verdict(a <= b / 2)]
            for name, a, worst, b in zip(names[:2], ours, rounds[:, 0].max(axis=0), theirs)
        ]
        + [[names[2], f"{ours[2]:.0f}", "", f"{theirs[2]:.0f}", f"{ours[2] / theirs[2]:.2f}×", ""]],
    )


if __name__ == "__main__":
    main()
