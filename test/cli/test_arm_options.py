from support.urdf_text import URDF, changed

SOFT = changed(
    '<axis xyz="1 0 0"/>', '<safety_controller soft_lower_limit="-1" soft_upper_limit="1"/>'
)
FILES = {"f_urdf": SOFT, "w_csv": "q1,q2,q3\n0,0,0\n0,1.8,0"}


def test_soft_limits_bound_a_plan_only_with_the_flag(run):
    assert run("plan f.urdf w.csv", **FILES).code == 0
    refused = run("plan f.urdf w.csv --soft-limits")
    assert refused.code == 1 and "elbow is at 1.8, outside its limits of -1 to 1" in refused.err


def test_inspect_mentions_soft_limits_that_are_not_in_use(run):
    (note,) = run("inspect f.urdf --json", **FILES).data["notes"]
    assert "elbow" in note and "--soft-limits" in note
    assert run("inspect f.urdf --json --soft-limits").data["notes"] == []


def test_inspect_lists_every_note_of_an_srdf(run):
    srdf = '<robot>\n<grop/>\n<group name="a"><passive_joint name="elbow"/></group></robot>'
    notes = run("inspect f.urdf --srdf f.srdf --json", f_urdf=URDF, f_srdf=srdf).data["notes"]
    assert [note[:9] for note in notes] == ["f.srdf:2:", "f.srdf:3:"]
