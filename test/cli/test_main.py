import re
import subprocess
import sys
from pathlib import Path

import pytest

from robotic_arm_ik.cli.main import COMMANDS

POSE = "--xyz 0.5 0 0.3 --rpy 3 0 0"


def test_no_help_waits_for_numpy():
    script = f"""
import contextlib, sys
from robotic_arm_ik.cli.main import main
for command in {["help", *COMMANDS]}:
    with contextlib.suppress(SystemExit):
        main([command, "--help"])
    assert not {{"numpy", "numba", "rclpy"}} & set(sys.modules), command
"""
    root = Path(__file__).parents[2]
    done = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("usage: robotic-arm-ik") == len(COMMANDS) + 1


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("insepct", "did you mean 'inspect'"),
        ("fk", "required: ARM"),
        ("fk absent.urdf 0", "absent.urdf: no such file"),
        ("fk cobot 0 0", "needs 7 values, not 2: .*joint_1"),
        ("fk desk_arm 0 0 0 -inf", "'-inf' is not a finite"),
        ("fk desk_arm 0 0 0 0,5", "decimal points"),
        ("fk desk_arm 0 0 0 0 --tool 1 2", "3 or 6 numbers"),
        ("fk desk_arm 0 0 0 0 --tip hnad", "did you mean 'hand'"),
        ("fk desk_arm --csv absent.csv", "absent.csv: cannot be read"),
        ("inspect cobot --xacro-arg name", "name:=value"),
        ("inspect cobot --jsno", "unrecognized arguments: --jsno"),
        ("ik cobot", "give either a pose"),
        ("ik cobot --xyz 0 0 1 --quat 0 0 0 0", "length zero"),
        ("ik cobot --xyz 0 0 1 --goal axis", "needs an orientation"),
        (f"ik cobot {POSE} --quat 0 0 0 1", "not both"),
        (f"ik cobot {POSE} --method ccd", "position"),
        (f"ik cobot {POSE} --seed 0", "--seed needs 7"),
        ("plan cobot w.csv --rate 0", "above 0"),
        ("plan cobot w.csv --speed 0.1", "needs --path line"),
        ("plan cobot w.csv --plot move.doc", "must end in .png"),
        ("send", "give one of"),
        ("send --xyz 0 0 1", "needs an orientation"),
        ("send --joints 0 90 --degrees", "as 90deg"),
        ("send --joints a=1 2", "NAME=VALUE"),
        ("send --joints 1rad", "not like"),
        ("stop --namespace left-arm", "no ROS name"),
    ],
)
def test_bad_input_is_one_line_and_exit_code_2(refusal, line, words):
    assert re.search(words, refusal(line))


@pytest.mark.parametrize("line", ["stop", "resume", "send --gripper 0"])
def test_without_ros_the_line_says_how_to_get_it(refusal, monkeypatch, line):
    monkeypatch.setitem(sys.modules, "rclpy", None)
    assert "ROS 2 is not available" in refusal(line)
