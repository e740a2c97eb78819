from concurrent.futures import ThreadPoolExecutor

import pytest
from support.urdf_text import changed

from robotic_arm_ik import Arm, InputError
from robotic_arm_ik.base.errors import FileError, RobotWarning
from robotic_arm_ik.model.parsers.packages import find_file
from robotic_arm_ik.model.parsers.urdf import parse_robot
from robotic_arm_ik.model.parsers.xacro_files import parse_arguments


def xacro(body):
    return f'<robot name="r" xmlns:xacro="http://www.ros.org/wiki/xacro">{body}</robot>'


MACRO = xacro("""
<xacro:macro name="arm" params="length">
  <xacro:property name="sizes" value="${xacro.load_yaml('$(find parts)/sizes.yaml')}"/>
  <link name="base"/>
  <link name="tip"><visual><geometry>
    <mesh filename="file://$(find absent_meshes)/tip.stl"/>
  </geometry></visual></link>
  <joint name="épaule" type="revolute"><parent link="base"/><child link="tip"/>
    <origin xyz="0 0 ${length}"/><limit lower="${-pi}" upper="${sizes.upper}"/>
  </joint>
</xacro:macro>""")
CELL = xacro("""
<xacro:arg name="length" default="0.5"/><xacro:arg name="long" default="false"/>
<xacro:include filename="$(find parts)/macro.xacro"/>
<xacro:include filename="$(find absent)/extras.xacro" optional="true"/>
<xacro:if value="$(arg long)"><xacro:arm length="2"/></xacro:if>
<xacro:unless value="$(arg long)"><xacro:arm length="$(arg length)"/></xacro:unless>""")


def write(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding)
    return path


def parts_package(folder):
    write(folder / "package.xml", "<package><name>parts</name></package>")
    write(folder / "sizes.yaml", "upper: !degrees 90")
    write(folder / "macro.xacro", f'\n<?xml version="1.0"?>{MACRO}', "utf-16")


@pytest.fixture
def cell(tmp_path):
    """In a workspace that was never built, with a folder that is not named as its package."""
    parts_package(tmp_path / "src/Maker_Robots/description")
    write(tmp_path / "src/cell/package.xml", "<package><name>cell</name></package>")
    return write(tmp_path / "src/cell/urdf/cell.txt", CELL)


def height(path, **arguments):
    return Arm.from_urdf(path, xacro_args=arguments).fk([0])[2, 3]


def test_arguments_includes_and_find_work_without_ros(cell):
    assert [height(cell), height(cell, length=0.7), height(cell, long=True)] == [0.5, 0.7, 2]
    arm = Arm.from_urdf(cell)
    assert arm.joint_names == ["épaule"] and arm.limits.upper == pytest.approx([1.5707963])
    assert arm.robot.links["tip"].visuals[0].filename == "package://absent_meshes/tip.stl"
    assert parse_robot(arm.robot.urdf).joints.keys() == arm.robot.joints.keys()


@pytest.mark.parametrize(
    ("variable", "inside"), [("AMENT_PREFIX_PATH", "share/parts"), ("ROS_PACKAGE_PATH", "a/b")]
)
def test_packages_are_found_through_the_environment(tmp_path, monkeypatch, variable, inside):
    parts_package(tmp_path / "elsewhere" / inside)
    path = write(tmp_path / "here/cell.xacro", CELL)
    with pytest.raises(FileError, match=r"package 'parts' was not found.*ROS_PACKAGE_PATH"):
        height(path)
    monkeypatch.setenv(variable, str(tmp_path / "elsewhere"))
    assert height(path) == 0.5
    assert find_file("package://parts/sizes.yaml", None).is_file()


def test_threads_do_not_see_each_others_arguments(cell):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: height(cell, length=n), range(12))) == list(range(12))


def test_a_misspelt_argument_gets_a_warning(cell):
    with pytest.warns(RobotWarning, match="argument 'lenght'.*did you mean 'length'"):
        height(cell, lenght=0.7)


def test_xacro_from_a_topic_is_not_run():
    with pytest.raises(FileError, match="runs code"):
        parse_robot(CELL)


def test_a_tag_left_over_in_plain_urdf_is_passed_over(tmp_path):
    text = changed("<robot ", '<robot xmlns:xacro="x" ', "</robot>", "<xacro:camera/></robot>")
    for robot in (Arm.from_urdf(write(tmp_path / "f.urdf", text)).robot, parse_robot(text)):
        assert len(robot.joints) == 5 and ":31: robot: <xacro:camera>" in robot.notes[-1]
    for name, content in (
        ("f.urdf.xacro", text),
        ("f.urdf", text.replace('"2.5"', '"${pi}"')),
        ("f.urdf", text.replace('<link name="finger"/>', "")),
    ):
        with pytest.raises(FileError, match=r"xacro failed.*camera"):
            Arm.from_urdf(write(tmp_path / name, content))


DOUBLING = '<xacro:macro name="m0"/>' + "".join(
    f'<xacro:macro name="m{n + 1}"><xacro:m{n}/><xacro:m{n}/></xacro:macro>' for n in range(30)
)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('<link name="$(arg side)"/>', "give side:=VALUE"),
        ('<link name="${1 / 0}"/>', "division by zero"),
        ('<xacro:include filename="absent.xacro"/>', r"cannot include .*absent\.xacro"),
        ('<xacro:include filename="f.xacro"/>', "without end"),
        ('<xacro:macro name="m"><xacro:n/></xacro:macro><xacro:m/>', "xacro:n .in macro 'm'"),
        ('<xacro:macro name="m"><link name="a"/></xacro:macro>', "only defines xacro macros"),
        (f"{DOUBLING}<xacro:m30/>", "more macro calls than the limit"),
    ],
    ids=["argument", "expression", "include", "recursion", "macro", "no call", "runaway"],
)
def test_a_failure_is_one_line_that_names_the_file(tmp_path, body, cause):
    with pytest.raises(FileError, match=rf"\A.*f\.xacro.*{cause}.*\Z"):
        Arm.from_urdf(write(tmp_path / "f.xacro", xacro(body)))


def test_arguments_are_read_from_words():
    assert parse_arguments(["a:=1", "b=x=y", "c:="]) == {"a": "1", "b": "x=y", "c": ""}
    with pytest.raises(InputError, match="name:=value"):
        parse_arguments(["a"])
