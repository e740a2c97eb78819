import re

import numpy as np
import pytest

from robotic_arm_ik import lie
from robotic_arm_ik.base.errors import FileError
from robotic_arm_ik.formats.csv_format import read_poses
from robotic_arm_ik.formats.tables.reader import MAX_ROWS

HEADER = "x,y,z,roll,pitch,yaw\n"
BODY = "0.5,-0.25,1.125,0,0,0\n2,0,0.001,0,0,0.5\n"
CLEAN = HEADER + BODY
EXPECTED = [lie.pose((0.5, -0.25, 1.125)), lie.pose((2, 0, 0.001), rpy=(0, 0, 0.5))]
MILLIMETRES = f"500,-250,1125,0,0,0\n2000,0,1,0,0,{np.degrees(0.5)}\n"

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
    "full-width brackets": f"x（mm）,y（mm）,z［mm］,roll,pitch,yaw（°）\n{MILLIMETRES}",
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


def test_a_column_that_is_not_used_gets_a_warning(poses_of):
    with pytest.warns(UserWarning, match="ignored: rol"):
        poses_of("x,y,z,rol\n1,2,3,4")
