"""Reads sensors_3d.yaml into the parameters of our depth cameras."""

from typing import Any

from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.ros.bringup.moveit_config.yaml_sections import entries, read_section

# The Setup Assistant's example. Many packages still have it, and a silent camera stops every move.
_EXAMPLE_TOPIC = "/head_mount_kinect/depth_registered/points"
_LARGEST_OF = {"max_range": "point_cloud_max_range", "padding_offset": "point_cloud_padding"}


def camera_parameters(path: FilePath, notes: list[str]) -> dict[str, Any]:
    """What cannot be used is left out, with a note."""
    content, values = read_section(path), dict[str, Any]()
    for item in content["sensors"].items() if "sensors" in content else ():
        sensor = entries(item if item.is_mapping else content.get(item.text()))
        topic = sensor.get("point_cloud_topic")
        if "image_topic" in sensor:
            advice = "turn it into a cloud with depth_image_proc, and set point_cloud_topics"
            notes.append(sensor["image_topic"].note(f"a depth image is not mapped; {advice}"))
        elif topic is not None and topic.text() == _EXAMPLE_TOPIC:
            notes.append(topic.note("is the Setup Assistant's example, and is not mapped"))
        elif topic is not None:
            values.setdefault("point_cloud_topics", []).append(topic.text())
            for key, name in _LARGEST_OF.items():
                if key in sensor:
                    values[name] = max(values.get(name, 0.0), sensor[key].number())
        elif sensor or (not item.is_mapping and item.text()):
            notes.append(item.note("a sensor without a point_cloud_topic is not mapped"))
    if values and "octomap_resolution" in content:
        values["octomap_resolution"] = content["octomap_resolution"].number()
    return values
