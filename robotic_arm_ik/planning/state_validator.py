"""Decides whether the arm may be in a configuration."""

import math
import threading
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.model.robot_state import RobotState
from robotic_arm_ik.planning.constraints.constraint import Constraint
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.trajectory.bounds import Bounds
from robotic_arm_ik.trajectory.limit_check import describe_outside_limits

if TYPE_CHECKING:
    from robotic_arm_ik.collision import Hit, Scene
    from robotic_arm_ik.collision.exact.snapshot import Snapshot


class StateValidator(NamedTuple):
    """A valid configuration is free of collisions, within the bounds, and keeps the constraints.

    Attributes:
        joint_names: The joints of a configuration.
        scene: The scene at one moment, from `snapshot_of`. Without one, nothing collides.
        bounds: Position limits that are tighter than the arm's own, which IK keeps by itself.
        constraints: What must hold along the whole move.
        state: The rest of the robot, on which the constraints are evaluated.
        deadline: When searching must end, in s on the monotonic clock.
        cancel: An event that ends searching when another thread sets it.
        uses_spheres: Whether spheres prove most of a curve before the exact sweep takes the rest.
            That is faster, once they are fitted and their kernels are compiled.
    """

    joint_names: Sequence[str]
    scene: "Snapshot | None" = None
    bounds: Bounds | None = None
    constraints: Sequence[Constraint] = ()
    state: RobotState | None = None
    deadline: float = math.inf
    cancel: threading.Event | None = None
    uses_spheres: bool = False

    def is_valid(self, q: Array) -> bool:
        """Whether a move may end at `q`."""
        if self.scene is not None and self.scene.in_collision(q):
            return False
        return not (self._outside_bounds(q) or self.broken_constraint(q[None]))

    def refusal(self, q: Array) -> RefusalError:
        """Why a pose has no valid IK solution, given its nearest one."""
        if broken := self.broken_constraint(q[None]):
            message = f"no IK solution keeps the constraints; the nearest breaks {broken}"
            return RefusalError(Status.REJECTED, message)
        if self.scene is not None and (contacts := self.scene.contacts(q, 0.0)):
            bodies = ", ".join(f"{each.first} hits {each.second}" for each in contacts[:3])
            message = f"no IK solution is free: in the nearest, {bodies}"
            message += self.scene.srdf_advice(contacts)
            return RefusalError(Status.COLLISION, message, contacts)
        return RefusalError(Status.JOINT_LIMIT, str(self._outside_bounds(q)))

    def first_hit(self, breakpoints: ArrayLike, coefficients: Array) -> "Hit | None":
        """The first contact along a piecewise polynomial, as `Scene.sweep` finds it."""
        if self.scene is None:
            return None
        # Imported here, so that a planner loads only the kernels that it uses.
        from robotic_arm_ik.collision.exact import sweep

        if self.uses_spheres:
            from robotic_arm_ik.collision.spheres import proof

            return proof.first_hit(
                self.scene, sweep.new_curve(np.asarray(breakpoints), coefficients)
            )
        curve = sweep.as_curve(breakpoints, coefficients, len(self.joint_names))
        return sweep.first_hit(self.scene, curve)

    def broken_constraint(self, rows: Array) -> Constraint | None:
        """The first constraint that any of the configurations (n, dof) breaks."""
        for constraint in self.constraints:
            assert self.state is not None
            if not constraint.evaluate(self.state, self.joint_names, rows)[0].all():
                return constraint
        return None

    def require_constraints(self, q: Array, status: Status, what: str) -> None:
        """Raise a RefusalError of that status if `q`, which is called `what`, breaks one."""
        if broken := self.broken_constraint(q[None]):
            raise RefusalError(status, f"{what} breaks {broken}, which holds along the path")

    def require_valid(self, q: Array, what: str) -> None:
        """Raise a RefusalError if `q`, which is called `what`, collides or breaks a constraint."""
        if self.scene is not None and self.scene.in_collision(q):
            contacts = self.scene.contacts(q, 0.0)
            message = f"at {what}, {contacts[0].first} hits {contacts[0].second}"
            message += self.scene.srdf_advice(contacts)
            raise RefusalError(Status.COLLISION, message, contacts)
        self.require_constraints(q, Status.CONSTRAINT_VIOLATED, what)

    def check_deadline(self) -> None:
        """Raise a RefusalError if the deadline has passed, or the search was cancelled."""
        if self.cancel is not None and self.cancel.is_set():
            raise RefusalError(Status.CANCELLED, "the search was cancelled")
        if time.monotonic() > self.deadline:
            raise RefusalError(Status.TIMED_OUT, "the time allowed ran out")

    def _outside_bounds(self, q: Array) -> str | None:
        if self.bounds is None:
            return None
        return describe_outside_limits(q[None], self.bounds, self.joint_names)


def snapshot_of(scene: "Scene | None") -> "Snapshot | None":
    """The scene as it is now, whatever other threads do to it later."""
    return None if scene is None else scene.snapshot()
