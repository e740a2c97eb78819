import platform
import re

import numpy as np
import pytest

from robotic_arm_ik.base.jit import kernel
from robotic_arm_ik.base.jit.lanes import (
    LANES,
    broadcast,
    first_lane,
    lane_table,
    less,
    load_lanes,
    lowest,
    maximum,
    minimum,
    rounded,
    square_root,
    store_lanes,
)


@kernel
def every_operation(table):
    a, b = load_lanes(table, 0), load_lanes(table, 1)
    store_lanes(table, 2, a * b + 2 * a - b * 0.5)
    store_lanes(table, 3, square_root(abs(1.0 - a)))
    store_lanes(table, 4, minimum(a, b) + maximum(a, 0.25))
    store_lanes(table, 5, rounded(a) + broadcast(3))
    return less(a, b), lowest(a), first_lane(less(1.0, a))


@pytest.mark.parametrize("seed", range(5))
def test_lanes_compute_as_numpy_does(seed):
    table = lane_table(6)
    table[:2] = np.random.default_rng(seed).uniform(-3, 3, (2, LANES))
    a, b = table[:2].astype(float)
    mask, least, first = every_operation(table)
    expected = (
        a * b + 2 * a - b / 2,
        abs(1 - a) ** 0.5,
        np.minimum(a, b) + a.clip(0.25),
        a.round() + 3,
    )
    assert np.allclose(table[2:], expected, atol=1e-5)
    assert [bool(mask >> lane & 1) for lane in range(LANES)] == (a < b).tolist()
    assert (least, first) == (a.min(), (a > 1).argmax())
    assert table.ctypes.data % 64 == 0


@pytest.mark.compiled
@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="reads x86 assembly")
def test_lanes_become_packed_instructions():
    from numba import njit

    fresh = njit(every_operation.py_func)  # a kernel from the disk cache has no assembly
    fresh(lane_table(6))
    assembly = fresh.inspect_asm(fresh.signatures[0])
    for operation in ("mul", "sqrt", "min", "max"):
        assert re.search(rf"\bv?{operation}ps\b", assembly)
    assert not re.search(r"\bv?(mul|sqrt)ss\b", assembly)
