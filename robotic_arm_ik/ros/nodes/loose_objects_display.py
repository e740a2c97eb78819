"""Steps a scene file's loose objects beside the simulated arm, and shows them as markers."""

import time

from visualization_msgs.msg import MarkerArray

from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.collision.scene_file import SceneFile
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.ros.conversions.markers import LOOSE, Drawing, draw
from robotic_arm_ik.ros.runtime.node import LATCHED, ArmNode
from robotic_arm_ik.ros.scene.loading import read_scene_file
from robotic_arm_ik.simulation.arm import SimulatedArm
from robotic_arm_ik.simulation.fingers import Objects
from robotic_arm_ik.simulation.loose_objects import LooseObjects

_SHOWING_PERIOD = 1 / 30  # s
_LONGEST_STEP = 0.1  # s
_SLICE = 0.015  # s of a step between looks at the time; a usual cycle fits into one
_TIME_ALLOWED = 0.02  # s of computing in one cycle


class LooseObjectsDisplay:
    def __init__(self, node: ArmNode, arm: Arm, file: SceneFile) -> None:
        scene = Scene(arm, missing_meshes="skip")
        file.apply(scene)
        self._objects = LooseObjects(scene, file.loose_objects)
        self._objects.step(1e-6, arm.home, 0 * arm.home)  # compiles
        draw([])  # imports
        self._frame = node.settings.frame_prefix + arm.base
        self._publisher = node.create_publisher(MarkerArray, "loose_objects", LATCHED)
        self._stepped: float | None = None
        self._shown, self._shown_at_rest = 0.0, False

    @classmethod
    def of(cls, node: ArmNode, arm: Arm) -> "LooseObjectsDisplay | None":
        file = read_scene_file(node.settings.scene)
        return cls(node, arm, file) if file and file.loose_objects else None

    @property
    def placed(self) -> Objects:
        return dict(zip(self._objects.names, zip(self._objects.shapes, self._objects.poses)))

    def advance(self, sim: SimulatedArm, now: float) -> None:
        objects, dt = self._objects, now - (self._stepped or now)
        self._stepped = now
        self._step(sim, min(dt, _LONGEST_STEP))
        at_rest = objects.at_rest and not objects.is_carrying
        if abs(now - self._shown) < _SHOWING_PERIOD or (at_rest and self._shown_at_rest):
            return
        self._shown, self._shown_at_rest = now, at_rest
        drawings = (Drawing(name, [part], self._frame, LOOSE) for name, part in self.placed.items())
        self._publisher.publish(draw(drawings))

    def _step(self, sim: SimulatedArm, left: float) -> None:
        """On a busy computer the objects slow down, so that they never hold up the joint states."""
        held, deadline = sim.fingers.held if sim.fingers else "", time.monotonic() + _TIME_ALLOWED
        while left > 0 and time.monotonic() < deadline:
            dt = min(left, _SLICE)
            left -= dt
            self._objects.step(dt, sim.q - left * sim.q_dot, sim.q_dot, sim.off_chain, held)
