"""The message packages that have no wheel, as declared in layouts/."""

import importlib.util
import re
from dataclasses import dataclass
from pathlib import Path

import yaml

LAYOUTS = Path(__file__).with_name("layouts")

# The packages of one group do not depend on each other, so they are built side by side.
NODE_GROUPS = (("control_msgs", "tf2_msgs"),)
MOVEIT_GROUPS = (("object_recognition_msgs", "octomap_msgs"), ("moveit_msgs",))

_MANIFEST = """<package format="3">
  <name>{name}</name>
  <version>0.0.0</version>
  <description>The types of {name} that robotic_arm_ik uses</description>
  <maintainer email="maintainers@example.invalid">robotic_arm_ik</maintainer>
  <license>Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
  <export><build_type>ament_cmake</build_type></export>
</package>
"""


@dataclass(frozen=True)
class MessagePackage:
    """A package's name and its layout: a mapping from `msg/Name` to the fields, in YAML."""

    name: str
    layout: str

    @classmethod
    def declared(cls, name: str) -> "MessagePackage":
        return cls(name, (LAYOUTS / f"{name}.yaml").read_text())

    @property
    def interfaces(self) -> dict[str, str]:
        """Each definition by the file name that the generator expects, such as `msg/Name.msg`."""
        definitions = yaml.safe_load(self.layout)
        return {f"{key}.{key.split('/')[0]}": fields for key, fields in definitions.items()}

    @property
    def dependencies(self) -> list[str]:
        return sorted(set(re.findall(r"(\w+)/", "".join(self.interfaces.values()))))

    def write_sources(self, folder: Path) -> None:
        files = {**self.interfaces, "package.xml": _MANIFEST.format(name=self.name)}
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    def record(self, python_package: Path) -> Path:
        """Where a generated package keeps the layout that it was built from."""
        return python_package / "layout.yaml"

    def is_installed(self) -> bool:
        """Whether it can be imported, unless we built it from a layout that has since changed."""
        spec = importlib.util.find_spec(self.name)
        if spec is None or spec.origin is None:
            return False
        record = self.record(Path(spec.origin).parent)
        return not record.exists() or record.read_text() == self.layout
