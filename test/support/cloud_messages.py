"""PointCloud2 messages in the layouts that drivers use."""

import numpy as np
from sensor_msgs.msg import PointCloud2, PointField

_DATATYPES = {
    "f4": PointField.FLOAT32,
    "f8": PointField.FLOAT64,
    "u2": PointField.UINT16,
    "u4": PointField.UINT32,
}


def layout(size, **fields):
    """A point of `size` bytes. Each field is its NumPy type and its offset."""
    formats, offsets = zip(*fields.values())
    return np.dtype({"names": [*fields], "formats": formats, "offsets": offsets, "itemsize": size})


PCL_RGB = layout(32, x=("f4", 0), y=("f4", 4), z=("f4", 8), rgb=("f4", 16))
SHUFFLED = layout(27, ring=("u2", 0), z=("f8", 2), x=("f8", 11), y=("f8", 19))
BIG_ENDIAN = layout(12, x=(">f4", 0), y=(">f4", 4), z=(">f4", 8))


def cloud_message(points, point=PCL_RGB, frame="", row_padding=0):
    """Of (n, 3) or (height, width, 3) points. What is no coordinate is filled with ones."""
    points = np.asarray(points)
    height, width, _ = (points := points[None] if points.ndim == 2 else points).shape
    row_step = width * point.itemsize + row_padding
    data = np.full(height * row_step, 255, np.uint8)
    records = np.ndarray((height, width), point, data, 0, (row_step, point.itemsize))
    for axis, name in enumerate("xyz"):
        records[name] = points[..., axis]
    message = PointCloud2(height=height, width=width, point_step=point.itemsize, row_step=row_step)
    message.header.frame_id, message.is_bigendian = frame, point["x"].byteorder == ">"
    message.fields = [
        PointField(name=name, offset=offset, datatype=_DATATYPES[kind.str[1:]], count=1)
        for name, (kind, offset) in point.fields.items()
    ]
    message.data.frombytes(data.tobytes())
    return message
