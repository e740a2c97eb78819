"""The moves of which `Planner.sequence` makes one trajectory."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_choice, as_number, as_pose
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.planning.arguments import as_goal_values
from robotic_arm_ik.planning.goals.goal import Goal
from robotic_arm_ik.trajectory.inputs import within_size
from robotic_arm_ik.trajectory.profiles import PROFILES

if TYPE_CHECKING:
    from robotic_arm_ik.planning.constraints.tool import ToolConstraint

MAX_SPEED = 10.0  # m/s; a larger number is in mm/s, and would run the arm at its full speed


@dataclass(frozen=True, init=False, eq=False)
class Move:
    """What every move of a sequence has. `MoveJ` describes the fields."""

    blend: float
    speed_scale: float
    profile: str | None

    def __init__(self, blend: float, speed_scale: float, profile: str | None) -> None:
        vars(self).update(
            blend=as_number(blend, "blend", 0.0),
            speed_scale=as_number(speed_scale, "speed_scale", 1e-4, 1.0),
            profile=None if profile is None else as_choice(profile, "profile", PROFILES),
        )


@dataclass(frozen=True, init=False, eq=False)
class MoveJ(Move):
    """A move in joint space: straight, or around obstacles.

    Args:
        goal: Joint values (dof,) in rad or m, a pose (4, 4) of the tool, poses (n, 4, 4) of which
            any will do, or the name of a state in the scene's SRDF.
        blend: The radius around this move's end, in m, in which the tool may leave the path to
            go on into the next move. At 0, the arm stops there.
        speed_scale: From 0.0001 to 1. It multiplies the planner's own speed scale.
        profile: The motion profile. By default it is the planner's.
        detour: Whether to search for a way around if the straight move is blocked.
        constraints: `KeepAxis` and `StayInside` constraints, which hold along this move.

    Raises:
        InputError: An argument has the wrong shape or is out of range.
    """

    goal: Array | str | Goal
    detour: bool
    constraints: "tuple[ToolConstraint, ...]"

    def __init__(
        self,
        goal: ArrayLike | str | Goal,
        *,
        blend: float = 0.0,
        speed_scale: float = 1.0,
        profile: str | None = None,
        detour: bool = False,
        constraints: "Sequence[ToolConstraint]" = (),
    ) -> None:
        super().__init__(blend, speed_scale, profile)
        if detour not in (True, False):
            raise InputError(f"detour must be True or False, not {detour!r:.60}")
        if not isinstance(goal, str | Goal):
            goal = _read_only(as_goal_values(goal), "goal")
        vars(self).update(goal=goal, detour=bool(detour), constraints=_as_tuple(constraints))


@dataclass(frozen=True, init=False, eq=False)
class ToolMove(Move):
    """What the moves of the tool along a given path have. `MoveL` describes the fields."""

    pose: Array
    speed: float | None

    def _set_target(self, pose: ArrayLike, speed: float | None) -> None:
        vars(self).update(
            pose=_read_only(as_pose(pose), "pose"),
            speed=None if speed is None else as_speed(speed),
        )


@dataclass(frozen=True, init=False, eq=False)
class MoveL(ToolMove):
    """A move of the tool along a straight line. On the way it turns evenly, about one axis.

    Args:
        pose: Where the tool ends (4, 4), in the arm's base frame.
        speed: The speed that the tool holds wherever the joints allow, in m/s. A speed scale
            lowers only the joints' limits. By default the move is as fast as they allow.
        blend: The radius around this move's end, in m, as for `MoveJ`.
        speed_scale: From 0.0001 to 1. It multiplies the planner's own speed scale.
        profile: The motion profile. By default it is the planner's.

    Raises:
        InputError: The pose is not a rigid transform, or an argument is out of range.
    """

    def __init__(
        self,
        pose: ArrayLike,
        *,
        speed: float | None = None,
        blend: float = 0.0,
        speed_scale: float = 1.0,
        profile: str | None = None,
    ) -> None:
        super().__init__(blend, speed_scale, profile)
        self._set_target(pose, speed)


@dataclass(frozen=True, init=False, eq=False)
class MoveC(ToolMove):
    """A move of the tool along the circle from where it is, through a via point, to a pose.

    Args:
        via: A point (3,) on the arc, in m, in the arm's base frame. The tool then turns evenly
            and the shortest way. With a pose (4, 4), it also takes that orientation there.
        pose: Where the tool ends (4, 4), in the arm's base frame.
        speed: The speed that the tool holds, in m/s, as for `MoveL`.
        blend: The radius around this move's end, in m, as for `MoveJ`.
        speed_scale: From 0.0001 to 1. It multiplies the planner's own speed scale.
        profile: The motion profile. By default it is the planner's.

    Raises:
        InputError: A pose is not a rigid transform, or an argument is out of range.
    """

    via: Array

    def __init__(
        self,
        via: ArrayLike,
        pose: ArrayLike,
        *,
        speed: float | None = None,
        blend: float = 0.0,
        speed_scale: float = 1.0,
        profile: str | None = None,
    ) -> None:
        super().__init__(blend, speed_scale, profile)
        self._set_target(pose, speed)
        given = as_array(via, "via", (3,), (4, 4))
        vars(self)["via"] = _read_only(given if given.ndim == 1 else as_pose(given, "via"), "via")


@dataclass(frozen=True, init=False, eq=False)
class MoveAbout(ToolMove):
    """The shorter arc about a centre (3,), as MoveIt's CIRC asks for it. It is not public."""

    centre: Array

    def __init__(self, centre: Array, pose: Array, *, blend: float) -> None:
        super().__init__(blend, 1.0, None)
        self._set_target(pose, None)
        vars(self)["centre"] = centre


def as_speed(speed: float) -> float:
    return as_number(speed, "speed", 1e-6, MAX_SPEED)


def _read_only(values: Array, name: str) -> Array:
    within_size(values, name).flags.writeable = False
    return values


def _as_tuple(constraints: object) -> "tuple[ToolConstraint, ...]":
    if isinstance(constraints, list | tuple) and not constraints:
        return ()
    # Imported here, since constraints load all of `collision`.
    from robotic_arm_ik.planning.constraints.tool import as_constraints

    return as_constraints(constraints)
