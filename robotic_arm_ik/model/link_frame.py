"""A frame that is fixed to a link."""

from collections.abc import Sequence
from typing import NamedTuple

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.model.robot_state import RobotState


class LinkFrame(NamedTuple):
    """A link's own frame or, with an `offset` (4, 4) in it, that of something the link carries."""

    link: str
    offset: Array | None = None

    def pose(
        self, state: RobotState, names: Sequence[str] = (), rows: Array | None = None
    ) -> Array:
        """The frame's pose in the root link's frame, as `RobotState.link_pose` gives a link's."""
        pose = state.link_pose(self.link, names, rows)
        return pose if self.offset is None else pose @ self.offset
