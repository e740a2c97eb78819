"""Writes parameters.md from the declarations: `python -m docs.make_parameters`."""

from pathlib import Path

from robotic_arm_ik.ros.runtime.parameters import NODES, Settings, declared_in

PAGE = Path(__file__).with_name("parameters.md")

INTRODUCTION = """# Parameters

<!-- Written by `python -m docs.make_parameters`; edit robotic_arm_ik/ros/runtime/parameters.py. -->

Each is also a launch argument (`speed_scale:=0.5`) and an option of `up` (`--speed-scale 0.5`),
except the two `robot_description` texts. A live parameter can be set while the node runs, and
counts from the next move. A bad value is refused with the reason. The joint tolerances are in
radians; for a sliding joint, one radian counts as 0.2 m.

An argument comes before every section of a `params_file`, and there a later section comes before an
earlier one. The output of `ros2 param dump` loads as it is, for one node or several. The nodes of
`arm_nodes` must agree on the robot and the cell, so launch and `up` give all three what the file
sets for one; any other node without a description takes the robot too. With `ros2 run`, set these
under `/**`.
"""


def shown(value):
    if isinstance(value, bool):
        return f"`{str(value).lower()}`"
    return f"`{value:.4g}`" if isinstance(value, float) else f"`{value}`" if value else ""


def row(parameter):
    default = shown(parameter.default)
    cases = {
        "on a real arm": parameter.real,
        "streamed": parameter.streamed,
        "with `moveit`": parameter.with_moveit,
    }
    for case, value in cases.items():
        if value is not None:
            default += f"; {shown(value)} {case}"
    live = "yes" if parameter.live else ""
    cells = (f"`{parameter.name}`", default, parameter.constraint, live, parameter.description)
    return f"| {' | '.join(cells)} |"


def page():
    lines = [INTRODUCTION]
    for group in Settings.__bases__:
        declared = declared_in(group)
        nodes = [f"`{node}`" for node, own in NODES.items() if declared[0] in own]
        lines += [f"## {group.__doc__}\n", f"Of {', '.join(nodes)}.\n"]
        lines += ["| name | default | values | live | meaning |", "| --- " * 5 + "|"]
        lines += [*map(row, declared), ""]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
