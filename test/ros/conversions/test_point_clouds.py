"""PointCloud2 as drivers send it."""

import numpy as np
import pytest
from sensor_msgs.msg import PointCloud2, PointField
from support.cloud_messages import BIG_ENDIAN, PCL_RGB, SHUFFLED, cloud_message

from robotic_arm_ik import InputError
from robotic_arm_ik.ros.conversions.point_clouds import from_cloud, to_cloud

POINTS = np.random.default_rng(0).normal(size=(5, 7, 3)).astype(np.float32)
POINTS[1, 2] = np.nan
LISTED = POINTS.reshape(-1, 3)


@pytest.mark.parametrize("point", [PCL_RGB, SHUFFLED, BIG_ENDIAN])
def test_every_layout_gives_the_same_points(point):
    without_row_step = cloud_message(POINTS, point)
    without_row_step.row_step = 0
    padded = cloud_message(POINTS, point, row_padding=5)
    for message in (cloud_message(LISTED, point), padded, without_row_step, to_cloud(POINTS)):
        np.testing.assert_array_equal(from_cloud(message), LISTED)
    assert from_cloud(PointCloud2()).shape == (0, 3)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda m: m.data.pop(), "1119 bytes of data"),
        (lambda m: m.fields.pop(1), "field 'y'"),
        (lambda m: setattr(m.fields[2], "datatype", PointField.UINT16), "FLOAT32 or FLOAT64"),
        (lambda m: setattr(m.fields[0], "offset", 30), "beyond its point_step"),
        (lambda m: setattr(m, "point_step", 0), "beyond its point_step"),
        (lambda m: setattr(m, "width", 2_000_001), "limit is 10,000,000"),
    ],
)
def test_a_malformed_cloud_is_refused_with_the_cause(spoil, words):
    message = cloud_message(POINTS)
    spoil(message)
    with pytest.raises(InputError, match=words):
        from_cloud(message)
