"""Tracks a tool path with IK, in steps so small that a change of branch cannot go unseen."""

from dataclasses import dataclass

import numpy as np

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.status import Status
from robotic_arm_ik.ik import IKSolver
from robotic_arm_ik.planning.cartesian.blended_path import BlendedPath
from robotic_arm_ik.planning.cartesian.tool_path import ToolPath
from robotic_arm_ik.planning.plan import Plan
from robotic_arm_ik.trajectory.bounds import HIGH, LOW, POSITION, Bounds
from robotic_arm_ik.trajectory.limit_check import describe_outside_limits

MAX_SAMPLES = 50_000

_LONGEST_STEP = 0.02
_SHORTEST_STEP, _SHORTEST_FAILING_STEP = 1e-9, 2e-5
_LONGEST_JOINT_STEP = 0.05
_CHORD_SHARE = 0.3  # of the tolerance, by which a straight line in joint space may stray
_NUDGES = (0.0, 0.01, -0.01)  # a descent cannot leave a singular pose by itself
_AT_LIMIT = 1e-3
_ONWARD = 0.01


def _check_size(steps: float) -> None:
    if steps > MAX_SAMPLES:
        raise InputError(f"the path takes more IK steps than the limit of {MAX_SAMPLES}: split it")


@dataclass(frozen=True)
class PathTracker:
    """Turns a tool path into a path in joint space."""

    solver: IKSolver
    path: ToolPath | BlendedPath
    bounds: Bounds

    def track(self, begun: Array, until: float | None = None) -> tuple[Array, Plan | None]:
        """Extend rows of joint values and progress, to the path's end or `until` a progress.

        A refusal comes with them if they end before that.
        """
        corners = self.path.corners if until is None else np.array([begun[-1, -1], until])
        # A segment counts as 1 m at most: a far pose is out of reach, not too many steps.
        _check_size(np.diff(corners).clip(max=1.0).sum() / _LONGEST_STEP)
        q, progress, step = begun[-1, :-1], float(begun[-1, -1]), _LONGEST_STEP / 4
        rows = list(begun)
        for corner in corners[1:]:
            while progress < corner:
                parts = np.ceil((corner - progress) / step)  # leaves no sliver before the corner
                ahead = corner if parts == 1 else progress + (corner - progress) / parts
                reached, step_ratio = self._step(q, progress, ahead)
                if step_ratio > 1:
                    step = (ahead - progress) * max(0.85 / step_ratio, 0.4)
                    if step < (_SHORTEST_STEP if step_ratio < np.inf else _SHORTEST_FAILING_STEP):
                        return np.array(rows), self._diagnose(q, progress)
                    continue
                step = min(
                    _LONGEST_STEP, max(step, (ahead - progress) * 0.85 / max(step_ratio, 0.6))
                )
                q, progress = reached, ahead
                rows.append(np.append(q, progress))
                _check_size(len(rows) - 1)
        return np.array(rows), None

    def _step(self, q: Array, progress: float, ahead: float) -> tuple[Array, float]:
        """Solve IK at `ahead`. Return the joints, and the step over the longest step allowed.

        That ratio is infinite if IK fails.
        """
        target = self.path.at(np.array([ahead]))
        for nudge in _NUDGES:
            seed = q + nudge * np.cos(np.arange(len(q))) if nudge else q
            result = self.solver.track(target, seed)[0]
            if result.success and describe_outside_limits(result.q[None], self.bounds) is None:
                break
        else:
            return q, np.inf
        middle = self.solver.arm.fk((q + result.q) / 2)[None]
        off = self.path.deviation(middle, np.array([(progress + ahead) / 2]))[0]
        length = abs(result.q - q).max() / _LONGEST_JOINT_STEP
        return result.q, max(length, (off / _CHORD_SHARE) ** 0.5)

    def _diagnose(self, q: Array, progress: float) -> Plan:
        """Name the cause, by solving a little further on, where it is plainer than at the edge."""
        path, names = self.path, self.solver.arm.joint_names
        target = path.at(np.array([min(progress + _ONWARD, path.length)]))[0]
        onward = self.solver.solve(target, seed=q)
        room = np.minimum(
            q - self.bounds.exact[LOW, POSITION], self.bounds.exact[HIGH, POSITION] - q
        )
        if onward.status == Status.OUT_OF_REACH:
            status, cause = Status.OUT_OF_REACH, "the path leaves the arm's reach"
        elif room.min() < _AT_LIMIT:
            joint = int(room.argmin())
            status, cause = (
                Status.JOINT_LIMIT,
                f"{names[joint]} reaches its limit of {q[joint]:.3f}",
            )
        elif not onward.success:
            status, cause = Status(onward.status), "the arm cannot take the path's poses"
        else:
            joint = int(abs(onward.q - q).argmax())
            status, cause = Status.SINGULARITY, f"{names[joint]} would jump at a singularity"
        message = f"{cause}, {path.place(progress)}"
        pose = path.at(path.corners[path.corners > progress][:1])[0]
        if (nearest := self.solver.solve(pose, seed=q)).status is Status.OUT_OF_REACH:
            message += f"; that pose is {nearest.message}"
        return Plan(status, message, fraction=float(progress / path.length))
