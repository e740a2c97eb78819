"""Runs the servo's kernels on checked input, for `Servo` and for the nodes."""

from typing import TYPE_CHECKING

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.jit.records import new_record
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.joint_units import joint_units
from robotic_arm_ik.servo.least_squares import LeastSquares
from robotic_arm_ik.servo.obstacles import Obstacles
from robotic_arm_ik.servo.pose_target import set_target
from robotic_arm_ik.servo.state import HALT, OBSTACLE, State
from robotic_arm_ik.servo.status import ServoStatus, near_bodies, statuses_by_cause
from robotic_arm_ik.servo.step import advance, propose
from robotic_arm_ik.trajectory.trajectory import Trajectory

if TYPE_CHECKING:
    from robotic_arm_ik.collision.scene import Scene

MAX_BRAKING_PERIODS = 10_000

_FASTEST_COMMAND = 1e3  # rad/s or m/s; a faster one is scaled down, so that nothing overflows


class Stepper:
    """Holds a command and the joints' state, and moves that state on by one period at a time.

    A step is taken only if the arm can brake after it without passing a limit or touching a body.
    Otherwise the arm brakes, on the way that an earlier step has proved.
    """

    def __init__(
        self,
        arm: Arm,
        scene: "Scene | None",
        limits: Limits,
        period: float,
        max_tool_speeds: tuple[float, float],
    ) -> None:
        """`max_tool_speeds` are the angular and the linear one."""
        self.period, dof = period, arm.dof
        ramp_time = float((limits.acceleration / limits.jerk).max())
        braking_time = (limits.velocity / limits.acceleration).max() + 4 * ramp_time
        pieces = int(2 * braking_time / period) + 16 if ramp_time else 8
        if ramp_time and braking_time / period > MAX_BRAKING_PERIODS:
            raise InputError(
                f"under these limits braking can take {braking_time:.3g} s, which is more than "
                f"{MAX_BRAKING_PERIODS} periods; choose a longer period or a lower velocity limit"
            )
        length, rank, position_rank = _measure(arm)
        joints, links = arm.tool_kinematics
        self._units = np.where(joint_units(arm) == 1, 1.0, length)
        self._states = states = new_record(
            State,
            dof=dof,
            chain_rows=len(joints),
            chain=joints,
            tool=links[0],
            length=length,
            units=self._units,
            rank=rank,
            first_rank=6 if rank == 6 else position_rank,
            period=period,
            lower=limits.lower,
            upper=limits.upper,
            max_velocity=limits.velocity,
            max_acceleration=limits.acceleration,
            max_change=limits.jerk * period,
            ramp_time=ramp_time,
            max_tool_speeds=max_tool_speeds,
        )
        self.q, self.q_dot, self.q_ddot = (states[n][0, :dof] for n in ("q", "q_dot", "q_ddot"))
        self.clock, self._kind, self._command = (
            states["clock"],
            states["kind"],
            states["command"][0],
        )
        self._problems = new_record(LeastSquares, unknowns=dof)
        self._breakpoints, self._coefficients = np.zeros(pieces + 1), np.zeros((pieces, 3, dof))
        self._obstacles = None if scene is None else Obstacles(scene, states, pieces)
        self._statuses = statuses_by_cause(arm.joint_names)
        self.is_proved = True  # whether the last step followed the command, and did not fall back

    def reset(self, q: Array) -> None:
        """Put the arm at rest, with no command and no memory."""
        states, dof = self._states, len(q)
        self.q[:], self.q_dot[:], self.q_ddot[:] = q, 0.0, 0.0
        states["posture"][0, :dof], states["directions"][0, :dof, :dof] = q, np.diag(self._units)
        states["kind"], states["horizon"], states["clock"] = HALT, 0.0, 0.0
        if self._obstacles is not None:
            self._obstacles.forget()

    def place(self, q: Array, q_dot: Array | float, q_ddot: Array | float, time: float) -> None:
        """Go back or forward to a state on a curve from `look_ahead`."""
        self.q[:], self.q_dot[:], self.q_ddot[:], self.clock[0] = q, q_dot, q_ddot, time

    def command_velocity(self, kind: int, values: Array) -> None:
        """Follow a twist or joint velocities from now on."""
        largest = max(map(abs, values.tolist()))
        if largest > _FASTEST_COMMAND:
            values = values * (_FASTEST_COMMAND / largest)
        self._kind[0], self._command[: len(values)] = kind, values

    def command_pose(self, pose: Array, time: float) -> None:
        """Follow a pose from now on. `time` is when it came, on `clock`."""
        set_target(self._states, pose, time)

    def command_halt(self) -> None:
        self._kind[0] = HALT

    def step(self) -> ServoStatus:
        obstacles, contact = self._obstacles if self._kind[0] != HALT else None, None
        if obstacles is not None:
            obstacles.measure()
        elif self._obstacles is not None:
            self._obstacles.forget_impact()
        pieces = propose(self._states, self._problems, self._breakpoints, self._coefficients)
        if obstacles is not None and pieces:
            curve = self._breakpoints[: pieces + 1], self._coefficients[:pieces]
            contact = obstacles.in_the_way(*curve)
        self.is_proved = pieces > 0 and contact is None
        cause, culprit = advance(self._states, self.is_proved)
        if contact is not None:
            return near_bodies(contact)
        if obstacles is not None and cause == OBSTACLE:
            return near_bodies(obstacles.bodies(culprit))
        return self._statuses[cause][culprit]

    def look_ahead(self, steps: int) -> tuple[Trajectory | None, ServoStatus]:
        """Return the curve of some steps and the braking after them, and the first one's status.

        There is no curve if the first step has to fall back. Call `place` before the next use.
        """
        states, pieces = self._states, np.empty((steps, 3, len(self.q)))
        for index, piece in enumerate(pieces):
            piece[0], piece[1] = self.q, self.q_dot
            status = self.step()
            piece[2] = 0.5 * self.q_ddot
            if index == 0:
                if not self.is_proved:
                    return None, status
                first = status, states["horizon"].copy(), states["posture"].copy()
        status, states["horizon"], states["posture"] = first  # the later steps may never happen
        kind, self._kind[0] = self._kind[0], HALT
        count = propose(states, self._problems, self._breakpoints, self._coefficients)
        self._kind[0] = kind
        times = self.period * np.arange(steps), self.period * steps + self._breakpoints[: count + 1]
        coefficients = np.concatenate([pieces, self._coefficients[:count]])
        return Trajectory.trusted(np.concatenate(times), coefficients), status

    def warm_up(self, q: Array) -> None:
        """Compile or load every kernel."""
        self.reset(q)
        self.command_pose(np.eye(4), 0.0)
        self.look_ahead(1)


def _measure(arm: Arm) -> tuple[float, int, int]:
    """Return a typical lever in m, and the ranks of the Jacobian and of its linear rows."""
    samples = arm.default_seed + np.random.default_rng(0).uniform(-0.5, 0.5, (8, arm.dof))
    columns = arm.tool_kinematics.jacobians(samples)[1][:, 0]
    levers = np.linalg.norm(columns[:, joint_units(arm) == 1, 3:], axis=2)
    length = max(float(levers.max(axis=1, initial=0.0).mean()) * 0.7, 0.05)
    columns[:, :, 3:] /= length
    rank, position_rank = (
        int(np.linalg.matrix_rank(rows, 1e-3).max()) for rows in (columns, columns[:, :, 3:])
    )
    return length, rank, position_rank
