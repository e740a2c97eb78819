"""Runs the servo in trajectory_node, behind moveit_servo's topics and services."""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np
from control_msgs.msg import JointJog
from geometry_msgs.msg import PoseStamped, TwistStamped
from std_srvs.srv import SetBool

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_choice
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.execution.executor import TrajectoryExecutor
from robotic_arm_ik.execution.joint_states import describe_age
from robotic_arm_ik.execution.servoing import ServoCommand, ServoSource, step_period
from robotic_arm_ik.planning.outcome import Outcome, RefusalError, refusal_for
from robotic_arm_ik.ros.conversions.messages import seconds, to_time
from robotic_arm_ik.ros.runtime.callback_thread import CallbackThread
from robotic_arm_ik.ros.runtime.node import NEWEST, ArmNode
from robotic_arm_ik.ros.runtime.process import SpinThread
from robotic_arm_ik.ros.runtime.status import StatusPublisher
from robotic_arm_ik.ros.scene.workcell import Workcell
from robotic_arm_ik.servo.state import ALIGNED, BODY, JOINTS, POSE
from robotic_arm_ik.servo.stepper import Stepper

# What moveit_servo takes a unitless 1 for by default, in rad/s or m/s.
_TWIST_SCALES, _JOINT_SCALE = np.repeat([0.8, 0.4], 3), 0.5
# In the order of ServoCommandType's values.
_TOPICS = tuple(
    f"servo_node/{name}" for name in ("delta_joint_cmds", "delta_twist_cmds", "pose_target_cmds")
)
_LONGEST_PAUSE = 0.02  # s between two cycles
_CONTROLLER_PAUSE = 0.008  # s that is left between two trajectories
_STATUS_PERIOD = 0.1  # s between two statuses that say the same

Reader = Callable[[Any], tuple[int, Array]]


class ServoServer:
    """Reads commands in one thread, and turns them into curves in another."""

    _source: ServoSource

    def __init__(self, node: ArmNode, cell: Workcell) -> None:
        self._node, self._cell = node, cell
        self._status = StatusPublisher(node, "servo_status")
        self._last_status: Outcome | None = None
        self._last_status_time = 0.0
        self._is_paused, self._chosen_topic, self._last_topic = False, "", ""
        self._made_for: tuple[TrajectoryExecutor, str] | None = None
        self._woken = threading.Event()
        self._is_unitless = node.settings.servo_command_in_type == "unitless"

    def load(self, executor: TrajectoryExecutor, limits: Limits) -> None:
        """For a new robot or new limits. A servo that is running comes to rest first."""
        node, cell, settings = self._node, self._cell, self._node.settings
        if not executor.playback.can_splice:
            raise InputError("the servo cannot run through move_group; choose another output")
        is_first, share = self._made_for is None, settings.servo_joint_scale
        if self._made_for == (executor, repr(limits)):
            return
        caps = settings.servo_max_angular_speed, settings.servo_max_linear_speed
        capped = limits.replace(
            velocity=share * limits.velocity, acceleration=share * limits.acceleration
        )
        stepper = Stepper(cell.arm, cell.checked_scene, capped, step_period(executor), caps)
        stepper.warm_up(cell.arm.default_seed)
        source = ServoSource(executor, stepper, self._report, 1 / settings.rate)
        if not is_first:
            source.inherit(self._source)
        self._source: ServoSource = source
        self._made_for, self._pause = (executor, repr(limits)), _CONTROLLER_PAUSE
        if executor.playback.streams:
            self._pause = 0.0
        self._status.unchecked_links = cell.unchecked_links
        node.get_logger().info(
            f"servo: at most {caps[1]:g} m/s and {caps[0]:g} rad/s at the tool, and {share:g} of "
            "each joint's velocity and acceleration limits; commands on servo_node's topics are "
            + ("unitless" if self._is_unitless else "in m/s and rad/s")
        )
        if is_first:
            self._serve()

    def _serve(self) -> None:
        node, group = self._node, CallbackThread(self._node, "servo_commands")
        joints, twists, poses = _TOPICS
        self._listen(JointJog, joints, self._read_joints, group)
        self._listen(TwistStamped, twists, self._read_scaled_twist, group)
        self._listen(PoseStamped, poses, self._read_pose, group)
        self._listen(TwistStamped, "servo_twist", self._read_twist, group)
        node.create_service(SetBool, "servo_node/pause_servo", self._on_pause, callback_group=group)
        if find_spec("moveit_msgs"):
            from moveit_msgs.srv import ServoCommandType

            name = "servo_node/switch_command_type"
            node.create_service(ServoCommandType, name, self._on_switch, callback_group=group)
        else:
            node.get_logger().info("servo: without moveit_msgs there is no switch_command_type")
        group.start()
        node.threads.append(SpinThread(node, "servo", self._cycle, self._woken.set))

    def _cycle(self) -> None:
        self._woken.wait(_LONGEST_PAUSE if self._source.is_busy else None)
        self._woken.clear()
        began = time.monotonic()
        self._source.cycle()
        time.sleep(max(began + self._pause - time.monotonic(), 0.0))

    def _put(self, command: ServoCommand) -> None:
        self._source.put(command)
        self._woken.set()

    def _listen(self, message_type: Any, topic: str, read: Reader, group: CallbackThread) -> None:
        def on_message(message: Any) -> None:
            now, timeout = self._node.now(), self._node.settings.servo_timeout
            stamp, self._last_topic = seconds(message.header.stamp) or now, topic
            if topic in _TOPICS and self._chosen_topic not in ("", topic):
                words = f"switch_command_type has chosen {self._chosen_topic}"
                self._report(RefusalError(Status.INVALID_INPUT, words).outcome)
                return
            try:
                if self._is_paused:
                    raise RefusalError(Status.STOPPED, "the servo is paused by pause_servo")
                if abs(now - stamp) >= timeout:
                    age = describe_age(stamp, now, timeout)
                    raise RefusalError(Status.STALE_TARGET, f"the command is stale: {age}")
                self._put(ServoCommand(*read(message), now, min(stamp, now) + timeout))
            except (RefusalError, ValueError) as error:
                self._put(ServoCommand.halt(now))
                self._report(refusal_for(error))

        self._node.create_subscription(
            message_type, topic, on_message, NEWEST, callback_group=group
        )

    def _read_twist(self, message: TwistStamped) -> tuple[int, Array]:
        """The frame gives only the axes: the tool turns about its own origin."""
        parts, arm = (message.twist.angular, message.twist.linear), self._cell.arm
        twist = as_array([[part.x, part.y, part.z] for part in parts], "the twist")
        twist /= max(abs(twist).max() / 1e6, 1.0)  # so that turning it cannot overflow
        frame = message.header.frame_id
        if frame.lstrip("/") == self._node.settings.frame_prefix + arm.tip:
            return BODY, (twist @ arm.tool[:3, :3]).ravel()
        return ALIGNED, (twist @ self._cell.frame_in_base(frame, 0.0)[:3, :3].T).ravel()

    def _read_scaled_twist(self, message: TwistStamped) -> tuple[int, Array]:
        kind, twist = self._read_twist(message)
        return kind, twist * _TWIST_SCALES if self._is_unitless else twist

    def _read_joints(self, message: JointJog) -> tuple[int, Array]:
        """A joint that is left out stands still."""
        chain = self._cell.arm.joint_names
        names = message.joint_names or chain
        if message.displacements and not message.velocities:
            raise InputError("displacements are not supported; send velocities")
        if len(set(names)) < len(names):
            raise InputError("a joint is named twice")
        q_dot, places = (
            np.zeros(len(chain)),
            [chain.index(as_choice(n, "joint", chain)) for n in names],
        )
        q_dot[places] = as_array(message.velocities, "velocities", (len(names),))
        return JOINTS, q_dot * _JOINT_SCALE if self._is_unitless else q_dot

    def _read_pose(self, message: PoseStamped) -> tuple[int, Array]:
        return POSE, np.ascontiguousarray(self._cell.pose_in_base(message))

    def _on_pause(self, request: SetBool.Request, response: SetBool.Response) -> SetBool.Response:
        self._is_paused = request.data
        if request.data:
            self._put(ServoCommand.halt(self._node.now()))
        response.success = True
        response.message = "the servo is paused" if request.data else "the servo takes commands"
        return response

    def _on_switch(self, request: Any, response: Any) -> Any:
        response.success = 0 <= request.command_type < len(_TOPICS)
        if response.success:
            self._chosen_topic = _TOPICS[request.command_type]
        return response

    def _report(self, outcome: Outcome) -> None:
        """Adds the tool's measured pose, and leaves out what was said a moment ago."""
        now, cell = time.monotonic(), self._cell
        if outcome == self._last_status and now - self._last_status_time < _STATUS_PERIOD:
            return
        self._last_status, self._last_status_time = outcome, now
        details, positions = dict(outcome.details), cell.joints.positions()
        if positions.keys() >= set(cell.arm.joint_names):
            pose = cell.arm.fk([positions[name] for name in cell.arm.joint_names])
            for key, numbers in (("xyz", pose[:3, 3]), ("rpy", lie.rpy(pose))):
                details[key] = " ".join(f"{number:.5f}" for number in numbers)
        stamp = to_time(self._node.now())
        self._status.publish(replace(outcome, details=details), self._last_topic, stamp)
