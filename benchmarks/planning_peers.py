"""Other planners, each at its best settings. `solve` gives the seconds, and a path or None."""

import json
import os
import re
import subprocess
import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from robotic_arm_ik.collision import Mesh
from robotic_arm_ik.model.parsers.packages import find_file

MPLIB_PYTHON = Path(
    os.environ.get(
        "ROBOTIC_ARM_IK_MPLIB_PYTHON", Path(__file__).parents[1] / ".venv/mplib/bin/python"
    )
)


class Ompl:
    def __init__(self, arm, srdf):
        self._folder = tempfile.TemporaryDirectory()
        urdf = self._with_stl_meshes(arm.robot, Path(self._folder.name))
        worker = Path(__file__).with_name("planning_ompl.py")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._worker = subprocess.Popen([MPLIB_PYTHON, "-I", worker, urdf, srdf, arm.tip], **pipes)

    def solve(self, problem):
        print(json.dumps(problem), file=self._worker.stdin, flush=True)
        return json.loads(self._worker.stdout.readline())

    def close(self):
        self._worker.communicate()
        self._folder.cleanup()

    @staticmethod
    def _with_stl_meshes(robot, folder):
        """mplib cannot read every OBJ file, and needs no visual meshes."""
        import trimesh

        def converted(match):
            mesh = Mesh.from_file(find_file(match[1], robot.folder))
            name = f"{len(list(folder.iterdir()))}.stl"
            trimesh.Trimesh(mesh.vertices, mesh.triangles).export(folder / name)
            return f'filename="{name}"'

        text = re.sub(r"<visual.*?</visual>", "", robot.urdf, flags=re.DOTALL)
        text = re.sub(r'filename="([^"]*\.(?:obj|stl))"', converted, text, flags=re.IGNORECASE)
        (folder / "robot.urdf").write_text(text)
        return folder / "robot.urdf"


class Vamp:
    """With its own spheres and its own clock, which leaves out Python and its allocations."""

    def __init__(self, name):
        import vamp

        self._vamp = vamp
        self._robot, self._search, self._settings, self._simplifying = (
            vamp.configure_robot_and_planner_with_kwargs(name, "rrtc")
        )

    def solve(self, problem):
        robot, world, sampler = self._robot, self._world(problem), self._robot.halton()
        if not all(robot.validate(problem[end], world) for end in ("start", "goal")):
            return np.nan, None  # its spheres touch, though the meshes do not
        found = self._search(problem["start"], problem["goal"], world, self._settings, sampler)
        if not found.solved:
            return found.nanoseconds / 1e9, None
        short = robot.simplify(found.path, world, self._simplifying, sampler)
        return (found.nanoseconds + short.nanoseconds) / 1e9, short.path.numpy().astype(float)

    def _world(self, problem):
        """As in VAMP's own benchmark, a cylinder is a capsule, but a box where it is in a box."""
        vamp, world = self._vamp, self._vamp.Environment()
        for item in problem["obstacles"]:
            place = item["xyz"], Rotation.from_quat(item["quaternion"]).as_euler("xyz").tolist()
            if "box" in item:
                world.add_cuboid(vamp.Cuboid(*place, [side / 2 for side in item["box"]]))
                continue
            radius, length = item["cylinder"]["radius"], item["cylinder"]["length"]
            if problem["family"] == "box":
                world.add_cuboid(vamp.Cuboid(*place, [radius, radius, length / 2]))
            else:
                world.add_capsule(vamp.Cylinder(*place, radius, length))
        return world


def has_vamp():
    """PyPI's `vamp` is another package, for audio."""
    return find_spec("vamp") is not None and hasattr(__import__("vamp"), "RRTCSettings")
