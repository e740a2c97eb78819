"""What the browser view needs of an arm, whether it is played back or behind the ROS nodes."""

from collections.abc import Mapping
from typing import Protocol, runtime_checkable

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.collision.geometry.shapes import Shape
from robotic_arm_ik.collision.scene import Scene
from robotic_arm_ik.collision.scene_file import SceneFile
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning.outcome import Outcome
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.trajectory.trajectory import Trajectory


class ArmBackend(Protocol):
    arm: Arm
    scene: Scene | None  # what is drawn, and what previews are checked against
    scene_file: SceneFile | None  # for what a scene does not keep, such as its loose objects
    is_remote: bool  # whether the nodes move it, and so have the last word on each move
    is_real: bool
    has_servo: bool
    may_change_branch: bool
    method: str  # with `goal`, the solver that the backend would use by itself
    goal: str
    profile: str
    detours: bool
    gripper_joint: str  # empty for the one joint beyond the arm

    @property
    def is_current(self) -> bool:
        """False once the robot or its settings may have changed, so the page must be rebuilt."""

    @property
    def is_moving(self) -> bool: ...

    @property
    def halt(self) -> Outcome | None:
        """Why the arm takes no move at present."""

    @property
    def answer(self) -> Outcome | None:
        """Where the last `move` stands. None until that is known."""

    def update(self) -> None:
        """Call once a frame. Takes in what has changed outside the view."""

    def editable_obstacles(self) -> list[str]: ...

    def put_obstacle(self, name: str | None, shape: Shape, pose: Array) -> str:
        """Changes an obstacle, or adds one. The pose is in the base's frame. Returns its name."""

    def remove_obstacle(self, name: str) -> None: ...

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

    def move(self, goal: Array, trajectory: Trajectory | None, target: Array | None) -> None:
        """Moves to joint values. `target` is given if the backend's IK ends there too.

        Without a trajectory, the preview found no free way. Only the nodes may know better.
        """

    def servo_to(self, target: Array) -> Outcome:
        """Has the servo follow a pose for one more frame, and says how that is going."""


@runtime_checkable
class Stoppable(Protocol):
    """A backend whose arm exists outside this view. Any thread may stop it."""

    def stop(self) -> None: ...

    def resume(self) -> None: ...
