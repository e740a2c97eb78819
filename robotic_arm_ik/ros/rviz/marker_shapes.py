"""How the target's handle, its preview and the twists look in RViz."""

import math
from collections.abc import Iterable, Mapping
from enum import IntEnum

import numpy as np
from geometry_msgs.msg import Point, Quaternion
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import InteractiveMarker, Marker, MarkerArray, MenuEntry
from visualization_msgs.msg import InteractiveMarkerControl as Control

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.ros.conversions.messages import fill_xyz, to_pose

NAME = "target"

_REACHABLE = ColorRGBA(r=0.2, g=0.8, b=0.4, a=0.9)
_REFUSED = ColorRGBA(r=0.9, g=0.15, b=0.15, a=0.9)
_BUTTON = ColorRGBA(r=0.2, g=0.5, b=0.95, a=1.0)
_PREVIEW = ColorRGBA(r=0.2, g=0.8, b=0.4, a=0.6)
_LINEAR = ColorRGBA(r=1.0, g=0.8, b=0.1, a=1.0)
_ANGULAR = ColorRGBA(r=0.85, g=0.3, b=0.95, a=1.0)

# A control acts along or about its own x axis; these turn that onto the marker's x, y and z.
_HALF = math.sqrt(0.5)
_AXES = {
    "x": Quaternion(w=1.0),
    "y": Quaternion(z=_HALF, w=_HALF),
    "z": Quaternion(y=-_HALF, w=_HALF),
}
_ARROW_TIME = 0.5  # s; a velocity's arrow ends where this much of the motion would
_ARROW_PER_TURN = 0.15  # arm lengths for 1 rad/s
_SHORTEST_ARROW = 0.005  # arm lengths; below this, an arrow would show only noise


class Menu(IntEnum):
    """The entries of the handle's menu."""

    MOVE_HERE = 1
    BACK_TO_THE_TOOL = 2
    LIVE_DRAG = 3
    STOP = 4
    RESUME = 5


def handle(
    frame: str, pose: Array, arm_length: float, words: str, is_refused: bool, is_live: bool
) -> InteractiveMarker:
    """A ball with three arrows and three rings, which RViz draws, and unless live a button."""
    marker = InteractiveMarker(name=NAME, description=words, pose=to_pose(pose))
    marker.header.frame_id, marker.scale = frame, 0.2 * arm_length
    ball = _shape(Marker.SPHERE, [0.3 * marker.scale] * 3, _REFUSED if is_refused else _REACHABLE)
    marker.controls = [
        Control(name="ball", interaction_mode=Control.MOVE_3D, always_visible=True, markers=[ball]),
        *(
            Control(name=f"{verb}_{axis}", interaction_mode=mode, orientation=turn)
            for verb, mode in (("move", Control.MOVE_AXIS), ("rotate", Control.ROTATE_AXIS))
            for axis, turn in _AXES.items()
        ),
        *(() if is_live else (_move_button(marker.scale),)),
    ]
    titles = {entry: entry.name.replace("_", " ").capitalize() for entry in Menu}
    titles[Menu.LIVE_DRAG] = f"[{'x' if is_live else ' '}] {titles[Menu.LIVE_DRAG]}"  # a check box
    marker.menu_entries = [MenuEntry(id=entry.value, title=text) for entry, text in titles.items()]
    return marker


def _move_button(scale: float) -> Control:
    """Clear of the rings, so that no grab for one of them hits it."""
    cube = _shape(Marker.CUBE, [0.2 * scale] * 3, _BUTTON)
    label = _shape(Marker.TEXT_VIEW_FACING, [0.15 * scale] * 3, _BUTTON)
    label.text = "Move"
    fill_xyz(cube.pose.position, (0.0, 0.8 * scale, 0.8 * scale))
    fill_xyz(label.pose.position, (0.0, 0.8 * scale, 1.05 * scale))
    return Control(
        name="move",
        description="Moves the arm here.",
        interaction_mode=Control.BUTTON,
        orientation_mode=Control.FIXED,
        markers=[cube, label],
    )


def preview(frame: str, corners: Array | None, arm_length: float) -> MarkerArray:
    """A stick figure through these points, or none."""
    sticks = _shape(Marker.LINE_STRIP, (0.015 * arm_length, 0.0, 0.0), _PREVIEW)
    joints = _shape(Marker.SPHERE_LIST, [0.04 * arm_length] * 3, _PREVIEW)
    for number, marker in enumerate((sticks, joints)):
        _fill(marker, frame, "preview", number, corners)
    return MarkerArray(markers=[sticks, joints])


def twist_arrows(
    frame: str, twists: Mapping[str, tuple[Array, Array]], arm_length: float
) -> MarkerArray:
    """Draws twists. `twists` has, by name, a point and the twist (ω, v) to draw from there."""
    arrows = []
    thickness = 0.012 * arm_length
    for name, (point, twist) in twists.items():
        parts = (
            (twist[:3] * _ARROW_PER_TURN * arm_length, _ANGULAR),
            (twist[3:] * _ARROW_TIME, _LINEAR),
        )
        for number, (vector, color) in enumerate(parts):
            arrows.append(_shape(Marker.ARROW, (thickness, 2.2 * thickness, 0.0), color))
            is_seen = np.linalg.norm(vector) > _SHORTEST_ARROW * arm_length
            ends = np.array([point, point + vector]) if is_seen else None
            _fill(arrows[-1], frame, name, number, ends)
    return MarkerArray(markers=arrows)


def _shape(kind: int, scale: Iterable[float], color: ColorRGBA) -> Marker:
    marker = Marker(type=kind, color=color)
    fill_xyz(marker.scale, list(scale))
    return marker


def _fill(marker: Marker, frame: str, name: str, number: int, points: Array | None) -> None:
    marker.header.frame_id, marker.ns, marker.id, marker.frame_locked = frame, name, number, True
    if points is None:
        marker.action = Marker.DELETE
    else:
        marker.points = [Point(x=x, y=y, z=z) for x, y, z in points.tolist()]
