"""Which processes run, with which settings. The launch file and `up` both read this."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from robotic_arm_ik.base.errors import InputError, unknown_name
from robotic_arm_ik.base.resources import DEFAULT_ARM
from robotic_arm_ik.base.yaml_files import Value, read_yaml
from robotic_arm_ik.ros.runtime.parameter import Parameter
from robotic_arm_ik.ros.runtime.parameters import NODES

_PARAMETERS = {p.name: p for parameters in reversed(NODES.values()) for p in parameters}
_PARAMETERS["use_sim_time"] = Parameter("use_sim_time", False, "Take the time from /clock")
# Too long for a command line; give them in params_file.
del _PARAMETERS["robot_description"], _PARAMETERS["robot_description_semantic"]

# Every parameter is an argument too. An empty value leaves the default.
ARGUMENTS = {
    **{name: parameter.description for name, parameter in _PARAMETERS.items()},
    "namespace": "Put before every topic, and by default before every frame of a simulated arm",
    "params_file": "A ROS parameter file; arguments come before it",
}
SWITCHES = {name for name, p in _PARAMETERS.items() if str(p.default).lower() in ("true", "false")}

_ROS_NAME = re.compile(r"/?([A-Za-z_]\w*(/[A-Za-z_]\w*)*)?", re.ASCII)
_DECIDING = (
    "controller",
    "output",
    "urdf",
    "robot_description",
    "publish_tf",
    "frame_prefix",
    "rviz",
    "live_drag",
)


@dataclass(frozen=True)
class Graph:
    executables: tuple[str, ...]
    namespace: str
    params_file: str
    parameters: Mapping[str, Any] = field(default_factory=dict)  # for every node


def plan_graph(arguments: Mapping[str, str]) -> Graph:
    """From arguments as text."""
    for name in arguments.keys() - ARGUMENTS.keys():
        raise InputError(unknown_name("argument", name, ARGUMENTS))
    given = {name: text for name, text in arguments.items() if text != ""}
    namespace, params_file = given.pop("namespace", ""), given.pop("params_file", "")
    check_name("namespace", namespace)
    params_file = params_file and os.path.abspath(os.path.expanduser(params_file))
    parameters = {name: _parse(_PARAMETERS[name], text) for name, text in given.items()}
    chosen = {**_deciding_values(params_file), **parameters}
    real = bool(chosen.get("controller") or chosen.get("output"))
    described = bool(chosen.get("urdf") or chosen.get("robot_description"))
    defaults: dict[str, Any] = {}
    if real and not described:
        defaults["publish_tf"] = False  # the robot's own publisher has the description and TF
    elif not described:
        defaults["urdf"] = DEFAULT_ARM
    if not real and namespace.strip("/"):
        defaults["frame_prefix"] = f"{namespace.strip('/')}/"  # /tf is shared by all namespaces
    has_marker = chosen.get("rviz", "false").lower() != "false"
    if has_marker and not real:
        defaults["live_drag"] = True  # decided here: that node may not be told of the controller
    parameters.update({name: value for name, value in defaults.items() if name not in chosen})
    executables: tuple[str, ...] = ("arm_nodes", "tf_broadcaster", *(() if real else ("sim_arm",)))
    if has_marker:
        executables += ("target_marker",)
    return Graph(executables, namespace, params_file, parameters)


def check_name(kind: str, name: str) -> None:
    if not _ROS_NAME.fullmatch(name):
        raise InputError(f"{kind} {name!r} is no ROS name: use letters, digits and _, parted by /")


def _parse(parameter: Parameter, text: str) -> Any:
    if parameter.items is None:
        return parameter.checked(_typed(type(parameter.default), text))
    words = text.strip("[] ").replace(",", " ").split()
    return parameter.checked([_typed(parameter.items, word.strip("'\"")) for word in words])


def _typed(kind: type, text: str) -> Any:
    """Text that does not convert stays text, which the parameter then refuses."""
    if kind is bool:
        return {"true": True, "false": False}.get(text.lower(), text)
    try:
        return kind(text)
    except ValueError:
        return text


def _deciding_values(params_file: str) -> dict[str, str]:
    """What the file says of the choices made here: it must not get a simulator by surprise."""
    values: dict[str, str] = {}

    def visit(name: str, section: Value) -> None:
        node = name.rpartition("/")[2]
        for key, value in section.mapping().items():
            if key != "ros__parameters":
                visit(key, value)
            elif node in NODES or node in ("*", "**"):
                keys = [*(p.name for p in NODES[node]), "use_sim_time"] if node in NODES else None
                entries = value.mapping(keys)
                values.update({key: entries[key].text() for key in _DECIDING if key in entries})

    if params_file:
        visit("", read_yaml(params_file))
    return values
