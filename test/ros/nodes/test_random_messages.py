"""Seeded nonsense on every input: no node dies, and every command keeps the limits."""

import numpy as np
from geometry_msgs.msg import PoseStamped, TransformStamped
from nav_msgs.msg import Path
from sensor_msgs.msg import JointState
from support.arms import load
from support.scenarios import assert_within_limits, commands
from tf2_msgs.msg import TFMessage
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint
from visualization_msgs.msg import Marker, MarkerArray

from robotic_arm_ik.ros.conversions.messages import (
    fill_xyz,
    fill_xyzw,
    to_duration,
    to_pose,
    xyz,
    xyzw,
)

ARM = load("industrial_arm")
ODD_NUMBERS = [np.nan, np.inf, -np.inf, 0.0, 1e300, -1e18, 1e-300, 7.0]


class Nonsense:
    """Messages that are right but for a few places."""

    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def pick(self, options):
        return options[self.random.integers(len(options))]

    def spoiled(self, values):
        return [self.pick(ODD_NUMBERS) if self.random.random() < 0.06 else float(v) for v in values]

    def resized(self, values):
        return self.pick([values] * 12 + [[], values[1:], values + values[:1]])

    def q(self):
        return ARM.home + self.random.normal(0, 0.1, ARM.dof)

    def frame(self):
        return self.pick(["", "", "", "base_link", "tool0", "odd", "/", "µ\n"])

    def pose(self):
        message = PoseStamped(pose=to_pose(ARM.fk(self.q())))
        message.header.frame_id = self.frame()
        fill_xyz(message.pose.position, self.spoiled(xyz(message.pose.position)))
        fill_xyzw(message.pose.orientation, self.spoiled(xyzw(message.pose.orientation)))
        return message

    def joints(self):
        positions = self.resized(self.spoiled(self.q()))
        return JointState(name=self.resized(ARM.joint_names), position=positions)

    def waypoints(self):
        step = self.pick([0.0, 0.0, 1.0, 1e-9, -1.0, 5e8])
        points = [
            JointTrajectoryPoint(positions=self.joints().position, time_from_start=to_duration(t))
            for t in step * np.arange(1, self.random.integers(5))
        ]
        return JointTrajectory(joint_names=self.resized(ARM.joint_names), points=points)

    def path(self):
        return Path(poses=[self.pose() for _ in range(self.random.integers(3))])

    def obstacles(self):
        pose = self.pose()
        marker = Marker(header=pose.header, pose=pose.pose, type=self.pick(range(13)))
        marker.action, marker.mesh_resource = self.pick([0, 0, 2, 3, 9]), self.frame()
        fill_xyz(marker.scale, self.spoiled([0.01] * 3))
        return MarkerArray(markers=[marker])

    def frames(self, prefix):
        pose, edge = self.pose().pose, TransformStamped(child_frame_id="odd")
        edge.header.frame_id = self.pick([f"{prefix}/base_link", "odd", ""])
        fill_xyz(edge.transform.translation, xyz(pose.position))
        edge.transform.rotation = pose.orientation
        return TFMessage(transforms=[edge])


def test_random_messages_on_every_input_do_no_harm(processes, probe, namespace):
    running = processes.start_graph(namespace=namespace)
    processes.wait_ready()
    probe.until_connected(ARM)
    sent, nonsense = commands(probe), Nonsense(0)
    obstacles, tf = probe.publisher(MarkerArray, "obstacles"), probe.publisher(TFMessage, "/tf")
    for _ in range(50):
        obstacles.publish(nonsense.obstacles())
        tf.publish(nonsense.frames(namespace))
        for topic, make in (
            ("target_pose", nonsense.pose),
            ("joint_target", nonsense.joints),
            ("joint_waypoints", nonsense.waypoints),
            ("pose_waypoints", nonsense.path),
        ):
            probe.send(topic, make())
            probe.spin(0.02)
    obstacles.publish(MarkerArray(markers=[Marker(action=Marker.DELETEALL)]))
    probe.spin(0.5)
    assert probe.outcome(probe.send_joints(ARM, ARM.home)).success
    assert len(sent) > 5 and all(process.poll() is None for process in running.values())
    for message in sent:
        assert_within_limits(message, ARM)
