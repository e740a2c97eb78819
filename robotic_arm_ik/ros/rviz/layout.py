"""Fits a layout in config/ to a robot: its root frame, its size, a frame prefix and a namespace."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import yaml

from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.base.resources import data_folder
from robotic_arm_ik.model import outline
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.groups import group_chains
from robotic_arm_ik.model.parsers.packages import find_file
from robotic_arm_ik.model.parsers.srdf import Srdf
from robotic_arm_ik.model.robot import Robot

# The template is for an arm of length 1 m.
_LENGTHS = ("Axes Length", "Axes Radius", "Line Width", "Marker Scale")


def write_layout(folder: Path, arm: Arm, prefix: str = "", namespace: str = "") -> Path:
    """Writes the layout for this arm into `folder`, and gives its path."""
    layout = yaml.safe_load((data_folder("config") / "arm.rviz").read_text("utf-8"))
    manager, length = layout["Visualization Manager"], outline.length(arm)
    manager["Global Options"]["Fixed Frame"] = prefix + arm.robot.root
    for display in manager["Displays"]:
        _move_into(namespace, display)
        display.update({key: round(display[key] * length, 4) for key in _LENGTHS if key in display})
        if "TF Prefix" in display:
            display.update(_robot_source(folder, arm.robot, prefix))
    return _write_facing(arm, layout, folder / "arm.rviz")


def write_moveit_layout(folder: Path, arm: Arm, srdf: Srdf | None, namespace: str = "") -> Path:
    """The same for MoveIt's panel, which draws the robot in its planning frame without TF."""
    layout = yaml.safe_load((data_folder("config") / "moveit.rviz").read_text("utf-8"))
    manager, joint = layout["Visualization Manager"], srdf.virtual_joint if srdf else None
    manager["Global Options"]["Fixed Frame"] = (
        joint.parent if joint and joint.moves else arm.robot.root
    )
    (panel,) = (display for display in manager["Displays"] if "Planning Request" in display)
    chains, lead = group_chains(arm, srdf), f"/{namespace.strip('/')}".rstrip("/")
    own = (name for name, chain in chains.items() if chain and chain.is_configured)
    panel["Planning Request"]["Planning Group"] = next(own, next(iter(chains)))
    panel["Move Group Namespace"] = lead
    panel["Planning Scene Topic"] = lead + panel["Planning Scene Topic"]
    panel["Planned Path"]["Trajectory Topic"] = lead + panel["Planned Path"]["Trajectory Topic"]
    return _write_facing(arm, layout, folder / "moveit.rviz")


def _write_facing(arm: Arm, layout: dict[str, Any], path: Path) -> Path:
    """Writes the layout with its camera turned to the arm."""
    manager, length = layout["Visualization Manager"], outline.length(arm)
    poses = arm.robot.link_poses(outline.joints_by_name(arm, arm.default_seed))
    middle = (poses[arm.base][:3, 3] + poses[arm.tip][:3, 3]) / 2
    view = manager["Views"]["Current"]
    view["Distance"] = round(view["Distance"] * length, 4)
    view["Focal Point"] = dict(zip("XYZ", middle.round(4).tolist()))
    path.write_text(yaml.safe_dump(layout, allow_unicode=True), "utf-8")
    return path


def _move_into(namespace: str, display: dict[str, Any]) -> None:
    lead = f"/{namespace.strip('/')}".rstrip("/")
    for key in display.keys() & {"Topic", "Description Topic"}:
        display[key]["Value"] = lead + display[key]["Value"]
    if "Interactive Markers Namespace" in display:
        display["Interactive Markers Namespace"] = lead + display["Interactive Markers Namespace"]


def _robot_source(folder: Path, robot: Robot, prefix: str) -> dict[str, str]:
    """RViz puts a slash after its prefix, and finds meshes only by URL.

    Where that will not do, it gets a copy of the description that needs neither.
    """
    addresses = {
        s.filename for link in robot.links.values() for s in link.visuals + link.collisions
    }
    urls = {}
    for address in addresses:
        if address and "://" not in address:
            with suppress(FileError):
                urls[address] = f"file://{find_file(address, robot.folder).resolve()}"
    if not urls and prefix[-1:] in ("", "/"):
        return {"TF Prefix": prefix[:-1]}
    root = ElementTree.fromstring(robot.urdf)
    for mesh in root.iter("mesh"):
        mesh.set("filename", urls.get(address := mesh.get("filename", ""), address))
    for path, key in ("link", "name"), ("joint/parent", "link"), ("joint/child", "link"):
        for element in root.findall(path):
            element.set(key, prefix + element.attrib[key])
    copy = folder / "robot.urdf"
    ElementTree.ElementTree(root).write(copy, "utf-8")
    return {"Description Source": "File", "Description File": str(copy)}
