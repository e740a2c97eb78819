"""The one shape in which a sequence rounds a corner, in any space.

The path before the corner fades out while the path after it fades in, and their displacements from
the corner add up. So a blend is continuous in curvature, and no further from the corner than the
length of path that it replaces on one side, its `reach`.
"""

import numpy as np

from robotic_arm_ik.base.arrays import Array


def fade_in(offsets: Array, reach: Array | float) -> tuple[Array, Array, Array]:
    """Return how far along the second path a blend is, and the first two derivatives of that.

    `offsets` run from -reach to reach. The offset along the first path is the rest of each.
    """
    x = (offsets / reach + 1) / 2
    return reach * x**3 * (2 - x), x * x * (3 - 2 * x), 3 * x * (1 - x) / reach


def fit_reaches(lengths: Array, wanted: Array) -> Array:
    """Shrink the reaches (n + 1,) at the ends of n paths until no two overlap.

    Each may take half of a path, and more if the one at the other end leaves it.
    """
    reaches = wanted.copy()
    reaches[:-1] = np.minimum(reaches[:-1], np.maximum(lengths / 2, lengths - wanted[1:]))
    reaches[1:] = np.minimum(reaches[1:], np.maximum(lengths / 2, lengths - wanted[:-1]))
    return reaches
