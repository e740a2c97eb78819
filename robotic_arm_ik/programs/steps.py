"""The steps of a program: grips, waits, picks and places, beside the moves and the scene edits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array, as_choice, as_number
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.geometry.shapes import MAX_LENGTH, placement
from robotic_arm_ik.model.payload import Payload
from robotic_arm_ik.planning.constraints.tool import ToolConstraint, as_constraints
from robotic_arm_ik.planning.sequences.moves import MoveC, MoveJ, MoveL, as_speed
from robotic_arm_ik.planning.validation import MAX_MOVE_SECONDS
from robotic_arm_ik.programs.grasp import MAX_GRASPS, Grasp
from robotic_arm_ik.programs.scene_edits import ObjectStep, SceneEdit, as_flag, as_load
from robotic_arm_ik.trajectory.profiles import PROFILES


@dataclass(frozen=True)
class Grip:
    """Move the fingers to a position, or until an object stops them.

    Args:
        position: The gripper joint's position, in m or rad.
        effort: The force or torque, in N or N·m. At 0 it is the nodes' own setting.

    Raises:
        InputError: A value is not finite, or the effort is negative.
    """

    position: float
    effort: float = 0.0

    def __post_init__(self) -> None:
        vars(self).update(
            position=as_number(self.position, "position"),
            effort=as_number(self.effort, "effort", 0.0),
        )


@dataclass(frozen=True)
class Wait:
    """Stand still.

    Args:
        seconds: For how long, up to a day.

    Raises:
        InputError: The time is out of range.
    """

    seconds: float

    def __post_init__(self) -> None:
        vars(self)["seconds"] = as_number(self.seconds, "the time", 0.0, MAX_MOVE_SECONDS)


@dataclass(frozen=True, init=False, eq=False)
class HandlingStep(ObjectStep):
    """What `Pick` and `Place` have in common. They describe the fields."""

    lift: float | tuple[float, ...]
    speed: float
    speed_scale: float
    profile: str | None
    detour: bool
    constraints: tuple[ToolConstraint, ...]

    def _set_motion(
        self,
        lift: ArrayLike,
        speed: float,
        speed_scale: float,
        profile: str | None,
        detour: bool,
        constraints: Sequence[ToolConstraint],
    ) -> None:
        offset = as_array(lift, "lift", (), (3,))
        length = as_number(np.linalg.norm(offset) if offset.ndim else lift, "lift", 0.0, MAX_LENGTH)
        vars(self).update(
            lift=tuple(offset.tolist()) if offset.ndim else length,
            speed=as_speed(speed),
            speed_scale=as_number(speed_scale, "speed_scale", 1e-4, 1.0),
            profile=None if profile is None else as_choice(profile, "profile", PROFILES),
            detour=as_flag(detour, "detour"),
            constraints=as_constraints(constraints),
        )


@dataclass(frozen=True, init=False, eq=False)
class Pick(HandlingStep):
    """Go to an object, open the fingers, approach it, grip it, attach it and lift it.

    Args:
        name: The object's name.
        grasps: A `Grasp`, or up to 256 of them. The first that works is used. By default the
            tool comes from above.
        payload: As for `Add`. By default the object keeps the one that it has.
        lift: How far to lift the object straight up, in m, or a vector (3,) in the base frame.
        speed: The tool's speed in the approach and the lift, in m/s.
        speed_scale: From 0.0001 to 1. It multiplies the planner's own speed scale.
        profile: The motion profile. By default it is the planner's.
        detour: Whether the move to the start of the approach may go around obstacles.
        constraints: `KeepAxis` and `StayInside` constraints, which hold along that move.

    Raises:
        InputError: An argument has the wrong shape or is out of range.
    """

    grasps: tuple[Grasp, ...]
    payload: Payload | None

    def __init__(
        self,
        name: str,
        grasps: Grasp | Sequence[Grasp] = (),
        *,
        payload: Payload | float | None = None,
        lift: ArrayLike = 0.05,
        speed: float = 0.1,
        speed_scale: float = 1.0,
        profile: str | None = None,
        detour: bool = True,
        constraints: Sequence[ToolConstraint] = (),
    ) -> None:
        super().__init__(name)
        self._set_motion(lift, speed, speed_scale, profile, detour, constraints)
        given = tuple(grasps) if isinstance(grasps, list | tuple) else (grasps,)
        if len(given) > MAX_GRASPS:
            raise InputError(f"there are {len(given)} grasps; the limit is {MAX_GRASPS}")
        for grasp in given:
            if not isinstance(grasp, Grasp):
                raise InputError(f"a grasp must be a Grasp, as in Grasp(pose), not {grasp!r:.60}")
        vars(self).update(grasps=given, payload=as_load(payload))


@dataclass(frozen=True, init=False, eq=False)
class Place(HandlingStep):
    """Carry a held object to a pose, set it down, open the fingers, detach it and back away.

    Args:
        name: The object's name.
        pose: The object's new pose (4, 4) in the arm's base frame, or up to 256 poses (n, 4, 4).
            The first that works is used.
        lift: From how far above it is set down, in m, or from which offset (3,) in the base frame.
        retreat: How far the tool backs away, in m. By default it is the grasp's `distance`.
        open: The gripper joint's position that lets go, in m or rad. By default it is the grasp's.
        upright: Whether the object tilts by at most 0.1 rad while it is carried there.
        speed: The tool's speed while it sets down and backs away, in m/s.
        speed_scale: From 0.0001 to 1. It multiplies the planner's own speed scale.
        profile: The motion profile. By default it is the planner's.
        detour: Whether the object may be carried around obstacles.
        constraints: `KeepAxis` and `StayInside` constraints, which hold while it is carried.

    Raises:
        InputError: An argument has the wrong shape or is out of range.
    """

    pose: Array
    retreat: float | None
    open: float | None
    upright: bool

    def __init__(
        self,
        name: str,
        pose: ArrayLike,
        *,
        lift: ArrayLike = 0.05,
        retreat: float | None = None,
        open: float | None = None,
        upright: bool = False,
        speed: float = 0.1,
        speed_scale: float = 1.0,
        profile: str | None = None,
        detour: bool = True,
        constraints: Sequence[ToolConstraint] = (),
    ) -> None:
        super().__init__(name)
        self._set_motion(lift, speed, speed_scale, profile, detour, constraints)
        given = as_array(pose, "pose", (4, 4), (None, 4, 4))
        if given.ndim == 3 and not 0 < len(given) <= MAX_GRASPS:
            raise InputError(f"give from 1 to {MAX_GRASPS} poses, not {len(given)}")
        poses = np.array([placement(each) for each in given.reshape(-1, 4, 4)])
        poses.flags.writeable = False
        vars(self).update(
            pose=poses.reshape(given.shape),
            retreat=None if retreat is None else as_number(retreat, "retreat", 0.0, MAX_LENGTH),
            open=None if open is None else as_number(open, "open"),
            upright=as_flag(upright, "upright"),
        )


Step: TypeAlias = MoveJ | MoveL | MoveC | Grip | Wait | SceneEdit | Pick | Place
