"""How soon the command line answers, and how reading grows with a file's size."""

import subprocess
import sys
import tempfile
import time
import tracemalloc
import warnings
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path

import numpy as np

from benchmarks.harness import QUICK, duration, interleaved, print_table, verdict
from robotic_arm_ik.cli.main import main as run_command

TARGETS = {
    "--help": 0.5,
    "plan --help": 0.5,
    "ik industrial_arm --xyz 0.5 0.1 0.3 --rpy 180 0 0 --degrees": 2.0,
    "ik cobot --xyz 0.4 0.1 0.3 --rpy 180 0 0 --degrees": 2.0,
}
USUAL, TENFOLD, BEYOND = "usual", "ten times", "beyond the limit"


def start_up():
    def launch(line, _):
        command = [sys.executable, "-m", "robotic_arm_ik", *line.split()]
        subprocess.run(command, check=True, capture_output=True)

    contenders = {line: partial(launch, line) for line in TARGETS}
    seconds, _ = interleaved(contenders, range(2 if QUICK else 10))
    rows = [
        [f"`{line}`", duration(target), duration(median), verdict(median < target)]
        for line, target in TARGETS.items()
        for median in [np.median(seconds[line])]
    ]
    print_table("A whole command, with a warm cache", ["command", "target", "median", ""], rows)


def urdf(joints):
    parts = (
        f'<link name="l{i + 1}"/><joint name="j{i}" type="continuous"><parent link="l{i}"/>'
        f'<child link="l{i + 1}"/><origin xyz="0 0.1 0"/></joint>\n'
        for i in range(joints)
    )
    return f'<robot name="snake"><link name="l0"/>{"".join(parts)}</robot>'


def poses(rows):
    return "x,y,z,roll,pitch,yaw\n" + "0.5,0.1,0.3,3.1,0.1,0.2\n" * rows


def waypoints(count):
    return "waypoints:\n" + "".join(f"- [{i % 2}, 0, 0, 0, {i % 3 / 2}, 0]\n" for i in range(count))


def cost(words):
    """The exit code, the seconds and the peak bytes of a command in this process."""
    with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        run_command(words)  # loads the kernels
        start = time.process_time()
        code = run_command(words)
        seconds = time.process_time() - start
        tracemalloc.start()
        run_command(words)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return code, seconds, peak


def growth(path):
    rows = []
    for what, write, usual, beyond, line in (
        ("joints in a URDF", urdf, 100, 20_000, "fk --tip l1 FILE 0"),
        ("poses in CSV", poses, 100 if QUICK else 1000, 1_000_000, "ik industrial_arm --csv FILE"),
        ("waypoints in YAML", waypoints, 30, 100_000, "plan industrial_arm FILE --format yaml"),
    ):
        words = [str(path) if word == "FILE" else word for word in line.split()]
        for kind, count in ((USUAL, usual), (TENFOLD, 10 * usual), (BEYOND, beyond)):
            path.write_text(write(count))
            code, seconds, peak = cost(words)
            if kind == USUAL:
                first, judged = (seconds, peak), ["", "" if code == 0 else verdict(False)]
            elif kind == TENFOLD:
                met = code == 0 and seconds < 15 * first[0] and peak < 15 * first[1]
                judged = ["under 15 times the cost", verdict(met)]
            else:
                met = code == 2 and seconds < 1 and peak < 1e9
                judged = ["refused within 1 s and 1 GB", verdict(met)]
            rows.append([f"{count:,} {what}", duration(seconds), f"{peak / 1e6:.1f} MB", *judged])
    print_table("Growth with size", ["file", "time", "peak memory", "target", ""], rows)


def main():
    warnings.simplefilter("ignore")
    start_up()
    with tempfile.TemporaryDirectory() as folder:
        growth(Path(folder) / "input")


if __name__ == "__main__":
    main()
