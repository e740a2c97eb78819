"""Steps a scene file's loose objects beside the simulated arm, and shows them as markers."""

from visualization_msgs.msg import MarkerArray

from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.collision.scene_file import SceneFile
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.ros.conversions.markers import LOOSE, Drawing, draw
from robotic_arm_ik.ros.runtime.node import LATCHED, ArmNode
from robotic_arm_ik.ros.scene.loading import read_scene_file
from robotic_arm_ik.simulation.arm import SimulatedArm
from robotic_arm_ik.simulation.loose_objects import LooseObjects

_SHOWING_PERIOD = 1 / 30  # s
_LONGEST_STEP = 0.1  # s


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
        file = read_scene_file(node.settings)
        return cls(node, arm, file) if file and file.loose_objects else None

    def advance(self, sim: SimulatedArm, now: float) -> None:
        objects, dt = self._objects, now - (self._stepped or now)
        self._stepped = now
        if dt > 0:
            joints = dict(zip(sim.joint_names, sim.state()[0]))
            objects.step(min(dt, _LONGEST_STEP), sim.q, sim.q_dot, joints)
        if abs(now - self._shown) < _SHOWING_PERIOD or (objects.at_rest and self._shown_at_rest):
            return
        self._shown, self._shown_at_rest = now, objects.at_rest
        placed = zip(objects.names, objects.shapes, objects.poses)
        drawings = (Drawing(name, [(shape, at)], self._frame, LOOSE) for name, shape, at in placed)
        self._publisher.publish(draw(drawings))
