"""What the bridge needs of anything that moves some of the robot's joints."""

import threading
from abc import ABC, abstractmethod

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning.external_trajectories import plan_external, points_on_chain
from robotic_arm_ik.planning.joint_path import JointPath
from robotic_arm_ik.planning.outcome import Outcome, trajectory_of
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.ros.moveit.bridge_context import BridgeContext
from robotic_arm_ik.ros.moveit.scene.state import SceneState
from robotic_arm_ik.trajectory.trajectory import Trajectory

DISCOVERY_WAIT = 2.0  # s for a controller that has only just appeared


class Mover(ABC):
    """One controller, and the chain or the fingers that it moves."""

    is_hand = False

    def __init__(self, bridge: BridgeContext) -> None:
        self._bridge = bridge

    @property
    @abstractmethod
    def arm(self) -> Arm:
        """Its joints, on the present robot."""

    @abstractmethod
    def run(self, path: JointPath, cancel: threading.Event) -> Outcome:
        """Checks the path from where the joints are now, follows it, and waits until it has ended.

        Raises:
            RefusalError: The move cannot begin.
        """

    def checked(self, path: JointPath, state: SceneState) -> Trajectory:
        """The move that the path would be from that state, or else a RefusalError."""
        planner = self._planner(self._bridge.checked_scene(state, self.arm))
        return trajectory_of(self._plan(planner, path, state.values(self.arm.joint_names)))

    def _planner(self, scene: Scene | None) -> Planner:
        ours = self._bridge.executor.planner
        return Planner(self.arm, scene, profile=ours.profile, speed_scale=ours.speed_scale)

    def _plan(self, planner: Planner, path: JointPath, start: Array) -> Plan:
        points = points_on_chain(path, planner.arm.joint_names, start)
        tolerance = self._bridge.executor.tolerances.start_tolerance
        return plan_external(planner, points, start, tolerance)
