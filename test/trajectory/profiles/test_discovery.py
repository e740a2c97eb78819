import os
import shutil
import subprocess
import sys
from pathlib import Path

import robotic_arm_ik
from robotic_arm_ik.base.resources import data_folder

GENTLE = """
from robotic_arm_ik.trajectory.profiles.constant_acceleration import ConstantAcceleration

class Gentle(ConstantAcceleration):
    def from_rest(self, waypoints, bounds):
        return super().from_rest(waypoints, bounds).slowed(10)
"""


def test_a_new_file_is_all_that_a_new_profile_needs(tmp_path):
    package = tmp_path / "robotic_arm_ik"
    source = Path(robotic_arm_ik.__file__).parent
    shutil.copytree(source, package, ignore=shutil.ignore_patterns("__pycache__"))
    (package / "trajectory" / "profiles" / "gentle.py").write_text(GENTLE)
    (tmp_path / "move.yaml").write_text("waypoints: [[0, 0, 0, 0, 0, 0], [0.1, 0, 0, 0, 0, 0]]")
    arm = data_folder("urdf") / "industrial_arm.urdf"
    shutil.copytree(arm.parent, tmp_path / "urdf")
    (tmp_path / "package.xml").touch()
    result = subprocess.run(
        [sys.executable, "-m", "robotic_arm_ik", "plan", arm, "move.yaml", "--profile", "gentle"],
        cwd=tmp_path,
        env={**os.environ, "NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert "2 waypoints in 2.000 s" in result.stderr  # ten times 2 √(0.1 / 10)
