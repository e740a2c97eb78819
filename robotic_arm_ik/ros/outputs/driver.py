"""Runs a Motion against a real or simulated arm: its ticks, feedback, stop, resume and gripper."""

import time
from dataclasses import fields

import numpy as np
from control_msgs.msg import JointTrajectoryControllerState
from sensor_msgs.msg import JointState
from std_srvs.srv import Trigger

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.execution.gripper import Gripper, gripper_joint
from robotic_arm_ik.execution.motion import Motion
from robotic_arm_ik.execution.rules import Rules
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.ros.conversions.messages import seconds, to_time
from robotic_arm_ik.ros.outputs.gripper_server import GripperServer
from robotic_arm_ik.ros.outputs.outputs import StreamOutput, make_output
from robotic_arm_ik.ros.runtime.description import initial_positions
from robotic_arm_ik.ros.runtime.node import NEWEST, RELIABLE, ArmNode, Settings, under_controller
from robotic_arm_ik.ros.runtime.process import Worker
from robotic_arm_ik.ros.scene.workcell import Workcell

_CONTROLLER_TICK = 0.02  # s
_OPEN_LOOP_PERIOD = 0.02  # s
_LONGEST_WIND_DOWN = 4.0  # s; launch gives a process 5


class Driver:
    motion: Motion

    def __init__(self, node: ArmNode, cell: Workcell) -> None:
        self._node, self._cell = node, cell
        self.output = make_output(node)
        self._watcher = Worker(node)
        self._gripper: GripperServer | None = None
        settings = node.settings
        self._period = 1 / settings["rate"] if self.output.streams else _CONTROLLER_TICK
        self._ticks = node.create_timer(self._period, self._tick, clock=node.steady_clock)
        self._ticks.cancel()
        if not self.output.streams:
            topic = under_controller(settings, "controller_state")
            node.create_subscription(
                JointTrajectoryControllerState,
                topic,
                self._on_state,
                NEWEST,
                callback_group=cell.feedback,
            )

    def load(self, planner: Planner) -> None:
        """For a new robot. A latch outlasts the description."""
        node, cell, settings = self._node, self._cell, self._node.settings
        earlier = cell.motion
        motion = Motion(planner, cell.joints, self.output, node.now, _rules(settings))
        motion.latch, motion.on_start = earlier.latch if earlier else "", self._wake
        motion.scene_problem = lambda: cell.why_not(motion)
        if self.output.streams and settings["gripper_joint"]:
            gripper_joint(cell.arm, settings["gripper_joint"])
        self.output.attach(motion)
        if settings["open_loop"]:
            self._assume_start(earlier)
        self.motion = cell.motion = motion
        if earlier is None:
            self._serve()

    def configure(self, planner: Planner, settings: Settings) -> None:
        self.motion.configure(planner, _rules(settings))

    def _serve(self) -> None:
        node = self._node
        node.create_service(Trigger, "stop", self._on_stop)
        node.create_service(Trigger, "resume", self._on_resume)
        if self.output.streams and node.settings["gripper_joint"]:
            self._gripper = GripperServer(node, self._aim_gripper, self._measure_gripper)
        if node.settings["open_loop"]:
            self._assumed = node.create_publisher(JointState, "joint_states", RELIABLE)
            node.create_timer(_OPEN_LOOP_PERIOD, self._publish_assumed, clock=node.steady_clock)

    def _wake(self) -> None:
        """Ticks run only during a move."""
        if self._ticks.is_canceled():
            self._ticks.reset()
            if executor := self._node.executor:  # a first target can come before the node spins
                executor.wake()

    def _tick(self) -> None:
        motion = self.motion
        self._step_gripper()
        motion.tick()
        if motion.moving and motion.scene_changed:
            self._watcher.put(motion.watch_scene)
        if not motion.moving and not (self._gripper and self._gripper.busy):
            self._ticks.cancel()
            if motion.moving:  # another thread started a move just now
                self._ticks.reset()
            else:
                self._cell.at_rest()

    def _on_state(self, state: JointTrajectoryControllerState) -> None:
        motion = self._cell.motion
        if motion is None:
            return
        # Early Humble fills `desired` instead.
        positions = (
            state.reference.positions or getattr(state, "desired", state.reference).positions
        )
        reference = dict(zip(state.joint_names, positions))
        values = [reference.get(name, np.nan) for name in motion.planner.arm.joint_names]
        motion.controller_reported(np.array(values), seconds(state.header.stamp))

    def _stop(self, reason: str) -> None:
        self.motion.stop(reason)
        if self._gripper is not None:
            self._gripper.halt()

    def _on_stop(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self._stop("stop was called")
        response.success, response.message = True, "braking to rest; call resume to move again"
        return response

    def _on_resume(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        self.motion.resume()
        response.success, response.message = True, "targets are taken again"
        return response

    def wind_down(self) -> None:
        if self._cell.motion is None:
            return
        if self.motion.moving:
            self._stop("the node is shutting down")
        self.motion.latch = "the node is shutting down"
        # A controller finishes braking by itself; a stream does not.
        deadline = time.monotonic() + _LONGEST_WIND_DOWN
        while self.motion.moving and time.monotonic() < deadline:
            time.sleep(0.02)
        time.sleep(0.1)  # for the last command and status to leave

    def _aim_gripper(self, position: float) -> Gripper:
        assert isinstance(self.output, StreamOutput)
        try:
            if self.motion.latch or not self.motion.moving:
                self.motion.resting_command()
        except RefusalError as refusal:
            raise InputError(str(refusal)) from None
        gripper = self.output.commanded_gripper()
        gripper.aim(position)
        self._wake()
        return gripper

    def _measure_gripper(self) -> float:
        assert isinstance(self.output, StreamOutput)
        gripper = self.output.commanded_gripper()
        if self.motion.rules.open_loop:
            return gripper.position
        return self._cell.joints.positions()[gripper.joint.name]

    def _step_gripper(self) -> None:
        if self._gripper is None or not self._gripper.busy:
            return
        assert isinstance(self.output, StreamOutput)
        self.output.commanded_gripper().step(self._period)
        try:
            self.motion.repeat_command()
        except RefusalError:
            self._gripper.halt()
        self._gripper.poll()

    def _assume_start(self, earlier: Motion | None) -> None:
        """Without feedback, the arm is taken to be where it was last sent."""
        arm, settings = self._cell.arm, self._node.settings
        if not self.output.streams:
            raise InputError("open_loop is for output:=positions or output:=joint_state")
        assumed = {name: joint.rest for name, joint in arm.robot.drivers.items()}
        assumed.update(zip(arm.joint_names, initial_positions(arm, settings).tolist()))
        assumed.update(earlier.joints.positions() if earlier else {})
        self._cell.joints.update(list(assumed), list(assumed.values()), (), 0.0, self._node.now())
        self._cell.listens_to_joints = False

    def _publish_assumed(self) -> None:
        """For TF and RViz, unless the driver has joint states of its own."""
        if self._node.count_publishers(self._assumed.topic_name) > 1:
            return
        positions = self._cell.joints.positions()
        if self._gripper is not None:
            positions[self._node.settings["gripper_joint"]] = self._measure_gripper()
        state = JointState(name=list(positions), position=list(positions.values()))
        state.header.stamp = to_time(self._node.now())
        self._assumed.publish(state)


def _rules(settings: Settings) -> Rules:
    return Rules(**{field.name: settings[field.name] for field in fields(Rules)})
