"""A path of the tool along lines and arcs, with its corners blended."""

import numpy as np

from robotic_arm_ik.base.arrays import Array, BoolArray, IntArray
from robotic_arm_ik.planning.cartesian.segments import Segment, Segments
from robotic_arm_ik.planning.cartesian.tool_path import describe_position, pose_deviation
from robotic_arm_ik.trajectory.corner_blend import fade_in
from robotic_arm_ik.trajectory.inputs import cumulative_sum

_STEP, _TURN_STEP = 0.02, 0.1  # m and rad between samples
_FEWEST, _MOST = 3, 256  # samples of a segment
_IN_HALF_A_BLEND = 6
_HAIRPIN = np.radians(165)
_SLIVER = 0.05  # of a reach: so little of a segment between two blends gets no samples


class BlendedPath:
    """Poses by progress, which is the way along the segments as if they had no blends.

    Args:
        segments: Each starts where the one before it ends.
        reaches: How far before and after each inner corner its blend reaches, above 0.
        is_steady: Whether the tool is to hold a speed, on each segment.
        goal: The IK goal. Only what it constrains counts as straying from the path.
    """

    def __init__(
        self, segments: list[Segment], reaches: Array, is_steady: BoolArray, goal: str
    ) -> None:
        self._segments, self._goal = Segments(segments), goal
        self.corners = cumulative_sum(self._segments.lengths)
        self.length = float(self.corners[-1])
        self.reaches = np.hstack((0.0, reaches, 0.0))
        inner = np.arange(1, len(segments))
        before, after = self._segments.directions(inner - 1, 1), self._segments.directions(inner, 0)
        self._turns = np.pad(np.arccos((before * after).sum(axis=1).clip(-1, 1)), 1)
        travels = self._segments.travels == self._segments.lengths
        holds_speed = travels[:-1] & travels[1:] & (is_steady[:-1] | is_steady[1:])
        self._holds_speed = np.pad(holds_speed, 1) & (self._turns < _HAIRPIN)

    def at(self, progress: Array) -> Array:
        """(n, 4, 4) for progress (n,)."""
        segments, index = self._segments, self.segment_at(progress)
        corner, is_blended = self.blend_at(progress)
        corner, ahead = corner[is_blended], np.zeros(len(progress))
        offsets = progress[is_blended] - self.corners[corner]
        ahead[is_blended] = fade_in(offsets, self.reaches[corner])[0]
        index[is_blended] = corner - 1
        u = (progress - ahead - self.corners[index]) / segments.lengths[index]
        poses = np.zeros((len(progress), 4, 4))
        poses[:, :3, :3] = segments.rotations(index, u)
        poses[:, :3, 3], poses[:, 3, 3] = segments.positions(index, u), 1.0
        if len(corner):
            u = ahead[is_blended] / segments.lengths[corner]
            turns = segments.rotations(corner, 0 * u).swapaxes(1, 2) @ segments.rotations(corner, u)
            shifts = segments.positions(corner, u) - segments.positions(corner, 0 * u)
            poses[is_blended, :3, :3] = poses[is_blended, :3, :3] @ turns
            poses[is_blended, :3, 3] += shifts
        return poses

    def samples(self) -> Array:
        """Values of the progress that are close enough to follow the path on most arms."""
        segments, reaches = self._segments, self.reaches
        plain = segments.lengths - reaches[:-1] - reaches[1:]
        angles = np.maximum(segments.angles, segments.bends)
        density = np.maximum(1 / _STEP, angles / (_TURN_STEP * segments.lengths))
        sharpness = np.where(self._holds_speed, np.tan(self._turns / 2), 1.0)
        in_half = (_IN_HALF_A_BLEND * sharpness.clip(min=1.0)).round()
        counts = np.empty((len(plain), 3))
        counts[:, 0] = np.maximum(in_half[:-1], density * reaches[:-1]) * (reaches[:-1] > 0)
        counts[:, 2] = np.maximum(in_half[1:], density * reaches[1:]) * (reaches[1:] > 0)
        counts[:, 1] = np.maximum(density * plain, _FEWEST)
        is_sliver = plain < _SLIVER * np.minimum(reaches[:-1], reaches[1:]) + 1e-7
        ends = np.column_stack((reaches[:-1], reaches[:-1] + plain, segments.lengths))
        is_kept = counts > 0
        is_kept[:, 1] = ~is_sliver
        marks = np.append(0.0, (self.corners[:-1, None] + ends)[is_kept])
        marks[-1], totals = self.length, cumulative_sum(np.ceil(counts[is_kept]).clip(max=_MOST))
        return np.interp(np.arange(totals[-1] + 1), totals, marks)

    def distances(self, progress: Array, poses: Array) -> Array:
        """The tool's way to each of these close samples, so that a steady speed is a steady rate.

        In a blend that holds no speed, the progress counts instead. At a steady rate of that, the
        tool slows in the middle of the blend, which is easier on the joints.
        """
        corner, is_blended = self.blend_at((progress[:-1] + progress[1:]) / 2)
        chords = np.linalg.norm(np.diff(poses[:, :3, 3], axis=0), axis=1)
        by_chord = is_blended & self._holds_speed[corner]
        return cumulative_sum(np.where(by_chord, chords, np.diff(progress)))

    def deviation(self, poses: Array, progress: Array) -> Array:
        """How far poses are from the path at their progress, as a share of the tolerance."""
        return pose_deviation(poses, self.at(progress), self._goal)

    def place(self, progress: float) -> str:
        """Words for where on the path that is."""
        at = np.array([progress])
        index = self.segment_at(at)[0]
        share = (progress - self.corners[index]) / self._segments.lengths[index]
        return f"{100 * share:.1f}% along the move, {describe_position(self.at(at)[0])}"

    def segment_at(self, progress: Array) -> IntArray:
        return self.corners[1:-1].searchsorted(progress, "right")

    def blend_at(self, progress: Array) -> tuple[IntArray, BoolArray]:
        """The index of a corner next to each progress, and whether that is in its blend."""
        corner = self.segment_at(progress)
        corner += progress >= self.corners[corner] + self.reaches[corner]
        return corner, abs(progress - self.corners[corner]) < self.reaches[corner]
