"""What the view moves: an arm that plays trajectories back, or the one behind the ROS nodes."""

import math
import time
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Protocol, runtime_checkable

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.geometry.shapes import Shape
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.outline import joints_by_name
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.planning.planner import Planner, default_goal
from robotic_arm_ik.trajectory.trajectory import Trajectory

if TYPE_CHECKING:
    from robotic_arm_ik.servo import Servo

_LONGEST_FRAME = 0.3  # s; after a longer pause the servo starts anew

Obstacle = tuple[Shape, Array, str]  # a simple shape, its pose, and the link that this is in


class ArmBackend(Protocol):
    arm: Arm
    scene: Scene | None  # what previews are checked against
    is_real: bool
    has_servo: bool
    may_change_branch: bool
    method: str  # with `goal`, the solver that the backend would use by itself
    goal: str
    profile: str
    detours: bool

    @property
    def is_current(self) -> bool:
        """False once the robot or its settings may have changed, so the page must be rebuilt."""

    def obstacles(self) -> list[Obstacle]:
        """Returns the same list object until an obstacle changes."""

    def planner(self, profile: str) -> Planner:
        """A planner with this profile, which later moves use too."""

    def set_detours(self, detours: bool) -> None:
        """Whether later moves may go around obstacles."""

    def take_route(self) -> Array | None:
        """The tool's positions (n, 3) on a route that the backend has chosen itself, only once."""

    def positions(self) -> Mapping[str, float]: ...

    def start(self) -> Array | Trajectory:
        """Where a move would begin. A RefusalError says why that is not known."""

    def goal_configuration(self) -> Array:
        """The goal of the running move, or else where the arm is."""

    def move(self, trajectory: Trajectory, target: Array | None) -> None:
        """Moves to the trajectory's end. `target` is given if the backend's IK ends there too."""

    def servo_to(self, target: Array) -> Outcome:
        """Has the servo follow a pose for one more frame, and says how that is going."""

    def take_outcome(self) -> Outcome | None:
        """How the last move ended. Each outcome is returned only once."""


@runtime_checkable
class Stoppable(Protocol):
    """A backend whose arm exists outside this view. Any thread may stop it."""

    def stop(self) -> None: ...

    def resume(self) -> None: ...


class PlaybackArm:
    """Follows each trajectory exactly, by the clock."""

    is_real, may_change_branch, is_current, has_servo = False, True, True, True

    def __init__(
        self, arm: Arm, scene: Scene | None = None, clock: Callable[[], float] = time.monotonic
    ) -> None:
        self.arm, self.scene, self._clock = arm, scene, clock
        self.method, self.goal, self.profile = "auto", default_goal(arm), "minimum_snap"
        self.detours = False
        objects = scene.objects.values() if scene is not None else ()
        self._obstacles = [(*part, item.frame) for item in objects for part in item.parts]
        self._move: Trajectory | None = None
        self._began, self._q = 0.0, arm.home
        self._servo_time = -math.inf  # on the clock, of the servo's last step

    def obstacles(self) -> list[Obstacle]:
        return self._obstacles

    def planner(self, profile: str) -> Planner:
        self.profile = profile
        return Planner(self.arm, self.scene, profile=profile)

    def set_detours(self, detours: bool) -> None:
        if detours:
            self.planner(self.profile).warm_up(detours=True)
        self.detours = detours

    def take_route(self) -> Array | None:
        return None

    def positions(self) -> Mapping[str, float]:
        q = self._q if self._move is None else self._move(self._clock() - self._began)
        return joints_by_name(self.arm, q)

    def start(self) -> Array | Trajectory:
        elapsed = self._clock() - self._began
        if self._move is None or elapsed >= self._move.duration:
            return self._q
        return self._move.between(elapsed, self._move.duration)

    def goal_configuration(self) -> Array:
        return self._q

    def move(self, trajectory: Trajectory, target: Array | None) -> None:
        self._move, self._began = trajectory, self._clock()
        self._q, self._servo_time = trajectory(trajectory.duration), -math.inf

    @cached_property
    def servo(self) -> "Servo":
        """Made at first use, since that loads its kernels."""
        from robotic_arm_ik.servo import Servo

        servo = Servo(self.arm, self.scene)
        servo.reset(self._q)
        servo.to_pose(self.arm.fk(self._q))
        return servo

    def servo_to(self, target: Array) -> Outcome:
        servo, now, start = self.servo, self._clock(), self.start()
        if isinstance(start, Trajectory):
            return Outcome(State.ACCEPTED, Status.ARM_MOVING, "the servo starts after this move")
        if now - self._servo_time > _LONGEST_FRAME:
            servo.reset(start)
            self._move, self._servo_time = None, now
        while True:
            self._q, _, status = servo.to_pose(target)
            self._servo_time += servo.period
            if self._servo_time >= now:
                return Outcome(State.ACCEPTED, status.code, status.message)

    def take_outcome(self) -> Outcome | None:
        if self._move is None or self._clock() - self._began < self._move.duration:
            return None
        duration, self._move = self._move.duration, None
        return Outcome(State.SUCCEEDED, Status.SOLVED, f"the move took {duration:.2f} s")
