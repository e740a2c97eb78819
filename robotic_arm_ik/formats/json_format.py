"""JSON: the samples of a trajectory. Waypoints in JSON are read as YAML, which includes it."""

from robotic_arm_ik.formats.text import as_json
from robotic_arm_ik.formats.trajectory_export import TrajectoryExport
from robotic_arm_ik.formats.yaml_format import parse_waypoints as parse_waypoints


def format_trajectory(export: TrajectoryExport) -> str:
    return as_json(export.outcome | export.samples())
