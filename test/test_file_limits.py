"""Each stated limit of a file: one at the limit is read, and one past it is refused."""

from pathlib import Path

import numpy as np
import pytest
from support.urdf_text import URDF, changed

from robotic_arm_ik import Arm, InputError, Trajectory
from robotic_arm_ik.base.xml_files import parse_xml
from robotic_arm_ik.base.yaml_files import read_yaml
from robotic_arm_ik.formats.csv_format import read_joints, read_poses
from robotic_arm_ik.formats.trajectory_export import TrajectoryExport
from robotic_arm_ik.formats.units import Units
from robotic_arm_ik.model.parsers.srdf import parse_srdf
from robotic_arm_ik.model.parsers.urdf import load_robot, parse_robot

XACRO = '<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro"><link name="a"/>{}</robot>'


def saved(text):
    Path("f").write_bytes(text.encode())
    return "f"


def chain(count, inside=lambda i: ""):
    parts = (
        f'<link name="l{i + 1}"/><joint name="j{i}" type="continuous"><parent link="l{i}"/>'
        f'<child link="l{i + 1}"/>{inside(i)}</joint>'
        for i in range(count)
    )
    return parse_robot(f'<robot name="r"><link name="l0"/>{"".join(parts)}</robot>')


def expanded_size(size):
    def expand(length):
        return load_robot(saved(XACRO.format(f"""<gazebo a="${{'x' * {length}}}"/>""")))

    expand(size - len(expand(0).urdf))


def entity_size(size):
    text = f'<!DOCTYPE a [<!ENTITY x "{"x" * 1000}">]><a>{"&x;" * 7000}</a>'
    parse_xml(text.ljust(size - 7_000_000), "f")


def shape_size(size):
    link = parse_robot(changed("0.1 0.1 0.3", f"{size} 1 1")).links["upper"]
    if link.collision_fault:  # a collision check raises it
        raise InputError(link.collision_fault)


def nested_groups(count):
    inner = "".join(f'<group name="{n}"><group name="{n + 1}"/></group>' for n in range(1, count))
    last = f'<group name="{count}"><joint name="elbow"/></group>'
    srdf = parse_srdf(f"<robot>{inner}{last}</robot>", parse_robot(URDF))
    assert srdf.groups["1"].joints == ("elbow",)


def aliased_values(count):
    block, rest = divmod(count - 1, 1000)  # the outer list counts, and each inner list with its 999
    read_yaml(saved(f"[&a [{'1,' * 999}], {'*a,' * (block - 1)}{'1,' * rest}]"))


def csv_size(size):
    row = "1,2,3" + " " * 99_994 + "\n"
    read_poses(saved(("x,y,z\n" + row * (size // len(row) - 1)).ljust(size)), False)


def csv_rows(count):
    """Blank rows, comments and the row of units do not count."""
    arm = Arm(chain(1))
    text = "q1\nrad\n" + "# a comment\n\n" * 100 + "1\n" * count
    assert len(read_joints(saved(text), Units(arm, False)).values) == count


def samples(count):
    arm = Arm(chain(1))
    move = Trajectory.hold(np.zeros(1), (count - 1.5) / 100)
    export = TrajectoryExport(move, arm.limits, Units(arm, False), 100, {})
    assert len(export.samples()["times"]) == count


LIMITS = {
    "XML size": (8_000_000, lambda n: load_robot(saved(URDF.ljust(n)))),
    "XML size with entities": (8_000_000, entity_size),
    "XML size with macros": (8_000_000, expanded_size),
    "XML nesting": (100, lambda n: parse_xml("<a>" * n + "</a>" * n, "f")),
    "XML elements": (50_000, lambda n: parse_xml(f"<a>{'<b/>' * (n - 1)}</a>", "f")),
    "macro calls": (
        5000,
        lambda n: load_robot(saved(XACRO.format('<xacro:macro name="m"/>' + "<xacro:m/>" * n))),
    ),
    "joints": (2000, chain),
    "joints in the chain": (64, lambda n: Arm(chain(n))),
    "mimics": (20, lambda n: chain(n + 1, lambda i: f'<mimic joint="j{i - 1}"/>' * bool(i))),
    "offset": (10**9, lambda n: parse_robot(changed("0.1 0 0.3", f"{n} 0 0"))),
    "size of a shape": (10**9, shape_size),
    "factor": (
        10**9,
        lambda n: Arm(chain(2, lambda i: f'<mimic joint="j0" multiplier="{n}"/>' * i)),
    ),
    "SRDF groups": (500, nested_groups),
    "YAML size": (4_000_000, lambda n: read_yaml(saved("a: 1".ljust(n)))),
    "YAML nesting": (50, lambda n: read_yaml(saved("[" * n + "]" * n))),
    "YAML values": (300_000, aliased_values),
    "CSV size": (50_000_000, csv_size),
    "CSV rows": (200_000, csv_rows),
    "CSV columns": (1000, lambda n: read_poses(saved(f"x,y,z{',' * (n - 3)}\n1,2,3"), False)),
    "CSV header": (50, lambda n: read_poses(saved("title\n" * (n - 1) + "x,y,z\n1,2,3"), False)),
    "samples": (200_000, samples),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit_holds_as_stated(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    limit, read = LIMITS[name]
    read(limit)
    with pytest.raises(InputError, match="the limit"):
        read(limit + 1)
