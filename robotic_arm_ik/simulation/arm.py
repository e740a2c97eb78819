"""A simulated arm: servos that can lag and sag, behind a trajectory controller."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.execution.gripper import Gripper, gripper_joint
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.joint_units import joint_units
from robotic_arm_ik.planning.joint_path import JointPath, joint_order
from robotic_arm_ik.simulation.controller import TrajectoryController, accept
from robotic_arm_ik.trajectory.points import Points

if TYPE_CHECKING:
    from robotic_arm_ik.simulation.fingers import Fingers

_FULL_LOAD_LEVER = 0.05  # m from the axis, at which a joint sags by most of `sag`


@dataclass(frozen=True)
class Flaws:
    speed_factor: float = 1.0  # the speed slider
    lag: float = 0.0  # s; the servos' time constant
    sag: float = 0.0  # rad by which a loaded joint hangs below its command


class SimulatedArm:
    def __init__(self, arm: Arm, q: Array, gripper: str = "", period: float = 0.0) -> None:
        """`period` is the controller's cycle in s. With 0 it runs in continuous time."""
        self.arm = arm
        self.flaws = Flaws()
        self.q, self.q_dot = q.copy(), np.zeros(arm.dof)
        self.controller = TrajectoryController(q, period)
        # The command and the flaws under which the joints came to rest.
        self._settled: tuple[Array | None, Flaws] | None = None
        joint = gripper_joint(arm, gripper)
        self.gripper = None if joint is None else Gripper(joint, joint.rest)
        self._spare = {
            name: joint.rest
            for name, joint in arm.robot.drivers.items()
            if name not in arm.joint_names
        }
        self.fingers: Fingers | None = None  # without them, nothing stops the gripper
        self._mimics = [
            joint
            for joint in arm.robot.joints.values()
            if joint.moves and joint.driver in self._spare and joint.driver != joint.name
        ]
        self.joint_names = [*arm.joint_names, *self._spare, *(each.name for each in self._mimics)]

    def warm_up(self) -> None:
        """Compiles what a first trajectory would."""
        twin = SimulatedArm(self.arm, self.q)
        twin.flaws = Flaws(sag=0.01)
        twin.follow(JointPath(self.arm.joint_names, [1.0], [self.q.tolist()]))
        twin.step(0.01)

    def follow(self, path: JointPath, now: float = 0.0, start: float = 0.0) -> None:
        """Starts a trajectory at the time `start`, or at once if that is 0."""
        self.receive(accept(path, self.arm.joint_names, now, start), start)
        self.begin_cycle(now)

    def receive(self, points: Points, start: float) -> None:
        """Keeps an accepted trajectory for the next cycle, in place of any other that waits."""
        self.controller.pending = points, start

    def begin_cycle(self, now: float) -> None:
        """Call after each step, so that a trajectory that has been received begins."""
        if self.controller.pending is not None:
            points, start = self.controller.pending
            self.controller.follow(points, start - now if start else 0.0, self.q, self.q_dot)

    def jump(self, names: Sequence[str], positions: Sequence[float]) -> None:
        """Takes a streamed command, which may hold the gripper too."""
        if len(names) != len(positions):
            raise InputError(f"got {len(positions)} positions for {len(names)} joints")
        values = as_array(positions, "positions")
        self.controller.hold(values[joint_order(names, self.arm.joint_names, others=True)])
        if self.gripper is not None and self.gripper.joint.name in names:
            self.gripper.position = float(values[list(names).index(self.gripper.joint.name)])
            self.gripper.halt()

    def step(self, dt: float) -> None:
        if dt <= 0:
            return
        if self.is_settled:
            self.controller.time += dt * self.flaws.speed_factor
        else:
            self._step_joints(dt)
        if self.gripper is not None:
            self._step_gripper(self.gripper, dt)

    @property
    def is_settled(self) -> bool:
        """Whether the joints stay exactly as they are until a new command."""
        held, flaws = self._settled or (None, None)
        return held is not None and held is self.controller.held and flaws is self.flaws

    def _step_joints(self, dt: float) -> None:
        flaws, controller = self.flaws, self.controller
        was_finished = controller.finished
        controller.time += dt * flaws.speed_factor
        # The joints have reached the last cycle's command.
        ahead = controller.period * (1 - flaws.speed_factor)
        wanted = controller.reference(ahead=ahead) - self._sag()
        if flaws.lag > 0:
            wanted += (self.q - wanted) * math.exp(-dt / flaws.lag)
        if flaws.lag > 0 or was_finished:
            self.q_dot = (wanted - self.q) / dt
        else:
            self.q_dot = controller.reference(1, ahead) * flaws.speed_factor
        self.q = wanted
        self._settled = (controller.held, flaws) if was_finished and not self.q_dot.any() else None

    def _step_gripper(self, gripper: Gripper, dt: float) -> None:
        was_moving = gripper.moving
        gripper.step(dt)
        if self.fingers is not None:
            self.fingers.follow(gripper.position, self.q)
            if was_moving and self.fingers.held:
                gripper.position = gripper.blocked_at = self.fingers.position
                gripper.halt()

    @property
    def off_chain(self) -> dict[str, float]:
        """The positions of the joints that are not the arm's, and mimic no other."""
        if self.gripper is None:
            return dict(self._spare)
        return {**self._spare, self.gripper.joint.name: (self.fingers or self.gripper).position}

    def state(self) -> tuple[list[float], list[float]]:
        """The positions and velocities of `joint_names`."""
        drivers = self.off_chain
        others = [*drivers.values(), *(each.value(drivers[each.driver]) for each in self._mimics)]
        return [*self.q.tolist(), *others], [*self.q_dot.tolist(), *[0.0] * len(others)]

    def _sag(self) -> Array | float:
        if not self.flaws.sag:
            return 0.0
        lift = self.arm.jacobian(self.controller.reference())[5]
        return self.flaws.sag * joint_units(self.arm) * np.tanh(lift / _FULL_LOAD_LEVER)
