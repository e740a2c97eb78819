"""The parameters that a MoveIt config package stands for."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from robotic_arm_ik.base.errors import FileError, InputError
from robotic_arm_ik.base.text_files import read_text
from robotic_arm_ik.base.xml_files import Element, parse_xml
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.groups import arm_chain
from robotic_arm_ik.model.parsers.packages import find_file
from robotic_arm_ik.model.parsers.srdf import load_srdf, parse_srdf
from robotic_arm_ik.model.parsers.urdf import load_robot, parse_robot
from robotic_arm_ik.model.parsers.xacro_files import parse_arguments, read_xml
from robotic_arm_ik.model.robot import Robot
from robotic_arm_ik.ros.bringup.moveit_config.cartesian_limits import read_cartesian_limits
from robotic_arm_ik.ros.bringup.moveit_config.controllers import (
    TRAJECTORY_ACTION,
    Controller,
    arm_controller,
    read_controllers,
)
from robotic_arm_ik.ros.bringup.moveit_config.package import ConfigPackage
from robotic_arm_ik.ros.bringup.moveit_config.sensors import camera_parameters
from robotic_arm_ik.ros.bringup.moveit_config.yaml_sections import read_section

_TO_CONTROLLER = ("action", "trajectory", "move_group")  # the outputs


class ConfigDefaults:
    """Takes from the package `moveit_config` whatever the `given` parameters leave open.

    Attributes:
        values: The parameters that were taken.
        notes: What was left out and why, as sentences.

    Raises:
        InputError: The package or one of its files cannot be used.
    """

    def __init__(self, given: Mapping[str, Any], simulate: bool) -> None:
        self._given, self._simulate = {k: v for k, v in given.items() if v != ""}, simulate
        self._package = package = ConfigPackage(given["moveit_config"])
        self.values: dict[str, Any] = {}
        self.notes: list[str] = []
        self._take("moveit", "true")
        self._take_descriptions()
        self._take("joint_limits", package.find("joint_limits.yaml"))
        names = (
            "pilz_cartesian_limits.yaml",
            "cartesian_limits.yaml",
            "*/pilz_cartesian_limits.yaml",
        )
        self._take("cartesian_limits", package.find(*names))
        if path := self._value("cartesian_limits"):
            read_cartesian_limits(path)
        self._take_arm()
        self._take_sensors()
        # Whatever form it was given in, and wherever the nodes run.
        self.values["moveit_config"] = package.source

    def _value(self, name: str) -> Any:
        return self.values.get(name, self._given.get(name))

    def _take(self, name: str, value: Any) -> None:
        if name not in self._given and value not in (None, "", []):
            self.values[name] = str(value) if isinstance(value, Path) else value

    def _take_descriptions(self) -> None:
        package, given = self._package, self._given
        if not ("urdf" in given or "robot_description" in given):
            urdf = package.urdf() or (package.in_description("urdf") if self._simulate else None)
            if urdf is None and self._simulate:
                raise InputError(f"{package.folder.name} names no URDF; to simulate, give urdf")
            self._take("urdf", urdf)
            if urdf is None:
                self.notes.append(
                    "it names no URDF, so that comes from the topic robot_description"
                )
            else:
                self._add_xacro_args(parse_arguments(shlex.split(package.xacro_args)))
        if not ("srdf" in given or "robot_description_semantic" in given):
            if (srdf := package.srdf()) is None:
                raise FileError(f"{package.folder} has no SRDF, or several; name it with srdf")
            self._take("srdf", srdf)
            if "$(arg name)" in read_text(srdf):  # which has no default, as in UR's
                self._add_xacro_args({"name": srdf.name.partition(".")[0]})

    def _add_xacro_args(self, defaults: Mapping[str, str]) -> None:
        if defaults.keys() - (given := self._arguments()).keys():
            words = (f"{name}:={value}" for name, value in {**defaults, **given}.items())
            self.values["xacro_args"] = shlex.join(words)

    def _take_arm(self) -> None:
        """The controller says which of the SRDF's groups is the arm, unless the tip is given."""
        files = self._given.get("moveit_controllers") or self._controller_files()
        controllers, robot = read_controllers(files), self._robot()
        tip, name = self._given.get("tip_link"), self._given.get("controller", "").strip("/")
        chain = [joint.name for joint in robot.joints_to(tip)] if robot and tip else []
        named = [each for each in controllers if each.name.strip("/") == name]
        controller = arm_controller(named or controllers, chain)
        if not tip and (ends := self._ends(robot, controller)):
            self._take("base_link", ends[0])
            self._take("tip_link", ends[1])
        elif not tip:
            self.notes.append("the SRDF does not name the arm's last link; give tip_link if asked")
        if self._simulate:
            self._take_initial_positions(robot)
            return
        self._take("moveit_controllers", files)
        if not (name or "output" in self._given or controller):
            raise InputError(
                f"{self._package.folder.name} names no controller for the arm; "
                "give controller, or simulate:=true"
            )
        if controller and not name and self._given.get("output", "action") in _TO_CONTROLLER:
            if not controller.action.endswith(f"/{TRAJECTORY_ACTION}"):
                raise InputError(
                    f"the arm's action is {controller.action}; "
                    f"give controller, and remap its {TRAJECTORY_ACTION}"
                )
            self._take("controller", controller.name)
        if grippers := [each.action for each in controllers if each.is_gripper]:
            self._take("gripper_action", grippers[0] if len(grippers) == 1 else None)
        self.notes.append("the arm's driver must be running; without one, add simulate:=true")

    def _controller_files(self) -> list[str]:
        """Those that add a controller to the ones before them."""
        paths = list(map(str, self._package.controller_files()))
        wanted, files = read_controllers(paths), list[str]()
        for path in paths:
            added = [each for each in read_controllers([path]) if each in wanted]
            wanted = [each for each in wanted if each not in added]
            files += [path] * bool(added)
        return files

    def _arguments(self) -> dict[str, str]:
        return parse_arguments(shlex.split(self._value("xacro_args") or ""))

    def _robot(self) -> Robot | None:
        if text := self._given.get("robot_description"):
            return parse_robot(text)
        return load_robot(urdf, self._arguments()) if (urdf := self._value("urdf")) else None

    def _ends(self, robot: Robot | None, controller: Controller | None) -> tuple[str, str] | None:
        text, path = self._given.get("robot_description_semantic"), self._value("srdf")
        if robot is None:
            if text:
                return _declared_chain(parse_xml(text, "robot_description_semantic"))
            return _declared_chain(read_xml(find_file(path, None), self._arguments(), [])[0])
        if controller and (missing := [j for j in controller.joints if j not in robot.joints]):
            raise InputError(
                f"{controller.name} moves {missing[0]}, which {robot.name} does not have; "
                "give the xacro_args that the package's own launch file gives"
            )
        srdf = parse_srdf(text, robot) if text else load_srdf(path, robot, self._arguments())
        return arm_chain(srdf, controller.joints if controller else ())

    def _take_initial_positions(self, robot: Robot | None) -> None:
        if robot is not None and (path := self._package.find("initial_positions.yaml")):
            arm = Arm(robot, self._value("base_link"), self._value("tip_link"))
            values = read_section(path, "initial_positions")
            if values.keys() >= set(arm.joint_names):
                q = [values[name].number() for name in arm.joint_names]
                self._take("initial_positions", q)

    def _take_sensors(self) -> None:
        path = self._package.find("sensors_3d.yaml")
        if path is not None and "point_cloud_topics" not in self._given:
            cameras = camera_parameters(path, self.notes)
            if cameras and self._simulate:
                self.notes.append(f"the cameras of {path.name} are left out in simulation")
            for name, value in () if self._simulate else cameras.items():
                self._take(name, value)


def _declared_chain(srdf: Element) -> tuple[str, str] | None:
    """The arm's base and tip, as far as an SRDF says them without its URDF."""
    hands = srdf.all("end_effector")
    names = {hand.attributes.get("group") for hand in hands}
    for group in srdf.all("group"):
        if (chain := group.all("chain")) and group.attributes.get("name") not in names:
            return chain[0].text("base_link", "the chain"), chain[0].text("tip_link", "the chain")
    return ("", hands[0].text("parent_link", "the end effector")) if hands else None
