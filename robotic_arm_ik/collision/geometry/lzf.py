"""Expands LZF, the compression in PCD files.

The data is a series of chunks. Each is a run of plain bytes, or repeats what came a little earlier.
"""

import numpy as np
from numpy.typing import NDArray

from robotic_arm_ik.base.jit import kernel

Bytes = NDArray[np.uint8]

_LONGEST_RUN, _LONG_REPEAT = 32, 7


def expanded(packed: bytes, size: int) -> Bytes:
    """Return the `size` bytes that the data stands for, or raise a ValueError."""
    content = np.empty(size, np.uint8)
    if not _expand(np.frombuffer(packed, np.uint8), content):
        raise ValueError("its compressed data is damaged or cut short")
    return content


@kernel
def _expand(packed: Bytes, content: Bytes) -> bool:
    read = written = 0
    while read + 1 < len(packed):
        control, read = int(packed[read]), read + 1
        if control < _LONGEST_RUN:
            count = control + 1
            if read + count > len(packed) or written + count > len(content):
                return False
            for offset in range(count):
                content[written + offset] = packed[read + offset]
            read += count
        else:
            count = 2 + (control >> 5)
            if control >> 5 == _LONG_REPEAT:
                count, read = count + int(packed[read]), read + 1
            if read == len(packed):
                return False
            back, read = ((control & 31) << 8) + int(packed[read]) + 1, read + 1
            if back > written or written + count > len(content):
                return False
            for place in range(written, written + count):
                content[place] = content[place - back]
        written += count
    return bool(written == len(content))
