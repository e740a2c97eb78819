"""Which processes run, with which settings. The launch file and `up` both read this."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from robotic_arm_ik.base.errors import InputError, unknown_name
from robotic_arm_ik.base.resources import DEFAULT_ARM
from robotic_arm_ik.ros.bringup.params_file import Section, read_sections, write_sections
from robotic_arm_ik.ros.runtime.parameter import Parameter
from robotic_arm_ik.ros.runtime.parameters import (
    NODES,
    SIM_CAMERA_TOPIC,
    USE_SIM_TIME,
    RobotParameters,
    WorkcellParameters,
    declared_in,
)

_PARAMETERS = {p.name: p for parameters in reversed(NODES.values()) for p in parameters}
_PARAMETERS["use_sim_time"] = USE_SIM_TIME
# Too long for a command line; give them in params_file.
del _PARAMETERS["robot_description"], _PARAMETERS["robot_description_semantic"]

# Every parameter is an argument too. An empty value leaves the default.
ARGUMENTS = {
    **{name: parameter.description for name, parameter in _PARAMETERS.items()},
    "namespace": "Put before every topic, and by default before every frame of a simulated arm",
    "simulate": "Whether to simulate the arm of `moveit_config`, and leave its controllers out",
    "params_file": "A ROS parameter file; arguments come before it",
}
SWITCHES = {name for name, parameter in _PARAMETERS.items() if parameter.is_switch} | {"simulate"}

_SIMULATE = Parameter(False, ARGUMENTS["simulate"])
_SIMULATE.name = "simulate"
_ROS_NAME = re.compile(r"/?([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", re.ASCII)
_ARM_NODES = ("trajectory_node", "ik_node", "moveit_bridge")


@dataclass(frozen=True)
class Graph:
    """The processes of one arm, and their parameters."""

    executables: tuple[str, ...]
    namespace: str  # absolute
    parameters: Mapping[str, Any]  # for every node: the arguments, and defaults that follow
    from_file: Mapping[str, Mapping[str, Any]]  # by node, without what the arguments replace
    notes: tuple[str, ...] = ()  # for the user: what was taken from a MoveIt config

    def write_parameters(self, path: Path) -> None:
        """Writes the one parameter file that every process is started with."""
        prefix = self.namespace.rstrip("/")
        by_node = {f"{prefix}/{node}": values for node, values in self.from_file.items()}
        for_all = self.parameters or {"urdf": ""}  # ROS refuses a file without any value
        write_sections(path, {"/**": for_all, **by_node})


def plan_graph(arguments: Mapping[str, str], parent_namespace: str = "") -> Graph:
    """Decides which processes run, and checks every setting before any of them starts.

    Args:
        arguments: Values as text, by their names in `ARGUMENTS`.
        parent_namespace: The namespace that an including launch file has pushed.

    Raises:
        InputError: An argument or the parameter file is bad.
    """
    for name in arguments.keys() - ARGUMENTS.keys():
        raise InputError(unknown_name("argument", name, ARGUMENTS))
    texts = {name: text for name, text in arguments.items() if text != ""}
    namespace, params_file = texts.pop("namespace", ""), texts.pop("params_file", "")
    check_name("namespace", namespace)
    simulate = _SIMULATE.parse(texts.pop("simulate", "false"))
    given = {name: _PARAMETERS[name].parse(text) for name, text in texts.items()}
    sections = read_sections(params_file) if params_file else []
    # Any section counts here: a file that names a controller must never get a simulator.
    chosen: dict[str, Any] = {}
    for section in sections:
        chosen |= {k: v for k, v in section.values.items() if v != "" or k not in chosen}
    chosen |= given
    if simulate and (chosen.get("controller") or chosen.get("output")):
        raise InputError("simulate starts a simulated arm, so it takes no controller or output")
    notes: tuple[str, ...] = ()
    has_own_description = _has_description(chosen)
    if chosen.get("moveit_config"):
        taken, notes = _from_moveit_config(chosen, simulate)
        given, chosen = given | taken, chosen | taken
    if chosen.get("rviz") == "moveit" and "moveit" not in chosen:
        given["moveit"] = chosen["moveit"] = "true"
    check_name("controller", chosen.get("controller", "").rstrip("/"))

    real = bool(chosen.get("controller") or chosen.get("output"))
    has_marker = chosen.get("rviz", "false") != "false"
    defaults: dict[str, Any] = {}
    if not _has_description(chosen):
        # A real robot's own publisher has the description and TF.
        defaults |= {"publish_tf": False} if real else {"urdf": DEFAULT_ARM}
    elif real and not has_own_description:
        defaults["publish_tf"] = False  # as move_group leaves it
    # MoveIt's clients know the links only by their names in the URDF.
    if not real and namespace.strip("/") and not chosen.get("moveit_config"):
        defaults["frame_prefix"] = f"{namespace.strip('/')}/"  # /tf is shared by all namespaces
    if not real and has_marker and "live_drag" not in chosen:
        defaults["live_drag"] = True  # decided here: that node may not be told of the controller
    if chosen.get("soft_limits", chosen.get("moveit", "false") != "false"):
        defaults["soft_limits"] = True  # for the nodes that are not told of MoveIt too
    executables = ["arm_nodes", "tf_broadcaster"]
    executables += ["sim_arm"] * (not real) + ["target_marker"] * has_marker
    if chosen.get("sim_camera"):
        executables.append("sim_camera")
        if not chosen.get("point_cloud_topics"):
            defaults["point_cloud_topics"] = [SIM_CAMERA_TOPIC]

    parent = "" if namespace.startswith("/") else parent_namespace
    full_namespace = "/" + "/".join(filter(None, f"{parent}/{namespace}".split("/")))
    from_file = {
        node: {name: value for name, value in values.items() if name not in given}
        for node, values in _by_node(sections, full_namespace).items()
    }
    if chosen.get("moveit_config") and "allow_branch_change" not in chosen:
        from_file["moveit_bridge"]["allow_branch_change"] = True  # as MoveIt's planners do
    return Graph(tuple(executables), full_namespace, defaults | given, from_file, notes)


def _from_moveit_config(
    chosen: Mapping[str, Any], simulate: bool
) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The checked values that the package adds, and the lines that tell the user of them."""
    # Imported here, because reading a robot takes a second of imports.
    from robotic_arm_ik.ros.bringup.moveit_config.defaults import ConfigDefaults

    config = ConfigDefaults(chosen, simulate)
    taken = {name: _PARAMETERS[name].checked(value) for name, value in config.values.items()}
    lines = [f"took {name}:={value}" for name, value in taken.items() if name != "moveit_config"]
    return taken, tuple(f"moveit_config: {line}" for line in (*lines, *config.notes))


def check_name(kind: str, name: str) -> None:
    """Raises `InputError` unless ROS takes `name`. `kind` says what it names, for the message."""
    if not _ROS_NAME.fullmatch(name):
        raise InputError(f"{kind} {name!r} is no ROS name: use letters, digits and _, parted by /")


def _has_description(values: Mapping[str, Any]) -> bool:
    return bool(values.get("urdf") or values.get("robot_description"))


def _by_node(sections: Sequence[Section], namespace: str) -> dict[str, dict[str, Any]]:
    """Each node's values, where a later section comes before an earlier one.

    `ros2 param dump` describes one node, so the others take from it what they must agree on.
    """
    own: dict[str, dict[str, Any]] = {node: {} for node in NODES}
    for node, values in own.items():
        for section in sections:
            if section.applies_to(f"{namespace.rstrip('/')}/{node}"):
                values |= section.values
    robot = {p.name for p in (*declared_in(RobotParameters), USE_SIM_TIME)}
    cell = robot | {p.name for p in declared_in(WorkcellParameters)}
    for source in (*_ARM_NODES, "sim_arm", "target_marker"):  # tf_broadcaster's is on the topic
        for node, values in own.items():
            shared = cell if source in _ARM_NODES and node in _ARM_NODES else set()
            if _has_description(own[source]) and not _has_description(values):
                shared = shared or robot
            values |= {k: v for k, v in own[source].items() if k in shared and k not in values}
    return own
