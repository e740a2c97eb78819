"""Between PointCloud2 messages and arrays of points."""

import numpy as np
from sensor_msgs.msg import PointCloud2, PointField

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.collision.geometry.point_cloud import MAX_POINTS
from robotic_arm_ik.collision.occupancy.range_image import Points

_FLOATS = {PointField.FLOAT32: "f4", PointField.FLOAT64: "f8"}


def from_cloud(message: PointCloud2) -> Points:
    """The x, y and z of every point, valid or not, however the message lays them out.

    Raises:
        InputError: The message is malformed, or over the limit.
    """
    height, width, step = message.height, message.width, message.point_step
    if height * width > MAX_POINTS:
        raise InputError(f"it has {height * width:,} points, and the limit is {MAX_POINTS:,}")
    points = np.empty((height, width, 3), np.float32)
    if points.size == 0:
        return points.reshape(0, 3)
    row_step = max(message.row_step, width * step)  # some publishers leave it at 0
    if len(message.data) < (size := (height - 1) * row_step + width * step):
        raise InputError(
            f"it has {len(message.data)} bytes of data, and {height} × {width} points need {size}"
        )
    fields = {field.name: field for field in message.fields}
    for axis, name in enumerate("xyz"):
        if name not in fields or fields[name].datatype not in _FLOATS:
            raise InputError(f"it needs a field {name!r} of type FLOAT32 or FLOAT64")
        kind = np.dtype("<>"[message.is_bigendian] + _FLOATS[fields[name].datatype])
        if (offset := fields[name].offset) + kind.itemsize > step:
            raise InputError(f"its field {name!r} ends beyond its point_step of {step} bytes")
        with np.errstate(all="ignore"):  # what does not fit a float32 becomes infinite
            points[..., axis] = np.ndarray(
                (height, width), kind, message.data, offset, (row_step, step)
            )
    return points.reshape(-1, 3)


def to_cloud(points: Points) -> PointCloud2:
    """An organised cloud of (height, width, 3) points, without its header."""
    height, width, _ = points.shape
    fields = [
        PointField(name=name, offset=4 * axis, datatype=PointField.FLOAT32, count=1)
        for axis, name in enumerate("xyz")
    ]
    message = PointCloud2(height=height, width=width, fields=fields, point_step=12)
    message.row_step = width * message.point_step
    message.data.frombytes(points.astype("<f4", copy=False).tobytes())
    return message
