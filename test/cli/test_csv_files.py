import csv
import io
import os
from pathlib import Path

import pytest
from support.urdf_text import changed

from robotic_arm_ik.formats.csv_format import read_poses

JOINTS = "q1,q2,q3,q4\n0,0,0,0\n"


def test_joints_may_be_called_by_numbers(run):
    urdf = changed('"shoulder"', '"1"', '"elbow"', '"2"', '"slide"', '"3"')
    rows = run("fk f.urdf --csv j.csv --json", f_urdf=urdf, j_csv="3,2,1\n3,2,1\n1,2,3").data[
        "rows"
    ]
    singles = [run(f"fk f.urdf {q} --json").data for q in ("1 2 3", "3 2 1")]
    assert [row["xyz"] for row in rows] == [single["xyz"] for single in singles]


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
