"""The public face of the servo: it checks each command, and takes one step."""

import math
from typing import NamedTuple

from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_choice, as_number, as_pose, as_positive
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning.arguments import check_parts, merged_limits
from robotic_arm_ik.servo.state import JOINTS, TWIST_KINDS
from robotic_arm_ik.servo.status import ServoStatus
from robotic_arm_ik.servo.stepper import Stepper


class ServoStep(NamedTuple):
    """The joints one period later. Within the period, their acceleration is constant.

    Attributes:
        q: The (dof,) joint values to command, in rad or m.
        q_dot: The (dof,) joint velocities there, in rad/s or m/s.
        status: What held the arm back, if anything.
    """

    q: Array
    q_dot: Array
    status: ServoStatus


class Servo:
    """Follows a stream of twists, poses or joint velocities, one period for each call.

    Every step keeps the limits, and leaves the arm able to brake before any joint limit or body.
    It goes on from the step before, not from a measurement, so sag and lag cannot make it drift.
    Use a servo from one thread at a time. Other threads may edit its scene.

    Args:
        arm: The arm.
        scene: What the arm must not touch, itself included. Without one, nothing is checked.
        limits: Rates in place of the arm's own, and positions that narrow its own.
        period: The time from one step to the next, in s, from 0.0005 to 0.1.
        max_linear_speed: The greatest speed of the tool's origin, in m/s.
        max_angular_speed: The greatest speed at which the tool turns, in rad/s.

    Raises:
        InputError: If an argument is not as described.

    Example:
        >>> servo = Servo(Arm.from_urdf("industrial_arm"))
        >>> servo.reset(servo.arm.home)
        >>> steps = [servo.by_twist([0, 0, 0, 0, 0, 0.1]) for _ in range(100)]
        >>> round(float(servo.arm.twist(steps[-1].q, steps[-1].q_dot)[5]), 4)
        0.1
    """

    def __init__(
        self,
        arm: Arm,
        scene: Scene | None = None,
        limits: Limits | None = None,
        period: float = 0.005,
        *,
        max_linear_speed: float | None = None,
        max_angular_speed: float | None = None,
    ) -> None:
        check_parts(arm, scene=scene)
        if not isinstance(scene, Scene | None):
            raise InputError(f"scene must be a Scene, not {scene!r:.60}")
        self.arm, self.scene, self.limits = arm, scene, merged_limits(arm, limits)
        self.period = as_number(period, "period", 0.0005, 0.1)
        caps = (
            _cap(max_angular_speed, "max_angular_speed"),
            _cap(max_linear_speed, "max_linear_speed"),
        )
        self._stepper = Stepper(arm, scene, self.limits, self.period, caps)
        self._is_placed = False

    def reset(self, q: ArrayLike) -> None:
        """Say where the arm stands at rest. Call this before the first step.

        Args:
            q: The (dof,) joint values, in rad or m. A redundant arm keeps its elbow near these.

        Raises:
            InputError: If `q` has another shape or is not finite.
        """
        self._stepper.reset(as_array(q, "q", (self.arm.dof,)))
        self._is_placed = True

    def to_pose(self, pose: ArrayLike) -> ServoStep:
        """Step toward a pose. If it moves from call to call, the tool keeps up with it.

        Args:
            pose: The tool's (4, 4) target in the base's frame.

        Returns:
            The joints one period later.

        Raises:
            InputError: If the pose is not a rigid transform. No step is taken then.
        """
        self._stepper.command_pose(as_pose(pose), self._stepper.clock[0])
        return self._step()

    def by_twist(self, twist: ArrayLike, kind: str = "aligned") -> ServoStep:
        """Step with a velocity of the tool.

        Args:
            twist: (ω, v) of shape (6,), in rad/s and m/s.
            kind: "aligned", "body" or "spatial", as for `Arm.jacobian`.

        Returns:
            The joints one period later.

        Raises:
            InputError: If an argument is not as described. No step is taken then.
        """
        code = TWIST_KINDS[as_choice(kind, "kind of twist", TWIST_KINDS)]
        self._stepper.command_velocity(code, as_array(twist, "twist", (6,)))
        return self._step()

    def by_joints(self, q_dot: ArrayLike) -> ServoStep:
        """Step with velocities of the joints.

        Args:
            q_dot: The (dof,) velocities, in rad/s or m/s.

        Returns:
            The joints one period later.

        Raises:
            InputError: If `q_dot` has another shape or is not finite. No step is taken then.
        """
        self._stepper.command_velocity(JOINTS, as_array(q_dot, "q_dot", (self.arm.dof,)))
        return self._step()

    def halt(self) -> ServoStep:
        """Brake for one period, as hard as the limits allow. Repeat it until `q_dot` is 0."""
        self._stepper.command_halt()
        return self._step()

    def _step(self) -> ServoStep:
        if not self._is_placed:
            raise InputError("the servo does not know where the arm is; call reset(q) first")
        stepper = self._stepper
        status = stepper.step()
        return ServoStep(stepper.q.copy(), stepper.q_dot.copy(), status)


def _cap(speed: float | None, name: str) -> float:
    return math.inf if speed is None else as_positive(speed, name)
