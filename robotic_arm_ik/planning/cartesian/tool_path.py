"""The path that the tool is asked to follow: lines or screws from pose to pose."""

from copy import copy

import numpy as np

from robotic_arm_ik.base.arrays import Array, IntArray
from robotic_arm_ik.lie.groups import inverse, log, skew
from robotic_arm_ik.trajectory.inputs import cumulative_sum
from robotic_arm_ik.trajectory.parameterization.denoising import noise_shifts
from robotic_arm_ik.trajectory.parameterization.polyline import sharp_turns

PATHS = ("line", "screw")
POSITION_TOLERANCE, ROTATION_TOLERANCE = 1e-4, 1e-3

# Progress along the path is in metres, with a turn counted as the two tolerances compare.
METRES_PER_RADIAN = POSITION_TOLERANCE / ROTATION_TOLERANCE
SAME_POSE = 5e-6
_CORNER = np.radians(20)
HALF_TURN = np.pi - 2e-3  # so that 3.14 counts as one


class ToolPath:
    """Poses by progress. Only what the IK goal constrains counts as straying from them.

    On a segment that turns by θ, the pose at the share u of the way is a fixed combination of
    1, u, sin uθ and 1 − cos uθ, for a line as for a screw.
    """

    def __init__(self, poses: Array, kind: str, goal: str) -> None:
        self._goal = goal
        poses, shifts = _denoised(poses, goal)
        self._terms = np.zeros((len(poses) - 1, 4, 4, 4))
        self._angles = np.zeros(len(poses) - 1)
        moves = np.zeros((len(poses) - 1, 6))
        start = poses[0]
        for index, end in enumerate(poses[1:]):
            twist = log(inverse(start) @ end)
            self._angles[index] = _fill_terms(start, end, twist, kind, self._terms[index])
            turn = 0.0 if goal == "position" else METRES_PER_RADIAN
            shift = start[:3, :3] @ twist[3:] if kind == "screw" else end[:3, 3] - start[:3, 3]
            move = np.append(turn * start[:3, :3] @ twist[:3], shift)
            if np.linalg.norm(move) > SAME_POSE:
                moves[index], start = move, end
        lengths = np.linalg.norm(moves, axis=1)
        self.marks = cumulative_sum(lengths)  # the progress at each pose
        self.length = float(self.marks[-1])
        moving = lengths > 0
        self._terms, self._angles = self._terms[moving], self._angles[moving]
        self.corners = cumulative_sum(lengths[moving])  # the same, without repeats
        # The share of the tolerance that is left on each segment, after denoising and merging.
        used = np.maximum(shifts[:-1], shifts[1:]) * (1 + SAME_POSE / POSITION_TOLERANCE)
        self._room = 1 - np.maximum.reduceat(used, np.append(0, np.flatnonzero(moving) + 1)[:-1])
        self._moves = moves[moving]

    @property
    def stops(self) -> Array:
        """The progress at the path's ends and at each sharp corner."""
        return self.corners[sharp_turns(self._moves, _CORNER)]

    @property
    def half_turns(self) -> Array:
        """The progress at the start of each segment that turns by 180°, either way round."""
        return self.corners[:-1][self._angles > HALF_TURN]

    def with_turn_reversed(self, progress: float) -> "ToolPath":
        """Return this path, with the half turn that starts there going the other way round."""
        path, segment = copy(self), self._segment(np.array([progress]))
        path._angles, path._moves = self._angles.copy(), self._moves.copy()
        path._angles[segment] -= 2 * np.pi
        path._moves[segment, :3] *= -1
        return path

    def at(self, progress: Array) -> Array:
        """(n, 4, 4) for progress (n,)."""
        segment = self._segment(progress)
        start = self.corners[segment]
        u = (progress - start) / (self.corners[segment + 1] - start)
        angle = u * self._angles[segment]
        factors = np.array((np.ones(len(u)), u, np.sin(angle), 2 * np.sin(angle / 2) ** 2))
        return np.einsum("kn,nkij->nij", factors, self._terms[segment])

    def deviation(self, poses: Array, progress: Array) -> Array:
        """How far poses are from the path at their progress, as a share of the tolerance."""
        off = pose_deviation(poses, self.at(progress), self._goal)
        return off / self._room[self._segment(progress)]

    def place(self, progress: float) -> str:
        """Words for where on the path that is."""
        heading_for = self.marks[1:-1].searchsorted(progress, "right")
        position = describe_position(self.at(np.array([progress]))[0])
        return (
            f"{100 * progress / self.length:.1f}% along the path, {position} "
            f"on the way to pose {heading_for}"
        )

    def _segment(self, progress: Array) -> IntArray:
        return self.corners[1:-1].searchsorted(progress, "right")


def pose_deviation(poses: Array, wanted: Array, goal: str) -> Array:
    """How far poses (n, 4, 4) miss what the IK goal asks of them, as a share of the tolerance."""
    squares = (poses - wanted) ** 2
    off = np.sqrt(squares[:, :3, 3].sum(axis=1)) / POSITION_TOLERANCE
    if goal == "pose":
        turn = np.sqrt(squares[:, :3, :3].sum(axis=(1, 2)) / 2)
    elif goal == "axis":
        turn = np.sqrt(squares[:, :3, 2].sum(axis=1))
    else:
        turn = 0.0
    return np.maximum(off, turn / ROTATION_TOLERANCE)


def describe_position(pose: Array) -> str:
    x, y, z = pose[:3, 3].round(3) + 0.0
    return f"at ({x:.3f}, {y:.3f}, {z:.3f})"


def _denoised(poses: Array, goal: str) -> tuple[Array, Array]:
    """Return the poses without noise, and how far each has moved as a share of the tolerance."""
    scales = np.full((3, 4), np.sqrt(2) * ROTATION_TOLERANCE)  # the entries move √2 for each rad
    scales[:, 3] = POSITION_TOLERANCE
    points = poses[:, :3] / scales
    if goal == "position":
        points[:, :, :3] = 0.0
    shifts = noise_shifts(points.reshape(-1, 12))
    if shifts.any():
        poses = poses.copy()
        poses[:, :3] += shifts.reshape(-1, 3, 4) * scales
        left, _, right = np.linalg.svd(poses[:, :3, :3])
        poses[:, :3, :3] = left @ right  # the nearest rotations
    return poses, np.linalg.norm(shifts, axis=1)


def _fill_terms(start: Array, end: Array, twist: Array, kind: str, terms: Array) -> float:
    angle = float(np.linalg.norm(twist[:3]))
    rotation = start[:3, :3]
    terms[0] = start
    terms[1, :3, 3] = end[:3, 3] - start[:3, 3]
    if angle > 1e-12:
        axis = skew(twist[:3] / angle)
        terms[2, :3, :3], terms[3, :3, :3] = rotation @ axis, rotation @ axis @ axis
        if kind == "screw":
            inward = terms[3, :3, :3] @ twist[3:]
            terms[1, :3, 3] = rotation @ twist[3:] + inward
            terms[2, :3, 3] = -inward / angle
            terms[3, :3, 3] = terms[2, :3, :3] @ twist[3:] / angle
    return angle
