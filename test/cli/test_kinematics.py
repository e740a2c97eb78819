import csv
import io
import itertools

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.arms import BUNDLED, load
from support.urdf_text import URDF, changed

from robotic_arm_ik.cli.helpers import progress

DOWN = "--xyz 0.5 0.1 0.3 --rpy 180 0 0 --degrees"
DOWN_POSE = np.array([[1, 0, 0, 0.5], [0, -1, 0, 0.1], [0, 0, -1, 0.3], [0, 0, 0, 1]])


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_fk_takes_negative_numbers_in_any_form(run):
    answer = run("fk desk_arm -1e-1 -.5 --json -1. 0.2,").data
    pose = load("desk_arm").fk([-0.1, -0.5, -1, 0.2])
    assert answer["matrix"] == pytest.approx(pose) and answer["xyz"] == pytest.approx(pose[:3, 3])
    assert Rotation.from_euler("xyz", answer["rpy"]).as_matrix() == pytest.approx(pose[:3, :3])
    assert Rotation.from_quat(answer["quaternion"]).as_matrix() == pytest.approx(pose[:3, :3])


def test_degrees_leave_a_sliding_joint_in_metres(run):
    radians = run(
        f"fk f.urdf {np.pi / 2} 0 0.3 --json --tool 0 0 0.1 0 0 {np.pi}", f_urdf=URDF
    ).data
    degrees = run("fk f.urdf 90 0 0.3 --json --tool 0 0 0.1 0 0 180 --degrees").data
    assert degrees["matrix"] == pytest.approx(np.array(radians["matrix"]))
    assert degrees["rpy"] == pytest.approx(np.degrees(radians["rpy"]))


@pytest.mark.filterwarnings("default")
def test_fk_warns_of_what_matters_to_it(run):
    code, _, err = run("fk f.urdf 0 90 0", f_urdf=changed(' acceleration="5"', "", "0.2", "200"))
    millimetres, outside = err.splitlines()
    assert code == 0 and "millimetres" in millimetres
    assert outside == "warning: elbow is outside its limits; for degrees, add --degrees"


@pytest.mark.parametrize("name", BUNDLED)
def test_what_fk_prints_ik_solves(run, name):
    q = load(name).home + 0.123456
    xyz, rpy, _ = (line.split("(")[0] for line in run(f"fk {name}", *q).out.splitlines())
    code, out, _ = run(f"ik {name} --{xyz} --{rpy} --seed", *q)
    assert code == 0
    assert np.array(out.splitlines()[1].split()[: len(q)], float) == pytest.approx(q, abs=1e-5)


def test_ik_gives_every_branch_or_the_one_asked_for(run):
    answer = run(f"ik industrial_arm {DOWN} --all --json").data
    solutions = answer["solutions"]
    assert (
        answer["exhaustive"] and len({tuple(s["branch"]) for s in solutions}) == len(solutions) > 1
    )
    for solution in solutions:
        reached = load("industrial_arm").fk(np.radians(solution["q"]))
        assert reached == pytest.approx(DOWN_POSE, abs=1e-6)
    chosen = run(f"ik industrial_arm {DOWN} --json --branch", *solutions[-1]["branch"]).data
    assert chosen["q"] == pytest.approx(solutions[-1]["q"])
    assert len(run(f"ik industrial_arm {DOWN} --all").out.splitlines()) == len(solutions) + 1


def test_without_an_orientation_only_the_position_is_met(run):
    answer = run("ik desk_arm --xyz 0.2 -0.05 0.1 --json").data
    assert load("desk_arm").fk(answer["q"])[:3, 3] == pytest.approx([0.2, -0.05, 0.1], abs=1e-6)


def test_no_solution_is_exit_code_1_and_no_joint_values(run):
    code, out, err = run("ik industrial_arm --xyz 5 0 0 --quat 0 0 0 1")
    assert (code, out) == (1, "") and "out of reach" in err
    answer = run("ik industrial_arm --xyz 5 0 0 --quat 0 0 0 1 --all --json")
    assert (answer.code, answer.data["q"], answer.data["solutions"]) == (1, None, [])


@pytest.mark.parametrize("degrees", ["", "--degrees"])
def test_files_go_from_fk_through_ik_and_back(run, degrees):
    joints = "name,q1,q2,q3,q4,q5,q6\na,0.1,0.2,-0.3,0.4,-1.5,0.6\nb,0,0.5,0,0,-1,0\n"
    poses = run("fk industrial_arm --csv j.csv", j_csv=joints).out
    angles = {"roll": "roll (rad)", "pitch": "pitch (rad)", "yaw": "yaw (rad)"}
    marked = poses.replace(",".join(angles), ",".join(angles.values()))
    assert run(f"ik industrial_arm --csv p.csv -o q.csv {degrees}", p_csv=marked).code == 0
    code, again, err = run("fk industrial_arm --csv q.csv")
    assert (code, err) == (0, "")
    for first, second in zip(rows_of(poses), rows_of(again), strict=True):
        assert first.pop("name") == second.pop("name")
        expected = pytest.approx([float(first[key]) for key in ("x", "y", "z", "qx")], abs=1e-8)
        assert [float(second[key]) for key in ("x", "y", "z", "qx")] == expected


def test_a_row_without_a_solution_keeps_its_place(run):
    poses = "x,y,z,qx,qy,qz,qw\n0.5,0.1,0.3,1,0,0,0\n\n5,0,0,1,0,0,0\n"
    code, out, err = run("ik industrial_arm --csv p.csv", p_csv=poses)
    solved, failed = rows_of(out)
    assert (solved["status"], failed["status"], failed["joint_1"]) == ("solved", "out_of_reach", "")
    assert code == 1 and "1 of 2 poses" in err and "p.csv: row 4" in err
    numbers = [row["row"] for row in rows_of(run("ik industrial_arm --csv p.csv --all").out)]
    assert numbers[:2] == ["1", "1"] and numbers[-2:] == ["1", "2"]


def test_progress_shows_only_when_it_takes_long(capsys, monkeypatch):
    for tick, is_shown in ((0.0, False), (0.4, True)):
        monkeypatch.setattr(progress.time, "monotonic", itertools.count(5.0, tick).__next__)
        assert [i for rows in progress.in_chunks(20) for i in range(20)[rows]] == list(range(20))
        assert capsys.readouterr().err.endswith("#] 20 of 20 rows\n") == is_shown


def test_inspect_tells_the_chain_the_limits_and_the_warnings(run):
    urdf = changed(' acceleration="5"', "", '<box size="0.1 0.1 0.3"/>', '<mesh filename="a.stl"/>')
    facts = run("inspect f.urdf --json --degrees", f_urdf=urdf).data
    shoulder, elbow, slide = facts["joints"]
    assert (shoulder["lower"], slide["upper"], elbow["defaults"]) == (None, 0.4, ["acceleration"])
    assert elbow["upper"] == pytest.approx(np.degrees(2.5)) and facts["off_chain"] == ["grip"]
    code, out, err = run("inspect f.urdf")
    assert (code, err) == (0, "") and "2 (default)" in out and "a.stl" in out


def test_inspect_counts_the_spheres_and_their_excess(run):
    spheres = run("inspect desk_arm --json").data["spheres"]
    assert spheres["count"] > 50 * spheres["links"] > 0 and 0 < spheres["excess"] < 0.01
    assert f"{spheres['count']} on {spheres['links']} links, at most" in run("inspect desk_arm").out


def test_inspect_finds_the_family_and_the_reach(run):
    facts = run("inspect industrial_arm --json").data
    assert "spherical wrist" in facts["family"] and facts["solver"] == "analytic"
    straight_up = load("cobot").fk(np.zeros(7))[2, 3]
    reach = run("inspect cobot --json").data["reach"]
    assert (reach["distance"], reach["highest"]) == pytest.approx((straight_up,) * 2, abs=1e-3)
