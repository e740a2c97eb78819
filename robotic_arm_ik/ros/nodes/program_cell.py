"""trajectory_node's arm, gripper and scene, as a program runs on them."""

import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.execution.executor import TrajectoryExecutor
from robotic_arm_ik.execution.gripper import gripper_joint
from robotic_arm_ik.planning.goals.pose_goal import PoseGoal
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, State
from robotic_arm_ik.programs import Grasp, Program, ProgramPlan, plan_program
from robotic_arm_ik.ros.client.gripper import GripperClient, gentle_effort
from robotic_arm_ik.ros.runtime.calls import call, wait_until
from robotic_arm_ik.ros.runtime.node import DISCOVERY_TIME
from robotic_arm_ik.ros.scene.workcell import Workcell

_GRIP_TIMEOUT = 15.0  # s
_LONGEST_COMPILE = 600.0  # s


class ProgramCell:
    """The `Cell` of `programs.running`, which describes the methods."""

    sleep = staticmethod(time.sleep)

    def __init__(self, cell: Workcell) -> None:
        self._cell, self._node = cell, cell.node
        action = cell.node.settings.gripper_action
        self._gripper = GripperClient(cell.node, action, partial(call, cell.node))

    @property
    def executor(self) -> TrajectoryExecutor:
        assert self._cell.executor is not None
        return self._cell.executor

    @property
    def scene(self) -> Scene:
        return self._cell.scene

    def plan(
        self, program: Program, start: Array, grasps: Mapping[str, Grasp], cancel: threading.Event
    ) -> ProgramPlan:
        planner, settings = self.executor.planner, self._node.settings
        if program.searches and planner.scene is not None:
            self._cell.search.load(planner)
            self._cell.search.wait(cancel, _LONGEST_COMPILE)
        return plan_program(
            planner,
            program,
            start,
            gripper_joint=settings.gripper_joint,
            grasps=grasps,
            scene=self.scene,
            pose_goal=lambda pose: PoseGoal(
                planner.solver, pose, settings.max_orientation_error, settings.allow_branch_change
            ),
            cancel=cancel,
        )

    @contextmanager
    def editing(self) -> Iterator[Scene]:
        with self._cell.updater.building, (scene := self.scene).transaction():
            yield scene
            scene.snapshot()  # here, so that no query has to build it
        self._cell.display.show_scene(scene)

    def require_gripper(self) -> None:
        if not wait_until(self._gripper.is_ready, DISCOVERY_TIME):
            raise RefusalError(
                Status.NO_CONTROLLER,
                f"nothing serves the gripper's action {self._node.settings.gripper_action!r}; "
                "start its controller, or set the parameter gripper_action",
            )

    def grip(self, position: float, effort: float) -> Outcome:
        settings = self._node.settings
        effort = effort or settings.gripper_effort
        effort = effort or gentle_effort(self._cell.arm, settings.gripper_joint)
        outcome = self._gripper.grip(position, effort, _GRIP_TIMEOUT)
        if outcome is None:
            words = f"the gripper did not answer in {_GRIP_TIMEOUT:g} s"
            return Outcome(State.FAILED, Status.NO_ANSWER, words)
        # In open loop, a streamed gripper only repeats its command.
        is_assumed = settings.open_loop and settings.gripper_joint
        return replace(outcome, details={}) if is_assumed else outcome

    def finger_position(self) -> float | None:
        joint = gripper_joint(self._cell.arm, self._node.settings.gripper_joint)
        if joint is None or not self._cell.listens_to_joints:
            return None
        return self._cell.joints.positions().get(joint.name)
