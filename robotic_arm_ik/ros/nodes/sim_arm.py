"""sim_arm: a simulated arm behind the interfaces of a real driver."""

import sys
from collections import deque
from functools import partial

from sensor_msgs.msg import JointState

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.execution.gripper import Gripper
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.ros.conversions.templates import (
    joint_state_template,
    packed_seconds,
    packed_stamp,
)
from robotic_arm_ik.ros.nodes.gripper_server import GripperServer
from robotic_arm_ik.ros.nodes.loose_objects_display import LooseObjectsDisplay
from robotic_arm_ik.ros.nodes.shown_objects import ShownObjects
from robotic_arm_ik.ros.nodes.sim_controller import SimController
from robotic_arm_ik.ros.runtime.description import describe, initial_positions, watch_description
from robotic_arm_ik.ros.runtime.node import RELIABLE, SENSOR, ArmNode
from robotic_arm_ik.ros.runtime.parameter import STREAMED_OUTPUTS
from robotic_arm_ik.ros.runtime.parameters import Settings
from robotic_arm_ik.ros.runtime.process import run
from robotic_arm_ik.simulation.arm import Flaws, SimulatedArm
from robotic_arm_ik.simulation.fingers import Fingers, Objects

_WATCH_PERIOD = 0.1  # s


class SimArm(ArmNode):
    """Steps the simulated arm, and refuses to run where another node publishes its joints."""

    def __init__(self) -> None:
        super().__init__("sim_arm")
        self._sim: SimulatedArm | None = None
        self._sent: deque[tuple[bytes, list[float]]] = deque(maxlen=500)
        self._listener = self.create_subscription(
            JointState, "joint_states", self._on_state, SENSOR
        )
        self._shown: ShownObjects | None = None
        self._watch = self.create_timer(
            _WATCH_PERIOD, self._watch_publishers, clock=self.steady_clock
        )
        watch_description(self, self._on_arm)

    def _on_arm(self, arm: Arm) -> None:
        settings = self.settings
        q = initial_positions(arm, settings) if settings.initial_positions else arm.home
        if self._sim is not None and self._sim.arm.joint_names == arm.joint_names:
            q = self._sim.q
        self._sim = SimulatedArm(arm, q, settings.gripper_joint, 1 / settings.rate)
        self._sim.warm_up()
        self._loose = LooseObjectsDisplay.of(self, arm)
        if self._sim.gripper is not None:
            self._shown = self._shown or ShownObjects(self)
            objects = partial(self._graspable, self._sim, self._shown)
            objects()  # it loads code, which must not hold up the joint states later
            self._sim.fingers = Fingers(arm, self._sim.gripper.joint, objects)
        self.apply(settings)
        self._state = joint_state_template(self._sim.joint_names)
        if self.ready:
            self._controller.sim = self._sim

    def apply(self, settings: Settings) -> None:
        assert self._sim is not None
        self._sim.flaws = settings.as_dataclass(Flaws)

    def _graspable(self, sim: SimulatedArm, shown: ShownObjects) -> Objects:
        """A loose object is the real thing, of which the nodes' scene has only an idea."""
        return {**shown.near_tool(sim), **(self._loose.placed if self._loose else {})}

    def _watch_publishers(self) -> None:
        """Listens for a real arm before it starts, and later while anything else publishes."""
        if not self.ready and self._sim and self.knows_the_graph:
            self._start(self._sim)
        elif self.ready:
            others = self.count_publishers(self._states.topic_name) > 1
            if others and self._listener is None:
                self._listener = self.create_subscription(
                    JointState, "joint_states", self._on_state, SENSOR
                )
            elif self._listener is not None and not others:
                self.destroy_subscription(self._listener)
                self._listener = None

    def _on_state(self, state: JointState) -> None:
        if self._sim is None or _fingerprint(state) in self._sent:
            return
        if taken := [name for name in self._sim.joint_names if name in state.name]:
            self._watch.cancel()
            self.fatal_error = (
                f"sim_arm will not run: {', '.join(taken)} already published on "
                f"{self.resolve_topic_name('joint_states')}. For a real arm set controller or "
                "output; for a second arm set namespace"
            )

    def _start(self, sim: SimulatedArm) -> None:
        self._time = self.now()
        self._controller = SimController(self, sim)
        self._gripper = None
        if self.settings.output not in STREAMED_OUTPUTS:  # else trajectory_node has the action
            self._gripper = GripperServer(self, self._aim_gripper, self._measure_gripper)
        self._states = self.create_publisher(JointState, "joint_states", RELIABLE)
        self.create_timer(1 / self.settings.rate, self._step)
        self.announce_ready(describe(sim.arm))

    def _step(self) -> None:
        if self.fatal_error:
            return
        now, sim = self.now(), self._controller.sim
        sim.step(now - self._time)
        sim.begin_cycle(now)
        self._time = now
        if self._loose is not None:
            self._loose.advance(self._controller.sim, self._time)
        positions, velocities = sim.state()
        self._state.fill(positions + velocities)
        stamp = packed_seconds(now)
        self._sent.append((stamp, positions))
        self._states.publish(self._state.stamped(stamp))
        self._controller.report(now)
        if self._gripper is not None:
            self._gripper.poll()

    def _the_gripper(self) -> Gripper:
        gripper = self._controller.sim.gripper
        if gripper is None:
            raise InputError("this arm has no gripper; name one with gripper_joint")
        return gripper

    def _measure_gripper(self) -> float:
        return self._controller.sim.off_chain[self._the_gripper().joint.name]

    def _aim_gripper(self, position: float) -> Gripper:
        self._the_gripper().aim(position)
        return self._the_gripper()


def _fingerprint(state: JointState) -> tuple[bytes, list[float]]:
    return packed_stamp(state.header.stamp.sec, state.header.stamp.nanosec), state.position.tolist()


def main() -> int:
    return run(lambda: [SimArm()])


if __name__ == "__main__":
    sys.exit(main())
