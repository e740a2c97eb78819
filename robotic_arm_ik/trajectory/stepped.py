"""Motion in a fixed number of steps, exact for encoder ticks and stepper counts."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from robotic_arm_ik.base.checks import as_array, as_choice
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.trajectory.inputs import MAX_VALUES


def steps(
    start: ArrayLike, goal: ArrayLike, count: int, profile: str = "constant_velocity"
) -> NDArray[np.number]:
    """Divide a move into a fixed number of steps.

    Args:
        start: A position, or (dof,) positions, in any unit.
        goal: Where to end, in the same shape and unit.
        count: The number of steps.
        profile: With "constant_velocity" the steps are equal. With "constant_acceleration",
            step k is k times the first.

    Returns:
        (count + 1, dof) positions, with the start and the goal. Integers give integers, with
        each offset from the start rounded toward zero.

    Raises:
        InputError: If the shapes differ, `count` is not a positive whole number, or the profile
            is unknown.

    Example:
        >>> steps(20, 5, 4, "constant_acceleration").ravel().tolist()
        [20, 19, 16, 11, 5]
    """
    as_choice(profile, "profile", ("constant_velocity", "constant_acceleration"))
    first = as_array(start, "start", (), (None,))
    last = as_array(goal, "goal", first.shape)
    most = MAX_VALUES // max(first.size, 4)
    if isinstance(count, bool) or not isinstance(count, int | np.integer) or not 1 <= count <= most:
        raise InputError(f"count must be a whole number from 1 to {most}, not {count!r}")
    progress = np.arange(int(count) + 1, dtype=np.int64)[:, None]
    if profile == "constant_acceleration":
        progress = progress * (progress + 1)
    if all(np.asarray(end).dtype.kind in "iu" for end in (start, goal)):
        return _whole_steps(start, goal, progress)
    share = progress / progress[-1]
    return np.where(share == 1, last, first + (last - first) * share)


def _whole_steps(
    start: ArrayLike, goal: ArrayLike, progress: NDArray[np.int64]
) -> NDArray[np.int64]:
    # Python's integers, as the products may not fit in 64 bits.
    first, last = (np.atleast_1d(np.asarray(end)).astype(object) for end in (start, goal))
    if max((*first, *last), default=0) > np.iinfo(np.int64).max:
        raise InputError("start and goal must fit in signed 64-bit integers")
    offsets = abs(last - first) * progress.astype(object) // int(progress[-1, 0])
    return (first + np.where(last < first, -offsets, offsets)).astype(np.int64)
