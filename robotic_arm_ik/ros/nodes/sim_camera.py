"""sim_camera: a simulated depth camera behind the interfaces of a real driver."""

import sys

import numpy as np
from geometry_msgs.msg import TransformStamped
from sensor_msgs.msg import JointState, PointCloud2
from tf2_msgs.msg import TFMessage

from robotic_arm_ik import lie
from robotic_arm_ik.base.checks import as_array, as_choice
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.ros.conversions.messages import to_transform
from robotic_arm_ik.ros.conversions.point_clouds import to_cloud
from robotic_arm_ik.ros.runtime.callback_thread import CallbackThread
from robotic_arm_ik.ros.runtime.description import watch_description
from robotic_arm_ik.ros.runtime.node import LATCHED, RELIABLE, SENSOR, ArmNode
from robotic_arm_ik.ros.runtime.parameters import SIM_CAMERA_TOPIC, Settings
from robotic_arm_ik.ros.runtime.process import run
from robotic_arm_ik.ros.scene.loading import read_scene_file
from robotic_arm_ik.simulation.depth_camera import DepthCamera

_FRAME = "sim_camera_optical_frame"
_OPTICAL = lie.pose(rpy=(-np.pi / 2, 0, -np.pi / 2))  # in a frame whose x looks ahead, z up


class SimCamera(ArmNode):
    """Renders the robot as its newest joint state has it, and gives the cloud that stamp."""

    def __init__(self) -> None:
        super().__init__("sim_camera")
        name = "sim_camera (x, y, z, roll, pitch, yaw)"
        numbers = as_array(self.settings.sim_camera, name, (6,))
        self._in_link = lie.pose(numbers[:3], rpy=numbers[3:]) @ _OPTICAL
        self._frame = self.settings.frame_prefix + _FRAME
        self._mount = self.create_publisher(TFMessage, "/tf_static", LATCHED)
        self._clouds = self.create_publisher(PointCloud2, SIM_CAMERA_TOPIC, RELIABLE)
        self._newest = self._rendered = JointState()
        self._positions: dict[str, float] = {}
        watch_description(self, self._on_arm)

    def _on_arm(self, arm: Arm) -> None:
        settings = self.settings
        self._link = as_choice(settings.sim_camera_link or arm.base, "link", arm.robot.links)
        self._arm = arm
        self.apply(settings)
        mount = TransformStamped(child_frame_id=self._frame, transform=to_transform(self._in_link))
        mount.header.frame_id = settings.frame_prefix + self._link
        self._mount.publish(TFMessage(transforms=[mount]))
        if not self.ready:
            thread = CallbackThread(self, "joints")  # so that they do not wait for a picture
            self.create_subscription(
                JointState, "joint_states", self._on_joint_state, SENSOR, callback_group=thread
            )
            thread.start()
            self.create_timer(1 / settings.sim_camera_rate, self._take_picture)
        self.announce_ready(f"on {self._link}, publishing {self._clouds.topic_name}")

    def apply(self, settings: Settings) -> None:
        if len(settings.sim_camera_size) != 2:
            raise InputError("sim_camera_size must be a width and a height, in pixels")
        scene = Scene(self._arm, missing_meshes="skip")
        if file := read_scene_file(settings.sim_camera_scene):
            file.apply(scene)
        camera = DepthCamera(scene, *map(round, settings.sim_camera_size))
        camera.render(np.eye(4), {})  # compiles
        self._camera = camera

    def _on_joint_state(self, state: JointState) -> None:
        self._positions.update(zip(state.name, state.position))
        joints = JointState(name=list(self._positions), position=list(self._positions.values()))
        joints.header = state.header
        self._newest = joints

    def _take_picture(self) -> None:
        state, earlier = self._newest, self._rendered
        if state is earlier:
            return
        self._rendered, positions = state, dict(zip(state.name, state.position))
        camera = self._arm.robot.link_poses(positions)[self._link] @ self._in_link
        cloud = to_cloud(self._camera.render(camera, positions))
        cloud.header.stamp, cloud.header.frame_id = state.header.stamp, self._frame
        self._clouds.publish(cloud)


def main() -> int:
    return run(lambda: [SimCamera()])


if __name__ == "__main__":
    sys.exit(main())
