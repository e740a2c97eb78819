"""The recent history of a tree of frames, as TF publishes it."""

import math
from bisect import bisect_left, insort
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial, reduce
from typing import NamedTuple

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError, unknown_name
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.planning.motion.joint_states import JointStates

HISTORY = 10.0  # s


class Sample(NamedTuple):
    stamp: float
    parent: str
    position: Sequence[float]
    quaternion: Sequence[float]

    def pose(self) -> Array:
        return lie.pose(self.position, quaternion=self.quaternion)


class FrameTree:
    def __init__(self) -> None:
        self.newest = 0.0  # the stamp of the last moving frame that came
        self._static: dict[str, Sample] = {}
        self._moving: dict[str, list[Sample]] = {}

    def add(self, frame: str, sample: Sample, static: bool) -> None:
        if static:
            self._static[frame] = sample
            return
        self.newest = sample.stamp
        samples = self._moving.setdefault(frame, [])
        insort(samples, sample, key=_stamp)
        del samples[: bisect_left(samples, sample.stamp - HISTORY, key=_stamp)]

    def forget_moving(self) -> None:
        self._moving.clear()

    def parent(self, frame: str) -> str | None:
        if frame in self._static:
            return self._static[frame].parent
        return self._moving[frame][-1].parent if frame in self._moving else None

    def frames(self) -> set[str]:
        children = [*self._static, *self._moving]
        return {*children, *filter(None, map(self.parent, children))}

    def pose(self, frame: str, base: str, time: float, max_age: float = 0.0) -> Array:
        in_parent = partial(self.pose_in_parent, time=time, max_age=max_age)
        return relative_pose(frame, base, self.parent, in_parent)

    def pose_in_parent(self, frame: str, time: float, max_age: float) -> Array:
        """Between two samples the pose is interpolated; after the last it holds for `max_age`."""
        if frame in self._static:
            return self._static[frame].pose()
        samples = self._moving[frame]
        if not samples[0].stamp - 1e-6 <= time <= samples[-1].stamp + max_age:
            raise InputError(
                f"frame {frame!r} is known from {samples[0].stamp:.3f} to "
                f"{samples[-1].stamp:.3f} s, not at {time:.3f} s"
            )
        index = bisect_left(samples, time, key=_stamp)
        before, after = samples[max(index - 1, 0)], samples[min(index, len(samples) - 1)]
        if before.stamp == after.stamp or before.parent != after.parent:
            return after.pose()
        share = (time - before.stamp) / (after.stamp - before.stamp)
        pose, last = before.pose(), after.pose()
        pose[:3, :3] = pose[:3, :3] @ lie.exp(share * lie.log(pose[:3, :3].T @ last[:3, :3]))
        pose[:3, 3] += share * (last[:3, 3] - pose[:3, 3])
        return pose


def pose_in_base(
    tree: FrameTree,
    arm: Arm,
    measured: JointStates,
    prefix: str,
    frame: str,
    time: float,
    max_age: float,
) -> Array:
    """A frame in the arm's base. The robot's own joints stand in where TF does not have them."""
    robot, base = arm.robot, prefix + arm.base
    stamps, positions = measured.stamps(), measured.positions()
    joints = {prefix + link: joint for link, joint in robot.joint_above.items()}
    known = tree.frames() | {prefix + link for link in robot.links}
    if frame not in known and frame in robot.links:
        frame = prefix + frame
    if frame not in known:
        raise InputError(unknown_name("frame", frame, sorted(known)))

    def parent(name: str) -> str | None:
        return prefix + joints[name].parent if name in joints else tree.parent(name)

    def pose_in_parent(name: str) -> Array:
        joint = joints.get(name)
        if joint is None:
            return tree.pose_in_parent(name, time, max_age)
        if joint.moves and tree.parent(name) == parent(name):
            # TF lags the joint states, so its last sample holds only while it is the nearer one.
            holds = min(max_age, abs(time - stamps.get(joint.driver, math.inf)))
            with suppress(InputError):
                return tree.pose_in_parent(name, time, holds)
        return joint.child_in_parent(robot.joint_value(joint, positions))

    return relative_pose(frame, base, parent, pose_in_parent)


def relative_pose(
    frame: str,
    base: str,
    parent: Callable[[str], str | None],
    pose_in_parent: Callable[[str], Array],
) -> Array:
    """Only the frames between the two are asked for their poses."""
    lines = _ancestry(frame, parent), _ancestry(base, parent)
    fork = next((name for name in lines[0] if name in lines[1]), None)
    if fork is None:
        raise InputError(f"frame {frame!r} is not connected to {base!r} in TF")
    frame_in_fork, base_in_fork = (
        reduce(np.matmul, map(pose_in_parent, line[: line.index(fork)][::-1]), np.eye(4))
        for line in lines
    )
    return lie.inverse(base_in_fork) @ frame_in_fork


def _ancestry(frame: str, parent: Callable[[str], str | None]) -> list[str]:
    line = [frame]
    while (above := parent(line[-1])) is not None and above not in line:
        line.append(above)
    return line


def _stamp(sample: Sample) -> float:
    return sample.stamp
