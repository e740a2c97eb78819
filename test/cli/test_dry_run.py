from pathlib import Path

import pytest
from support.released import FOLDER

STORED = FOLDER / "files" / "program.yaml"
DRY_RUN = "run --dry-run --urdf desk_arm --floor-height 0"
WAITS = """version: 1
steps:
  - wait: 0.5
  - grip: 0.009
  - {add: $a_b$, sphere: 0.01, xyz: [1, 0, 0]}"""


def test_it_gives_the_time_of_each_step_and_the_cycle_time(run):
    code, out, _ = run(f"{DRY_RUN} job.yaml --plot job.svg", job_yaml=WAITS)
    assert [line.split() for line in out.splitlines()[1:]] == [
        ["1", "3", "wait", "0.000", "0.500"],
        ["2", "4", "grip", "0.500", "0.500"],
        ["3", "5", "add", "$a_b$", "1.000", "0.000"],
        ["cycle", "time:", "1.000", "s"],
    ]
    assert code == 0 and "a cycle time of 1.000 s" in Path("job.svg").read_text("utf-8")


@pytest.mark.compiled
def test_the_stored_program_runs(run):
    answer = run(f"{DRY_RUN} --json", STORED).data
    assert answer["success"], answer["message"]
    assert sorted({span["step"] for span in answer["timeline"]}) == list(range(1, 15))
    assert answer["timeline"][-1]["end"] == pytest.approx(answer["cycle_time"])
    slower = run(f"{DRY_RUN} --json --speed-scale 0.5", STORED).data
    assert answer["cycle_time"] < slower["cycle_time"] < 2 * answer["cycle_time"]


def test_a_step_that_cannot_be_done_is_named_with_its_line(run):
    result = run(f"{DRY_RUN} job.yaml --json --plot", job_yaml=f"{WAITS}\n  - pick: $a_b$")
    assert (result.code, result.data["step"], result.data["line"]) == (1, 4, 6)
    assert [failure["stage"] for failure in result.data["failures"]] == ["grasp"]
    assert "job.yaml:6: step 4 (pick $a_b$): no grasp works" in result.err
    assert not Path("program.png").exists()


def test_a_link_is_a_frame_where_it_is_at_the_start(run):
    text = "{version: 1, steps: [{move_l: {frame: tool0, xyz: [0, 0, 0.02]}, speed: 0.01}]}"
    assert run("run --dry-run job.yaml --json", job_yaml=text).data["cycle_time"] == pytest.approx(
        2, abs=0.3
    )


@pytest.mark.parametrize(
    ("options", "last_step", "words"),
    [
        ("--dry-run", "remove: ball", "job.yaml:6: step 4 (remove ball): unknown object 'ball'"),
        ("--dry-run", "move_j: [0, 0]", "job.yaml:6: move_j: must be 6 numbers, not 2"),
        ("--dry-run", "move_l: {frame: tol0}", "job.yaml:6: frame: unknown frame 'tol0' (did you"),
        ("--dry-run --plot job.yaml", "wait: 1", "must end in .png"),
        ("--speed-scale 0.1", "wait: 1", "--speed-scale needs --dry-run"),
        ("--plot", "wait: 1", "--plot needs --dry-run"),
    ],
)
def test_bad_input_is_one_line(refusal, options, last_step, words):
    assert words in refusal(f"run job.yaml {options}", job_yaml=f"{WAITS}\n  - {last_step}")
