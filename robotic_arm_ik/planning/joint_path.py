"""Named joint values as messages carry them, put into an arm's order."""

from collections.abc import Sequence
from dataclasses import dataclass

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.checks import as_array
from robotic_arm_ik.base.errors import InputError, unknown_name
from robotic_arm_ik.trajectory.points import Points

Rows = Sequence[Sequence[float]]


def joint_order(given: Sequence[str], wanted: Sequence[str], others: bool = False) -> list[int]:
    """The index in `given` of each wanted joint. Further joints are an error unless `others`."""
    places = {name: place for place, name in enumerate(given)}
    if len(places) < len(given):
        doubled = next(name for place, name in enumerate(given) if places[name] != place)
        raise InputError(f"joint {doubled!r} is named twice")
    missing = [name for name in wanted if name not in places]
    unknown = [name for name in given if name not in wanted]
    if unknown and (missing or not others):
        raise InputError(unknown_name("joint", unknown[0], wanted))
    if missing:
        raise InputError(f"no value for {', '.join(missing)}")
    return [places[name] for name in wanted]


@dataclass(frozen=True)
class JointPath:
    """A JointTrajectory message's points, not yet checked, with columns in the order of `names`."""

    names: Sequence[str]
    times: Sequence[float]
    positions: Rows
    velocities: Rows = ()
    accelerations: Rows = ()
    has_efforts: bool = False

    def points(self, joint_names: Sequence[str], others: bool = False) -> Points:
        """The checked points in that order of joints. A rate counts only if every point has it."""
        order = joint_order(self.names, joint_names, others)
        if len(self.times) == 0:
            raise InputError("there are no points")
        times = as_array(self.times, "time_from_start", (None,))
        if times.min() < 0:
            raise InputError("time_from_start must not be negative")
        positions = self._table(self.positions, "positions", order)
        if positions is None:
            raise InputError("every point needs positions")
        velocities = self._table(self.velocities, "velocities", order)
        accelerations = self._table(self.accelerations, "accelerations", order)
        return Points(times, positions, velocities, None if velocities is None else accelerations)

    def _table(self, rows: Rows, name: str, order: list[int]) -> Array | None:
        lengths = {len(row) for row in rows}
        if wrong := lengths - {0, len(self.names)}:
            raise InputError(f"a point has {min(wrong)} {name} for {len(self.names)} joints")
        if lengths != {len(self.names)}:
            return None
        return as_array(rows, name).take(order, axis=1)  # type: ignore[arg-type]
