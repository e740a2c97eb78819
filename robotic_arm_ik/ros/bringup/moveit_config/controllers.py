"""Reads which controller moves which joints, from MoveIt's file or else from ros2_control's."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from robotic_arm_ik.base.errors import unknown_name
from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.base.yaml_files import Value, read_yaml
from robotic_arm_ik.model.parsers.joint_limits import without_variables
from robotic_arm_ik.ros.bringup.moveit_config.yaml_sections import entries, read_section

MAX_CONTROLLERS = 100
TRAJECTORY_ACTION = "follow_joint_trajectory"

_TRAJECTORY = "FollowJointTrajectory"
_TYPES = (_TRAJECTORY, "GripperCommand", "ParallelGripperCommand")


@dataclass(frozen=True)
class Controller:
    """An action that moves some joints."""

    action: str
    joints: tuple[str, ...]
    is_gripper: bool  # it takes one position, and not a trajectory
    is_default: bool = False
    command_joints: tuple[str, ...] = ()  # a gripper's position is the sum of these
    max_effort: float = 0.0
    allow_failure: bool = False

    @property
    def name(self) -> str:
        """As the parameter `controller` has it."""
        return self.action.removesuffix(TRAJECTORY_ACTION).rstrip("/")


def read_controllers(paths: Sequence[FilePath]) -> list[Controller]:
    """Each file's controllers, its default ones first. A later file adds only further joints."""
    found: list[Controller] = []
    for listed in (_listed_for_moveit, _listed_for_ros2_control):
        for path in paths:
            taken = {name for each in found for name in each.joints}
            added = (each for each in listed(path) if taken.isdisjoint(each.joints))
            found += sorted(added, key=lambda each: not each.is_default)
        if found:
            break
    return found


def arm_controller(
    controllers: Sequence[Controller], chain: Collection[str] = ()
) -> Controller | None:
    """The trajectory controller with the most joints, or with the most of those in `chain`."""

    def size(controller: Controller) -> int:
        return sum(not chain or name in chain for name in controller.joints)

    return max(
        (each for each in controllers if not each.is_gripper and size(each)), key=size, default=None
    )


def _listed_for_moveit(path: FilePath) -> Iterator[Controller]:
    content = read_section(path, "moveit_simple_controller_manager")
    if (listed := content.get("controller_names")) is None:
        return
    if len(listed.items()) > MAX_CONTROLLERS:
        raise listed.error(f"has more than the limit of {MAX_CONTROLLERS} controllers")
    for item in listed.items():
        if (entry := content.get(item.text())) is None:
            raise item.error(f"{item.text()!r} is listed, but has no entry of its own")
        yield _controller(item.text(), entry)


def _controller(name: str, entry: Value) -> Controller:
    values = entry.mapping(required=("type", "joints"), notes=[])
    if (kind := values["type"].text()) not in _TYPES:
        raise values["type"].error(unknown_name("type", kind, _TYPES))
    if not (joints := _names(values["joints"])):
        raise values["joints"].error("names no joint")

    def flag(key: str) -> bool:
        return key in values and values[key].flag()

    # The Setup Assistant has often left action_ns out.
    usual = TRAJECTORY_ACTION if kind == _TRAJECTORY else "gripper_cmd"
    action = values["action_ns"].text() if "action_ns" in values else usual
    commanded = (values["command_joint"].text(),) if "command_joint" in values else joints[:1]
    return Controller(
        "/".join(filter(None, (without_variables(name), action))),
        joints,
        is_gripper=kind != _TRAJECTORY,
        is_default=flag("default"),
        command_joints=joints if flag("parallel") else commanded,
        max_effort=values["max_effort"].number() if "max_effort" in values else 0.0,
        allow_failure=flag("allow_failure"),
    )


def _listed_for_ros2_control(path: FilePath) -> Iterator[Controller]:
    """What MoveIt's Ros2ControlManager would find, once they are running."""
    content = entries(read_yaml(path))
    nodes = {
        name.rpartition("/")[2]: entries(entries(node).get("ros__parameters"))
        for name, node in {**content, **entries(content.get("/**"))}.items()
    }
    for name, entry in list(nodes.get("controller_manager", {}).items())[:MAX_CONTROLLERS]:
        kind, own = entries(entry).get("type"), nodes.get(name, {})
        if kind and kind.text().endswith("JointTrajectoryController") and "joints" in own:
            yield Controller(f"{name}/{TRAJECTORY_ACTION}", _names(own["joints"]), False)
        elif kind and kind.text().endswith("GripperActionController") and "joint" in own:
            joints = (without_variables(own["joint"].text()),)
            yield Controller(f"{name}/gripper_cmd", joints, True, command_joints=joints)


def _names(listed: Value) -> tuple[str, ...]:
    return tuple(without_variables(item.text()) for item in listed.items())
