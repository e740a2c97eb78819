import csv
import io
import os
import re
from pathlib import Path

import numpy as np
import pytest
from support.urdf_text import changed

from robotic_arm_ik import lie
from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.formats.csv_format import read_poses
from robotic_arm_ik.formats.tables.reader import MAX_ROWS

HEADER = "x,y,z,roll,pitch,yaw\n"
BODY = "0.5,-0.25,1.125,0,0,0\n2,0,0.001,0,0,0.5\n"
CLEAN = HEADER + BODY
EXPECTED = [lie.pose((0.5, -0.25, 1.125)), lie.pose((2, 0, 0.001), rpy=(0, 0, 0.5))]
MILLIMETRES = f"500,-250,1125,0,0,0\n2000,0,1,0,0,{np.degrees(0.5)}\n"
JOINTS = "q1,q2,q3,q4\n0,0,0,0\n"

SAME = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "spaces": CLEAN.replace(",", "   "),
    "quoted decimal commas": re.sub(r"[\w.-]+", r'"\g<0>"', CLEAN).replace(".", ","),
    "padding": CLEAN.replace(",", " , ").replace("\n", ",,\n"),
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,,,\n"),
    "titles": "Cell 3; poses as x, y, z, roll, pitch, yaw\n2024,1\n\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "comments": f"# {HEADER}# measured, twice\n{BODY}",
    "capitals": CLEAN.upper(),
    "other order": "\n".join(",".join(row.split(",")[::-1]) for row in CLEAN.split()),
    "units in the header": f"X (mm),y [mm],z_mm,roll °,Pitch (deg),yaw/deg\n{MILLIMETRES}",
    "units below the header": f"{HEADER}mm,mm,mm,deg,deg,deg\n{MILLIMETRES}",
    "header repeated": CLEAN.replace("0,0,0\n", f"0,0,0\n{HEADER}"),
    "typeset numbers": CLEAN.replace("-", "−").replace("0.001", "1E-03"),
    "no header": BODY,
}


@pytest.fixture
def poses_of(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "f.csv").write_bytes(text.encode(encoding))
        return read_poses(str(tmp_path / "f.csv"), degrees=False).values

    return read


@pytest.mark.filterwarnings("ignore:.*has no header")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("variant", SAME)
def test_csv_as_people_save_it_gives_the_same_poses(poses_of, variant, encoding):
    assert poses_of(SAME[variant], encoding) == pytest.approx(np.array(EXPECTED), abs=1e-12)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x,y,z\n0,5,0,1,0,3", "row 2: has 6 cells for 3 columns.*semicolons"),
        ("x;y;z\n0,5;0;0\n\n1.250;0;0", "row 4: x is 1.250, .*decimals or thousands"),
        ('x,y,z\n"1,250",0.5,0', "row 2: x is 1,250, .*decimals or thousands"),
        ("x,y,z\n1,,3", "row 2: y is empty"),
        ("x,y,z\n1,2", "row 2: z is empty"),
        ("x,y,z\n1,2,nan", "row 2: z is 'nan'"),
        ("x,y,z\n1,2,1e999", "row 2: z is '1e999'"),
        ("x,y,z\n1,2,3\n#REF!,2,3", "row 3: x is '#REF!'"),
        ("name,x,y,z\na,1,2,3\nTotal,1,2,3", "row 3: 'Total' looks like a summary"),
        ("name,x,y,z\na,1,2,3\n#via,1,2,3", "row 3: '#via' could be a name or start a comment"),
        ("point,x,y,z\n#via,1,2,3", "row 2: '#via' could be a name"),
        ("name,x,y,z\n#1 via,1,,3", "row 2: y is empty"),
        ("x,y,z\n1,2,3\nz,y,x\n1,2,3", "row 3: x is 'z'"),
        ("1,2,3\nx,y,z\n1,2,3", "row 1: holds values above the header"),
        ('x,y,z,name\n1,2,3,"a\n4,5,6,b', "row 2: .*never closed"),
        ("x,y,z,X\n1,2,3,4", "row 1: two columns are x"),
        ("x,y,z,roll,pitch\n1,2,3,4,5", "row 1: .*no column yaw"),
        ("x,y,z,rx,ry,rz\n1,2,3,4,5,6", "row 1: .*rotation vector"),
        ("x (furlong),y,z\n1,2,3", "row 1: x cannot be in 'furlong'"),
        ("x,y,z,qx,qy,qz,qw\n1,2,3,0,0,0,0", "row 2: .*length zero"),
        (f"qx,qy,qz,qw,{HEADER}0,0,0,1,1,2,3,1,0,0", "row 2: .*disagree"),
        ("1,2,3,0,0,0,1", "row 1: .*7 numbers and no header"),
        ("a,b,c\n1,2,3", "row 1: no header was found"),
        (HEADER, "has no rows"),
        ("\n", "is empty"),
        pytest.param("x,y,z\n" + "1,2,3\n" * (2 * MAX_ROWS), "has more rows", id="long"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*are ignored")
def test_an_ambiguous_file_is_refused_with_the_row_and_the_cause(poses_of, text, words):
    with pytest.raises(FileError, match=rf"f\.csv: {words}"):
        poses_of(text)


def test_joints_may_be_called_by_numbers(run):
    urdf = changed('"shoulder"', '"1"', '"elbow"', '"2"', '"slide"', '"3"')
    rows = run("fk f.urdf --csv j.csv --json", f_urdf=urdf, j_csv="3,2,1\n3,2,1\n1,2,3").data[
        "rows"
    ]
    singles = [run(f"fk f.urdf {q} --json").data for q in ("1 2 3", "3 2 1")]
    assert [row["xyz"] for row in rows] == [single["xyz"] for single in singles]


def test_a_column_that_is_not_used_gets_a_warning(poses_of):
    with pytest.warns(UserWarning, match="ignored: rol"):
        poses_of("x,y,z,rol\n1,2,3,4")


def test_a_hash_starts_a_name_or_a_comment_by_what_follows_it(run):
    rows = "".join(f"{name},0,0,0,0\n" for name in ("#1 via", "# old", "'#via", "end"))
    done = run("fk desk_arm --csv j.csv -o p.csv", j_csv=f"name,q1,q2,q3,q4\n#note, twice\n{rows}")
    assert done.err == "warning: j.csv: row 4: starts with #, so it is left out\n"
    assert read_poses("p.csv", degrees=False).names == ["#1 via", "#via", "end"]


def test_names_stay_text_in_a_spreadsheet(run):
    names = ["=1+1", "+a", "-b", "@c", "007", "3-4", "#1", "7", 'größe, "big"']
    text = io.StringIO()
    csv.writer(text).writerows(
        [["Name", "q1", "q2", "q3", "q4"], *([n, 0, 0, 0, 0] for n in names)]
    )
    run("fk desk_arm --csv j.csv -o p.csv", j_csv=text.getvalue())
    written = [row[0] for row in csv.reader(Path("p.csv").read_text("utf-8").splitlines()[1:])]
    assert written == [f"'{name}" for name in names[:6]] + names[6:]
    assert read_poses("p.csv", degrees=False).names == names


def test_a_failed_write_leaves_the_old_file_and_nothing_else(refusal, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    line = refusal("fk desk_arm --csv j.csv -o p.csv", j_csv=JOINTS, p_csv="old")
    assert "p.csv: cannot be written: No space" in line
    assert Path("p.csv").read_text() == "old" and sorted(os.listdir()) == ["j.csv", "p.csv"]


@pytest.mark.parametrize(
    ("target", "words"), [("./j.csv", "already used"), ("a/p.csv", "no folder"), (".", "a folder")]
)
def test_an_output_that_would_fail_or_destroy_is_refused(refusal, target, words):
    assert words in refusal(f"fk desk_arm --csv j.csv -o {target}", j_csv=JOINTS)
    assert Path("j.csv").read_text() == JOINTS


def test_a_replaced_file_keeps_its_link_and_its_mode(run):
    Path("real.csv").touch(0o600)
    Path("link.csv").symlink_to("real.csv")
    assert run("fk desk_arm --csv j.csv -o link.csv", j_csv=JOINTS).code == 0
    assert Path("real.csv").read_text().startswith("x,y,z")
    assert Path("real.csv").stat().st_mode & 0o777 == 0o600
