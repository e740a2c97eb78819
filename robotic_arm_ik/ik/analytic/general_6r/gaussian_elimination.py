"""Gaussian elimination in place, for the small matrices of the general closed form."""

import math

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined

_LEAST_PIVOT = 1e-20  # singular matrices are expected here: they are the solutions


@inlined
def triangulate(matrix: Array, pivots: int, width: int) -> float:
    """Clears the first columns below the diagonal. Returns the pivots' signed product."""
    product = 1.0
    for column in range(pivots):
        best, largest = column, 0.0
        for row in range(column, len(matrix)):
            size = abs(matrix[row, column])
            best, largest = (row if size > largest else best), max(size, largest)
        for k in range(width):
            matrix[column, k], matrix[best, k] = matrix[best, k], matrix[column, k]
        pivot = math.copysign(max(largest, _LEAST_PIVOT), matrix[column, column])
        product *= pivot if best == column else -pivot
        for row in range(column + 1, len(matrix)):
            factor = matrix[row, column] * (1.0 / pivot)
            for k in range(width):
                matrix[row, k] -= factor * matrix[column, k]
        matrix[column, column] = pivot
    return product


@inlined
def back_substitute(matrix: Array, size: int, values: Array) -> None:
    for row in range(size - 1, -1, -1):
        total = values[row]
        for k in range(row + 1, size):
            total -= matrix[row, k] * values[k]
        values[row] = total / matrix[row, row]
