"""The recent history of a tree of frames, as TF publishes it."""

import math
from bisect import bisect_left, insort
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import partial, reduce
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from robotic_arm_ik import lie
from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError, unknown_name
from robotic_arm_ik.execution.joint_states import JointStates
from robotic_arm_ik.model.arm import Arm

HISTORY = 10.0  # s


class TransformSample(NamedTuple):
    """A frame's pose in its parent at one time."""

    stamp: float
    parent: str
    position: Sequence[float]
    quaternion: Sequence[float]

    def pose(self) -> Array:
        return lie.pose(self.position, quaternion=self.quaternion)


class FrameTree:
    """The transforms that TF has published, which can be looked up at any recent time."""

    def __init__(self) -> None:
        self.newest = 0.0  # the stamp of the last moving frame that came
        self._static: dict[str, TransformSample] = {}
        self._moving: dict[str, list[TransformSample]] = {}

    def add(self, frame: str, sample: TransformSample, static: bool) -> None:
        if static:
            self._static[frame] = sample
            return
        self.newest = sample.stamp
        samples = self._moving.get(frame, [])
        # A new list, since another thread may be reading the old one.
        samples = samples[bisect_left(samples, sample.stamp - HISTORY, key=_stamp) :]
        insort(samples, sample, key=_stamp)
        self._moving[frame] = samples

    def forget_moving(self) -> None:
        self._moving.clear()

    def parent(self, frame: str) -> str | None:
        if frame in self._static:
            return self._static[frame].parent
        return self._moving[frame][-1].parent if frame in self._moving else None

    def span(self, frame: str) -> tuple[float, float]:
        """The first and last stamps of a frame's history; for a static frame, all time."""
        samples = None if frame in self._static else self._moving.get(frame)
        return (samples[0].stamp, samples[-1].stamp) if samples else (-math.inf, math.inf)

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


class RobotFrames:
    """TF together with a robot, whose own joints stand in where TF does not have them.

    Frames go by their names in TF, where a link's name has `prefix` before it.
    """

    def __init__(
        self, tree: FrameTree, arm: Arm, measured: JointStates, prefix: str, max_age: float
    ) -> None:
        self.arm, self.prefix = arm, prefix
        self._tree, self._max_age = tree, max_age
        self._stamps, self._positions = measured.stamps(), measured.positions()
        self._joints = {prefix + link: joint for link, joint in arm.robot.joint_above.items()}
        self._links = {prefix + link: link for link in arm.robot.links}
        self._root = prefix + arm.robot.root

    def named(self, frame: str) -> str:
        """The frame that a message means. Empty is the base, and a link may lack its prefix."""
        frame = frame.lstrip("/") or self.prefix + self.arm.base
        if frame in self._links or frame in self._tree.frames():
            return frame
        if frame in self.arm.robot.links:
            return self.prefix + frame
        raise InputError(unknown_name("frame", frame, sorted({*self._tree.frames(), *self._links})))

    def pose(self, frame: str, base: str, time: float, lenient: Collection[str] = ()) -> Array:
        """One frame in another. Those in `lenient` are taken at the nearest time that TF has."""

        def pose_in_parent(name: str) -> Array:
            if name not in lenient or name in self._joints:
                return self._pose_in_parent(name, time)
            first, last = self._tree.span(name)
            return self._pose_in_parent(name, min(max(time, first), last))

        return relative_pose(frame, base, self._parent, pose_in_parent)

    def world(self, now: float) -> str:
        """The root of the robot's TF tree, leaving out a transform that has long ceased."""
        line = _ancestry(self._root, self._parent)
        return next((name for name in line if self._tree.span(name)[1] < now - HISTORY), line[-1])

    def above_robot(self, world: str) -> list[str]:
        """The frames whose transforms place the robot in that world, from its root link up."""
        line, beyond = _ancestry(self._root, self._parent), _ancestry(world, self._parent)
        return [name for name in line if name not in beyond]

    def require_fresh(self, frames: Iterable[str], now: float) -> None:
        for name in frames:
            if (age := now - self._tree.span(name)[1]) > self._max_age:
                raise InputError(
                    f"the transform from {self._parent(name)!r} to {name!r} is {age:.1f} s old, "
                    f"and max_transform_age is {self._max_age:g} s"
                )

    def last_seen(self, frame: str, world: str, now: float) -> Array:
        """A frame in the world. One that hangs from a link is taken when it was last published.

        The link may have moved since, as a wrist does after its camera has seen a part.
        """
        line = _ancestry(frame, self._parent)
        own = list(takewhile(lambda name: name not in self._links, line))
        if own != line:
            self.require_fresh(own, now)
            now = min([now, *(self._tree.span(name)[1] for name in own)])
        return self.pose(frame, world, now, self.above_robot(world))

    def link_above(self, frame: str) -> str:
        """The nearest link that a frame hangs from, or else the root link."""
        links = (self._links.get(name) for name in _ancestry(frame, self._parent))
        return next(filter(None, links), self.arm.robot.root)

    def fixed_link(self, frame: str) -> str | None:
        """The link that static transforms alone join a frame to."""

        def static_parent(name: str) -> str | None:
            is_static = name not in self._joints and self._tree.span(name)[1] == math.inf
            return self._tree.parent(name) if is_static else None

        line = _ancestry(frame, static_parent)
        if link := next((self._links[name] for name in line if name in self._links), None):
            return link
        return self.arm.robot.root if line[-1] == _ancestry(self._root, static_parent)[-1] else None

    def _parent(self, name: str) -> str | None:
        joint = self._joints.get(name)
        return self.prefix + joint.parent if joint else self._tree.parent(name)

    def _pose_in_parent(self, name: str, time: float) -> Array:
        joint, tree = self._joints.get(name), self._tree
        if joint is None:
            return tree.pose_in_parent(name, time, self._max_age)
        if joint.moves and tree.parent(name) == self._parent(name):
            # TF lags the joint states, so its last sample holds only while it is the nearer one.
            holds = min(self._max_age, abs(time - self._stamps.get(joint.driver, math.inf)))
            with suppress(InputError):
                return tree.pose_in_parent(name, time, holds)
        return joint.child_in_parent(self.arm.robot.joint_value(joint, self._positions))


def pose_in_base(
    tree: FrameTree,
    arm: Arm,
    measured: JointStates,
    prefix: str,
    frame: str,
    time: float,
    max_age: float,
) -> Array:
    """A frame in the arm's base."""
    frames = RobotFrames(tree, arm, measured, prefix, max_age)
    return frames.pose(frames.named(frame), prefix + arm.base, time)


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


def _stamp(sample: TransformSample) -> float:
    return sample.stamp
