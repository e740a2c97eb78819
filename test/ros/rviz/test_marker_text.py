"""The words above the handle in RViz."""

import pytest

from robotic_arm_ik.ros.rviz.marker_text import marker_text


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("stays 0.04377 m and 7.61° away", "stays 44 mm and 7.6 deg away"),
        ("no closer than 1.234 m; 179° off", "no closer than 1.23 m; 179 deg off"),
        ("within 0.000412 m and 0.0123°", "within 0.41 mm and 0.012 deg"),
        ("at (0.7123, -0.0001, 1.0456).", "at (0.712, 0, 1.05)."),
        ("joint_2 hits bin/10.12345 and m3.14159", "joint_2 hits bin/10.12345 and m3.14159"),
        ("set max_orientation_error:=0.1329", "set max_orientation_error:=0.1329"),
        ("0.25 m/s, 9.8123 rad/s², 40 N·m", "0.25 m/s, 9.81 rad/s2, 40 N m"),
        ("link_3 hits Kühler and 箱", "link_3 hits Kuhler and ?"),
    ],
)
def test_it_is_ascii_and_rounded_and_keeps_names_and_settings(message, shown):
    assert marker_text(message) == shown
