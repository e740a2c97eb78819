"""How the tool takes hold of an object."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_number
from robotic_arm_ik.collision.geometry.shapes import MAX_LENGTH, placement
from robotic_arm_ik.planning.constraints.tool import as_direction

MAX_GRASPS = 256  # in one pick


@dataclass(frozen=True, init=False, eq=False)
class Grasp:
    """Where the tool is when it holds an object, how it gets there, and what the fingers do.

    Args:
        pose: The tool's pose (4, 4) in the object's frame. By default several poses are tried,
            in which the tool comes from above and is square to the object's axes.
        approach: The direction (3,) in which the tool moves in, in the tool's frame.
        distance: The length of that straight move, in m.
        open: The gripper joint's position during the approach, in m or rad. By default the
            fingers are as far apart as they go.
        closed: The position toward which the fingers close until the object stops them. By
            default it is the other end of their travel.
        effort: The force or torque of the grip, in N or N·m. At 0 it is the nodes' own setting.

    Raises:
        InputError: An argument has the wrong shape or is out of range.
    """

    pose: Array | None
    approach: tuple[float, ...]
    distance: float
    open: float | None
    closed: float | None
    effort: float

    def __init__(
        self,
        pose: ArrayLike | None = None,
        approach: ArrayLike = (0, 0, 1),
        distance: float = 0.05,
        open: float | None = None,
        closed: float | None = None,
        effort: float = 0.0,
    ) -> None:
        vars(self).update(
            pose=None if pose is None else placement(pose),
            approach=as_direction(approach, "approach"),
            distance=as_number(distance, "distance", 0.0, MAX_LENGTH),
            open=None if open is None else as_number(open, "open"),
            closed=None if closed is None else as_number(closed, "closed"),
            effort=as_number(effort, "effort", 0.0),
        )
