"""Finds the files of a MoveIt config package, where MoveItConfigsBuilder looks and then beyond.

A launch file tells that builder the robot's name and any unusual path. We have only the package.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from glob import escape
from pathlib import Path

from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.base.text_files import read_text
from robotic_arm_ik.base.yaml_files import Value
from robotic_arm_ik.model.parsers.packages import find_package
from robotic_arm_ik.ros.bringup.moveit_config.yaml_sections import entries, is_empty, read_section

_DESCRIPTION = re.compile(r"depend>\s*(\w+_description)\s*<")


class ConfigPackage:
    """A package by its name or folder. `NAME/ROBOT` is one robot of a package with several.

    Raises:
        FileError: It is not found, or has several robots and none is named.
    """

    def __init__(self, source: str) -> None:
        folder = _locate(source)
        is_robot = folder.parent.name == "config" and not (folder / "config").is_dir()
        self.folder = folder.parents[1] if is_robot else folder
        self.robot = folder.name if is_robot else ""
        self.source = str(folder)
        self._places = [folder] * is_robot + [self.folder / "config", self.folder / "srdf", folder]
        files = [
            *self.folder.glob("config/*/kinematics.yaml"),
            *self.folder.glob("config/*/*.srdf"),
        ]
        robots = sorted({path.parent.name for path in files})
        if robots and not is_robot and self.find("joint_limits.yaml") is None:
            raise FileError(
                f"{source} has files for {', '.join(robots)}; "
                f"choose one, as in moveit_config:={source.rstrip('/')}/{robots[0]}"
            )

    def find(self, *names: str) -> Path | None:
        """The first of these files that exists. A name may have wildcards."""
        return next((path for name in names for path in self.find_all(name)), None)

    def find_all(self, pattern: str) -> list[Path]:
        paths = (path for place in self._places for path in sorted(place.glob(pattern)))
        return list(dict.fromkeys(path for path in paths if path.is_file()))

    @property
    def xacro_args(self) -> str:
        return self._assistant("urdf", "xacro_args")

    def urdf(self) -> Path | None:
        """None if the package leaves the URDF to the topic robot_description."""
        if own := self.find(*(f"{name}.urdf.xacro" for name in self._robot_names)):
            return own
        if package := self._assistant("urdf", "package"):
            return find_package(package, self.folder) / self._assistant("urdf", "relative_path")
        return self._only("urdf")

    def srdf(self) -> Path | None:
        named = self.folder / self._assistant("srdf", "relative_path")
        return named if named.is_file() else self._only("srdf") or self.in_description("srdf")

    def in_description(self, kind: str) -> Path | None:
        """The robot's "urdf" or "srdf" in a `*_description` package that this one depends on."""
        folders = list(self._descriptions())
        found = (
            path
            for name in self._robot_names
            for suffix in (kind, f"{kind}.xacro")
            for folder in folders
            for path in sorted(folder.glob(f"**/{name}.{suffix}"))
        )
        return next(found, None)

    def controller_files(self) -> list[Path]:
        """The builder's choice comes first. The others may have a gripper that it lacks."""
        first = [f"{name}_controllers.yaml" for name in ("moveit", "moveit2", *self._robot_names)]
        files = [path for name in (*first, "*controllers.yaml") for path in self.find_all(name)]
        return [path for path in dict.fromkeys(files) if "fake" not in path.name]

    def _only(self, kind: str) -> Path | None:
        """The file that has the robot's name, or else the only one that is no macro."""
        named = (f"{name}.{kind}{end}" for name in self._robot_names for end in ("", ".xacro"))
        files = [*self.find_all(f"*.{kind}"), *self.find_all(f"*.{kind}.xacro")]
        files = [path for path in files if "macro" not in path.name]
        return self.find(*named) or (files[0] if len(files) == 1 else None)

    @cached_property
    def _robot_names(self) -> list[str]:
        """From `acme_r2_moveit_config`, these are `acme_r2` and `r2`."""
        words = self.folder.name.removesuffix("_moveit_config").split("_")
        srdf = Path(self._assistant("srdf", "relative_path")).name.partition(".")[0]
        names = self.robot, srdf, *("_".join(words[start:]) for start in range(len(words)))
        return [escape(name) for name in names if name]

    def _descriptions(self) -> Iterator[Path]:
        manifest = self.folder / "package.xml"
        for name in _DESCRIPTION.findall(read_text(manifest)) if manifest.is_file() else ():
            with suppress(FileError):
                yield find_package(name, self.folder)

    def _assistant(self, section: str, key: str) -> str:
        """An entry of the Setup Assistant's own file, or ""."""
        value = entries(self._assistant_sections.get(section)).get(key)
        return "" if value is None or is_empty(value) else value.text()

    @cached_property
    def _assistant_sections(self) -> dict[str, Value]:
        path = self.folder / ".setup_assistant"
        content = read_section(path, "moveit_setup_assistant_config") if path.is_file() else {}
        return {name.lower(): value for name, value in content.items()}


def _locate(source: str) -> Path:
    path = Path(source).expanduser()
    if not path.is_dir() and not path.is_absolute() and not source.startswith("."):
        package, *inside = path.parts
        path = find_package(package, Path.cwd()).joinpath(*inside)
    for folder in (path, path.parent / "config" / path.name):
        if folder.is_dir():
            folder = folder.resolve()
            return folder.parent if folder.name == "config" else folder
    raise FileError(f"moveit_config: {source} is neither a folder nor a package")
