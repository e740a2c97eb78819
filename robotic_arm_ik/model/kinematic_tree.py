"""The robot's tree as tables for the kernels, and the poses and Jacobians of its links."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.lie.frames import packed
from robotic_arm_ik.lie.groups import inverse
from robotic_arm_ik.model.forward_kinematics import OFFSET, PARENT, fill_jacobians, fill_poses
from robotic_arm_ik.model.joint import Joint

_REVERSE_Z = np.diag([1.0, -1.0, -1.0, 1.0])


class LinkKinematics(NamedTuple):
    """A joint table and a link table, ready to evaluate.

    Joint values are not checked here: they must be a contiguous float64 array of shape (N, dof).
    """

    joints: Array
    links: Array

    @classmethod
    def of_chain(cls, chain: Array, tip_only: bool = False) -> "LinkKinematics":
        """Take as links each joint of a chain before it moves, and then the chain's tip."""
        rows = np.column_stack([chain, np.arange(len(chain))])
        return cls(np.vstack([np.zeros(PARENT + 1), rows[:-1]]), rows[-1:] if tip_only else rows)

    def poses(self, qs: Array) -> Array:
        """Return the links' poses in the base's frame, of shape (N, links, 4, 4)."""
        joints, links = self
        poses = np.empty((len(qs), len(links), 4, 4))
        fill_poses(joints, links, qs, np.empty((len(joints), 12)), poses)
        return poses

    def jacobians(self, qs: Array) -> tuple[Array, Array]:
        """Return the poses, and the transposed aligned Jacobians, of shape (N, links, dof, 6)."""
        (joints, links), (count, dof) = self, qs.shape
        poses, columns = np.empty((count, len(links), 4, 4)), np.empty((count, len(links), dof, 6))
        fill_jacobians(joints, links, qs, np.empty((len(joints), 12)), poses, columns)
        return poses, columns


class KinematicTree:
    """A robot's joints, hung from any one of its links.

    Args:
        joints: All joints of the robot, by name.
        base: The link in whose frame poses are given.
        joint_names: The joints whose values are in q. All others stand still.

    Attributes:
        frame_of: For each link, the row of the joint table that carries it.
        in_frame: For each link, its (4, 4) pose in that row's moved frame.
        moved_with: For each row, the nearest row at or above it that q moves, or else 0.
    """

    def __init__(self, joints: Mapping[str, Joint], base: str, joint_names: Sequence[str]) -> None:
        self.base, self.joint_names, self._joints = base, list(joint_names), joints
        self.frame_of, self.in_frame, self.moved_with = {base: 0}, {base: np.eye(4)}, [0]
        self._standing: dict[int, Joint] = {}
        rows, joints_at = [np.zeros(PARENT + 1)], defaultdict(list)
        for joint in joints.values():
            joints_at[joint.parent].append((joint, joint.child))
            joints_at[joint.child].append((joint, joint.parent))
        pending = [base]
        while pending:
            link = pending.pop()
            for joint, beyond in joints_at[link]:
                if beyond not in self.frame_of:
                    self._attach(joint, link, beyond, rows)
                    pending.append(beyond)
        self._table = np.array(rows)
        self._links = {
            link: np.array([*packed(self.in_frame[link]), 0, 0, 0, 0, row])
            for link, row in self.frame_of.items()
        }

    def joint_table(self, positions: Mapping[str, float]) -> Array:
        """Return the kernels' table. Joints outside q stand at `positions`, or else at rest."""
        table = self._table.copy()
        for row, joint in self._standing.items():
            rest = self._joints[joint.driver].rest
            table[row, OFFSET] = joint.value(positions.get(joint.driver, rest))
        return table

    def kinematics(self, links: Iterable[str], positions: Mapping[str, float]) -> LinkKinematics:
        """Return the kinematics of these links, with the joints outside q as in `joint_table`."""
        return LinkKinematics(
            self.joint_table(positions), np.array([self._links[n] for n in links])
        )

    def link_poses(self, positions: Mapping[str, float]) -> dict[str, Array]:
        """Return each link's (4, 4) pose in the base's frame. A joint left out is at rest."""
        q = [positions.get(name, self._joints[name].rest) for name in self.joint_names]
        poses = self.kinematics(self._links, positions).poses(np.array([q or [0]], np.float64))
        return dict(zip(self._links, poses[0]))

    def chain_to(self, link: str, offset: Array) -> Array:
        """Return the rows from the base to a link, without PARENT, and then a row for the tip.

        The tip's pose in the link's frame is `offset`. All joints on the way must be in q.
        """
        rows, row = [np.append(packed(self.in_frame[link] @ offset), [0] * 4)], self.frame_of[link]
        while row:
            rows.append(self._table[row, :PARENT])
            row = int(self._table[row, PARENT])
        return np.array(rows[::-1])

    def _attach(self, joint: Joint, link: str, beyond: str, rows: list[Array]) -> None:
        """Hang `beyond` from `link`. Above the base, that goes from a child to its parent."""
        parent, downward = self.frame_of[link], beyond == joint.child
        before = self.in_frame[link] @ joint.origin if downward else self.in_frame[link]
        after = np.eye(4) if downward else inverse(joint.origin)
        if not joint.moves:
            self.frame_of[beyond], self.in_frame[beyond] = parent, before @ after
            return
        turned = z_along(joint.axis) if downward else z_along(joint.axis) @ _REVERSE_Z
        row = self.frame_of[beyond] = len(rows)
        self.in_frame[beyond] = turned.T @ after
        if joint.driver in self.joint_names:
            motion = self.joint_names.index(joint.driver), joint.multiplier, joint.offset
            self.moved_with.append(row)
        else:
            motion, self._standing[row] = (0, 0.0, 0.0), joint
            self.moved_with.append(self.moved_with[parent])
        rows.append(
            np.array([*packed(before @ turned), joint.kind == "prismatic", *motion, parent])
        )


def z_along(axis: Array) -> Array:
    """Return a pose at the origin whose z axis is the given unit vector."""
    helper = np.eye(3)[np.argmin(np.abs(axis))]
    x = helper - axis * (helper @ axis)
    x /= np.linalg.norm(x)
    pose = np.eye(4)
    pose[:3, :3] = np.column_stack([x, np.cross(axis, x), axis])
    return pose
