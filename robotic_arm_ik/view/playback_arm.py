"""The browser view's own arm, which needs no ROS."""

import math
import time
from collections.abc import Callable, Mapping
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.collision.geometry.shapes import HalfSpace, Shape
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.collision.scene_file import SceneFile
from robotic_arm_ik.lie.groups import inverse
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.outline import joints_by_name
from robotic_arm_ik.planning.outcome import Outcome, State
from robotic_arm_ik.planning.planner import Planner, default_goal
from robotic_arm_ik.trajectory.trajectory import Trajectory

if TYPE_CHECKING:
    from robotic_arm_ik.servo import Servo

_LONGEST_FRAME = 0.3  # s; after a longer pause the servo starts anew


class PlaybackArm:
    """Follows each trajectory exactly, by the clock."""

    is_remote = is_real = False
    may_change_branch = is_current = has_servo = True
    halt: Outcome | None = None
    gripper_joint = ""

    def __init__(
        self,
        arm: Arm,
        scene: Scene | None = None,
        clock: Callable[[], float] = time.monotonic,
        scene_file: SceneFile | None = None,
    ) -> None:
        self.arm, self.scene, self.scene_file, self._clock = arm, scene, scene_file, clock
        self.method, self.goal, self.profile = "auto", default_goal(arm), "minimum_snap"
        self.detours = False
        self._move: Trajectory | None = None
        self._began, self._q = 0.0, arm.home
        self._servo_time = -math.inf  # on the clock, of the servo's last step

    @property
    def is_moving(self) -> bool:
        return self._move is not None and self._clock() - self._began < self._move.duration

    @property
    def answer(self) -> Outcome:
        return Outcome(State.ACCEPTED if self.is_moving else State.SUCCEEDED, Status.SOLVED, "")

    def update(self) -> None:
        """Nothing changes by itself."""

    def editable_obstacles(self) -> list[str]:
        objects = self.scene.objects.values() if self.scene else ()
        return [item.name for item in objects if not item.held and item.shape != HalfSpace()]

    def put_obstacle(self, name: str | None, shape: Shape, pose: Array) -> str:
        scene = self.scene
        assert scene is not None
        if name is None:
            names = (f"{type(shape).__name__.lower()}_{number}" for number in count(1))
            name = next(n for n in names if n not in {*scene.objects, *self.arm.robot.links})
            scene.add(name, shape, pose)
        else:
            item = scene.objects[name]
            base_in_frame = item.pose @ inverse(scene.pose_of(name))
            pose = base_in_frame @ pose
            scene.add(name, shape, pose, frame=item.frame, touch=item.touch, payload=item.payload)
        return name

    def remove_obstacle(self, name: str) -> None:
        assert self.scene is not None
        self.scene.remove(name)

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

    def move(self, goal: Array, trajectory: Trajectory | None, target: Array | None) -> None:
        assert trajectory is not None
        self._move, self._began = trajectory, self._clock()
        self._q, self._servo_time = goal, -math.inf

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
