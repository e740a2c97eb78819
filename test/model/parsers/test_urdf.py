import pickle
import re
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from support.arms import REAL_NAMES, PinocchioArm, load
from support.urdf_text import URDF, changed, fingerprint

from robotic_arm_ik import Arm, InputError
from robotic_arm_ik.base.errors import FileError, RobotWarning
from robotic_arm_ik.model.arm import MAX_CHAIN_JOINTS
from robotic_arm_ik.model.parsers.urdf import MAX_JOINTS, parse_robot

ELBOW_AXIS = '<axis xyz="1 0 0"/>'
GRIP_AXIS = '<axis xyz="0 1 0"/>'
SLIDE_AXIS = '<axis xyz="0 0.6 0.8"/>'
JOINTS = re.findall(r"<joint .*?</joint>\n", URDF, re.DOTALL)
EXTRAS = """<gazebo reference="upper"><joint name="elbow"/><material>Red</material></gazebo>
<transmission name="t"><joint name="elbow"/></transmission>
<ros2_control name="c"><joint name="slide"><param name="min">-1</param></joint></ros2_control>
</robot>"""
ACCENTED = changed("elbow", "coude_é", '"upper"', '"größe"')


def arm_of(text, **chain):
    return Arm(parse_robot(text, "f.urdf"), **chain)


def with_joint(name, parent, child, kind="fixed"):
    joint = f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
    return changed("</robot>", f"{joint}</joint></robot>")


def snake(count, inside=lambda i: ""):
    parts = (
        f'<link name="l{i + 1}"/><joint name="j{i}" type="continuous"><parent link="l{i}"/>'
        f'<child link="l{i + 1}"/><origin xyz="0 0.1 0"/>{inside(i)}</joint>'
        for i in range(count)
    )
    return f'<robot name="snake"><link name="l0"/>{"".join(parts)}</robot>'


SAME_ARM = {
    "bom": URDF.encode("utf-8-sig"),
    "crlf": URDF.replace("\n", "\r\n").encode(),
    "utf-16": ACCENTED.encode("utf-16"),
    "utf-16, declared as utf-8": changed('"1.0"', '"1.0" encoding="UTF-8"').encode("utf-16"),
    "latin-1": ACCENTED.encode("latin-1"),
    "latin-1, declared": ACCENTED.replace('"1.0"', '"1.0" encoding="ISO-8859-1"').encode("latin-1"),
    "shift-jis": changed("elbow", "肘", '"1.0"', '"1.0" encoding="Shift_JIS"').encode("shift-jis"),
    "blank line first": f"\n  {URDF}".encode(),
    "dashes in a comment": changed("</robot>", "<!-- ---- end ---></robot>").encode(),
    "simulator blocks": changed("</robot>", EXTRAS).encode(),
    "joints reversed": changed("".join(JOINTS), "".join(JOINTS[::-1])).encode(),
    "no origin": changed('<origin xyz="0 0 0" rpy="0 0 0"/>', "").encode(),
    "no axis": changed(ELBOW_AXIS, "").encode(),
    "axis not unit": changed("0 0.6 0.8", "0 3 4").encode(),
    "spaces and exponents": changed("0.1 0 0.3", "  1e-1\t+0.\n 3.0E-01 ").encode(),
    "a bare ampersand": changed('"little"', '"R&D"').encode(),
    "an entity of HTML": changed("</robot>", "&nbsp;</robot>").encode(),
    "a form feed": changed("</robot>", "\f</robot>").encode(),
    "no space between attributes": changed('" rpy=', '"rpy=').encode(),
    "left-over xacro namespace": changed("<robot ", '<robot xmlns:xacro="x" ').encode(),
}


@pytest.mark.parametrize("variant", SAME_ARM)
def test_a_file_as_people_have_it_gives_the_same_arm(tmp_path, variant):
    path = tmp_path / "mön arm (2).txt"
    path.write_bytes(SAME_ARM[variant])
    arm = Arm.from_urdf(path)
    assert fingerprint(arm) == pytest.approx(fingerprint(arm_of(URDF)), abs=1e-15)
    assert arm.joint_names[1] in ("elbow", "coude_é", "肘") and not arm.notes


ERRORS = {
    "loop": (with_joint("extra", "finger", "upper"), "31: joint 'extra'.*loop"),
    "loop through the root": (with_joint("extra", "finger", "base"), r"\d+: joint '\w+'.*loop"),
    "two roots": (changed("</robot>", '<link name="lost"/></robot>'), "31: link 'lost'.*root"),
    "duplicate joint": (changed('"grip"', '"elbow"'), r"27: joint 'elbow'.*duplicate.*urdf:14"),
    "duplicate link": (changed('name="finger"', 'name="base"'), "8: link 'base'.*duplicate"),
    "missing link": (changed('child link="lower"', 'child link="lowr"'), "14: joint 'elbow'.*lowr"),
    "mimic cycle": (
        changed(ELBOW_AXIS, '<mimic joint="slide"/>', SLIDE_AXIS, '<mimic joint="elbow"/>'),
        "14: joint 'elbow'.*cycle",
    ),
    "mimic of nothing": (changed(ELBOW_AXIS, '<mimic joint="x"/>'), "14: joint 'elbow'.*'x'"),
    "zero axis": (changed('"1 0 0"', '"0 0 0"'), "16: joint 'elbow'.*axis is zero"),
    "limits crossed": (changed('"-1.5"', '"3"'), "17: joint 'elbow'.*lower limit 3"),
    "floating": (changed('"continuous"', '"floating"'), "9: joint 'shoulder'.*floating"),
    "unknown type": (changed('"prismatic"', '"prismatik"'), "19: joint 'slide'.*'prismatic'"),
    "decimal comma": (changed("0.1 0 0.3", "0,1 0 0,3"), "15: joint 'elbow'.*decimal point"),
    "comma in a limit": (changed('"2.5"', '"2,5"'), "17: joint 'elbow'.*decimal point"),
    "nan": (changed('"0 0.5 0"', '"0 nan 0"'), "15: joint 'elbow'.*finite"),
    "huge": (changed("0.1 0 0.3", "1e300 0 0"), "15: joint 'elbow'.*limit"),
    "endless slide": (changed('lower="0" upper="0.4"', ""), "22: joint 'slide'.*<limit"),
    "cut short": (URDF[:700], r"\d+: is not well-formed"),
    "another format": ("<sdf/>", "1: not a URDF.*<sdf>"),
}


@pytest.mark.parametrize("fault", ERRORS)
def test_an_error_names_the_file_the_line_and_the_joint(tmp_path, fault):
    text, words = ERRORS[fault]
    (tmp_path / "f.urdf").write_text(text)
    with pytest.raises(FileError, match=rf"f\.urdf:{words}"):
        Arm.from_urdf(tmp_path / "f.urdf")


WARNINGS = {
    "zero axis off the chain": (changed('"0 1 0"', '"0 0 0"'), "'grip'.*off the chain"),
    "limits crossed off the chain": (changed('"0.8"', '"-1"'), "'grip'.*off the chain"),
    "odd type off the chain": (changed('"grip" type="revolute"', '"grip" type="ball"'), "'ball'"),
    "lost mimic off the chain": (changed(GRIP_AXIS, '<mimic joint="x"/>'), "off the chain"),
    "bad shape": (changed("0.1 0.1 0.3", "0.1"), "4: link 'upper'"),
    "bad mass": (changed('value="1.5"', 'value="1,5"'), "5: link 'lower'"),
    "millimetres": (changed("0.1 0 0.3", "100 0 300"), "'elbow'.*millimetres"),
    "travel in millimetres": (changed('"0.4"', '"400"'), "'slide'.*millimetres"),
    "limits in degrees": (changed('"2.5"', '"170"'), "'elbow'.*degrees"),
    "speed in degrees": (changed('velocity="3"', 'velocity="180"'), "'elbow'.*degrees"),
    "origin in degrees": (changed("0 0.5 0", "0 90 0"), "15: joint 'elbow'.*degrees"),
    "misspelt tag": (changed('<origin xyz="0 0.2', '<orgin xyz="0 0.2'), "20: .*<origin>"),
    "misspelt attribute": (changed('rpy="0 0.5', 'ryp="0 0.5'), "15: .*did you mean rpy="),
    "misspelt collision": (changed("collision>", "colision>"), "4: .*did you mean <collision>"),
    "misspelt origin of a shape": (changed("<geometry>", "<orign/><geometry>"), "4: .*<origin>"),
    "misspelt size": (changed("<box ", '<box scale="2" '), "4: .*scale= in <box> is ignored"),
    "misplaced origin": (changed("<collision>", "<origin/><collision>"), "4: .*it belongs in"),
    "shape in degrees": (changed("<geometry>", '<origin rpy="90 0 0"/><geometry>'), "4: .*degrees"),
    "second shape": (
        changed("</geometry>", '<sphere radius="1"/></geometry>'),
        "4: .*second shape",
    ),
    "second origin": (changed(ELBOW_AXIS, "<origin/>"), "16: .*a second <origin>"),
    "empty axis": (changed(ELBOW_AXIS, "<axis/>"), "16: joint 'elbow'.*no xyz"),
    "a maker's element": (changed("<axis", "<motor/><axis"), r"11: .*<motor>.*\(and 3 more\)"),
    "after the end": (URDF + "</robot>", "32: the rest of the file"),
    "newer version": (changed("<robot ", '<robot version="1.3" '), "2: .*newer version"),
    "quaternion in 1.0": (changed('rpy="0 0 0"', 'quat_xyzw="1 0 0 0"'), '10: .*version="1.1"'),
    "small limits in degrees": (changed('"-1.5"', '"-15"', '"2.5"', '"20"'), "17: .*degrees"),
    "turns in degrees": (changed('"-1.5"', '"-3600"', '"2.5"', '"3600"'), "17: .*degrees"),
    "degrees off the chain": (changed('upper="0.8"', 'upper="45"'), "29: joint 'grip'.*degrees"),
    "limits of no use": (changed('velocity="2"', 'velocity="2" upper="1"'), "12: .*continuous"),
    "negative velocity": (changed('velocity="3"', 'velocity="-3"'), "17: .*negative"),
    "mimic cycle off the chain": (changed(GRIP_AXIS, '<mimic joint="grip"/>'), "cycle"),
    "zero velocity": (changed('velocity="3"', 'velocity="0"'), "no velocity limit for elbow"),
    "no position limits": (changed('lower="-1.5" upper="2.5"', ""), "'elbow'.*±π"),
}


@pytest.mark.parametrize("case", WARNINGS)
def test_a_doubtful_value_gets_one_warning(tmp_path, case):
    text, words = WARNINGS[case]
    (tmp_path / "f.urdf").write_text(text)
    with pytest.warns(RobotWarning, match=words) as heard:
        assert Arm.from_urdf(tmp_path / "f.urdf").dof == 3
    assert len(heard) == 1


@pytest.mark.parametrize("name", REAL_NAMES)
def test_makers_arms_raise_no_false_alarm(name):
    assert not [note for note in load(name).notes if re.search("looks like|did you mean", note)]


def newer(*old_and_new):
    return changed("<robot ", '<robot version="1.2" ', *old_and_new)


@pytest.mark.parametrize("scale", [1, -1, 3])
def test_a_quaternion_origin_is_the_same_turn_as_its_angles(scale):
    x, y, z, w = scale * Rotation.from_euler("xyz", (0.3, 0.5, -1)).as_quat()
    arm = arm_of(newer('rpy="0 0.5 0"', f'quat_xyzw="{x} {y} {z} {w}"'))
    assert fingerprint(arm) == pytest.approx(fingerprint(arm_of(changed("0 0.5 0", "0.3 0.5 -1"))))
    assert len(arm.notes) == (scale == 3)


def test_a_quaternion_places_a_shape_too_and_never_beside_angles():
    robot = parse_robot(newer("<geometry>", '<origin quat_xyzw="1 0 0 0"/><geometry>'))
    assert robot.links["upper"].collisions[0].origin == pytest.approx(np.diag([1, -1, -1, 1]))
    with pytest.raises(FileError, match=r"f\.urdf:15: .*both rpy and quat_xyzw"):
        arm_of(newer('rpy="0 0.5 0"', 'rpy="0 0.5 0" quat_xyzw="0 0 0 1"'))


@pytest.mark.parametrize(("deceleration", "bound"), [(2, 2), (9, 5)])
def test_the_lower_of_acceleration_and_deceleration_counts(deceleration, bound):
    arm = arm_of(newer('acceleration="5"', f'acceleration="5" deceleration="{deceleration}"'))
    assert (arm.limits.acceleration[1], arm.notes) == (bound, ())


def test_a_mimic_that_would_pass_its_own_velocity_limit_is_noted():
    arm = arm_of(changed(SLIDE_AXIS, '<mimic joint="elbow" multiplier="0.2"/>'))
    assert any("beyond its own velocity limit" in note for note in arm.notes)


@pytest.mark.parametrize(
    ("joint", "link", "is_jaw"),
    [
        ("gripper", "part", True),
        ("6", "moving_jaw", True),
        ("wrist_roll", "Fixed_Jaw", False),
        ("gripper_rotate", "hand", False),
        ("j3", "gripper_link", False),
    ],
)
def test_a_jaw_at_the_end_of_the_default_chain_is_pointed_out(joint, link, is_jaw):
    text = snake(3).replace('"j2"', f'"{joint}"').replace('"l3"', f'"{link}"')
    assert any(re.search("jaw.*--tip l2", note) for note in arm_of(text).notes) == is_jaw
    assert not any("--tip" in note for note in arm_of(text, tip=link).notes)


def test_missing_rates_get_the_cautious_defaults():
    limits = arm_of(re.sub(r' (velocity|acceleration)="[^"]*"', "", URDF)).limits
    assert limits.velocity.tolist() == [1, 1, 0.25] and limits.acceleration.tolist() == [2, 2, 1]


def test_an_exporters_stand_in_for_no_limit_is_no_limit():
    limits = arm_of(changed('"-1.5"', '"-1.79769e+308"', '"2.5"', '"1e16"')).limits
    assert (limits.lower[1], limits.upper[1]) == (-np.inf, np.inf)


def test_a_mimic_of_a_mimic_is_folded_as_pinocchio_has_it():
    arm = arm_of(
        changed(
            SLIDE_AXIS,
            f'{SLIDE_AXIS}<mimic joint="grip" multiplier="0.1" offset="0.2"/>',
            GRIP_AXIS,
            '<mimic joint="elbow" multiplier="-0.5" offset="0.3"/>',
        )
    )
    reference, q = PinocchioArm(arm), np.array([0.4, -0.7])
    assert arm.joint_names == ["shoulder", "elbow"]
    assert arm.fk(q) == pytest.approx(reference.fk(q), abs=1e-12)
    assert arm.jacobian(q, "body") == pytest.approx(reference.body_jacobian(q), abs=1e-12)


def test_the_tip_defaults_to_the_only_leaf_below_the_base():
    text = with_joint("mount", "base", "camera").replace("tool0", "hand")
    text = text.replace("</robot>", '<link name="camera"/></robot>')
    with pytest.raises(InputError, match=r"from base it ends in camera, finger, hand$"):
        arm_of(text)
    text = changed('<parent link="slider"/><child link="finger"/>', "", text=text).replace(
        GRIP_AXIS, '<parent link="base"/><child link="finger"/>'
    )
    assert arm_of(text, base="upper").tip == "hand"


def test_the_base_may_be_on_a_fixed_side_branch_or_below_a_floating_joint():
    arm = arm_of(URDF, base="tool0", tip="finger")
    assert arm.joint_names == ["grip"] and arm.fk([0])[:3, 3] == pytest.approx([0, 0, -0.05])
    assert arm_of(changed('"continuous"', '"floating"'), base="upper").dof == 2


@pytest.mark.parametrize(
    ("chain", "cause"),
    [
        ({"tip": "tool"}, "did you mean 'tool0'"),
        ({"base": "tool0", "tip": "base"}, "not below the base"),
        ({"base": "slider"}, "0 moving joints"),
        ({"tool": np.zeros((4, 4))}, "tool is not a rigid"),
    ],
)
def test_a_bad_chain_is_refused(chain, cause):
    with pytest.raises(InputError, match=cause):
        arm_of(URDF, **chain)


@pytest.mark.parametrize(
    ("source", "cause"),
    [("cobot.urdf", "no such file.*did you mean 'cobot'"), (URDF, "not the XML"), (None, "path")],
    ids=["absent file", "text", "none"],
)
def test_a_bundled_arm_never_stands_in_for_a_bad_source(source, cause):
    with pytest.raises(InputError, match=cause):
        Arm.from_urdf(source)


def test_the_stated_limits_on_joints():
    assert arm_of(snake(MAX_JOINTS), tip=f"l{MAX_CHAIN_JOINTS}").dof == MAX_CHAIN_JOINTS
    mimics = snake(100, lambda i: f'<mimic joint="j{i - 1}"/>' if i else "")
    for text in (snake(MAX_JOINTS + 1), snake(MAX_CHAIN_JOINTS + 1), mimics):
        with pytest.raises(InputError, match="limit"):
            arm_of(text)


def test_an_arm_survives_pickling():
    arm = load("desk_arm")
    assert np.array_equal(fingerprint(pickle.loads(pickle.dumps(arm))), fingerprint(arm))


PIECES = re.split(r'(?<=")([^"<>=]*)(?=")|(<\w+ [^>]*/>)', URDF)
PIECES = [piece for piece in PIECES if piece]
ODD = [
    "",
    "0",
    "-1",
    "nan",
    "inf",
    "1e308",
    "-1e308",
    "1e-320",
    "1,5",
    "0 0 0",
    "1e308 1e308 1e308",
]
ODD += ["fixed", "planar", '<mimic joint="grip" multiplier="1e9"/>', '<mimic joint="elbow"/>', "&"]
edits = st.tuples(st.integers(0, len(PIECES) - 1), st.sampled_from(ODD) | st.sampled_from(PIECES))


@settings(max_examples=600, derandomize=True, deadline=None, database=None)
@given(st.lists(edits, min_size=1, max_size=3))
def test_a_mutated_urdf_gives_a_sound_arm_or_a_clear_error(edits):
    text = "".join(dict(edits).get(index, piece) for index, piece in enumerate(PIECES))
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        try:
            arm = arm_of(text)
        except InputError as error:
            assert re.search(r"f\.urdf:\d+|tip|moving joints", str(error))
            return
        assert np.isfinite(arm.fk(arm.home)).all() and np.isfinite(arm.jacobian(arm.home)).all()
        assert (arm.limits.lower <= arm.home).all() and (arm.home <= arm.limits.upper).all()
