"""A robot state together with its scene, as a MoveIt request describes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.robot_state import RobotState


@dataclass(frozen=True)
class SceneState(RobotState):
    """The robot's joints, and the objects that are around it and that it holds."""

    scene: Scene
    root_pose: Array  # the root link in the planning frame

    def with_values(self, names: Sequence[str], q: Array) -> "SceneState":
        return replace(self, positions=super().with_values(names, q).positions)

    def scene_for(self, arm: Arm) -> Scene:
        """The scene in which that chain moves while all other joints stand as they do here."""
        scene = self.scene
        is_own = arm.joint_names == scene.arm.joint_names and arm.base == scene.arm.base
        others = {
            name: value
            for name, value in self.positions.items()
            if name not in arm.joint_names and value != scene.joint_positions.get(name)
        }
        if others:
            scene = scene.copy()
            scene.set_joints(others)
        return scene if is_own else scene.for_arm(arm)
