import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.arms import load, random_configurations
from support.solutions import samples

from robotic_arm_ik import IKSolver, InputError, lie
from robotic_arm_ik.base.status import Status

ARM = load("industrial_arm")
TARGET = lie.pose((0.5, 0.25, 0.5), rpy=(0.3, 2.0, 0.1))
SEED = np.array([0.0, 1.0, 0.0, 0.0, -1.0, 0.0])
SOLVERS = [("auto", "pose"), ("jacobian", "pose"), ("ccd", "position")]


def read_only(array):
    copy = array.copy()
    copy.flags.writeable = False
    return copy


def changed(array, index, value):
    copy = array.copy()
    copy[index] = value
    return copy


FORMS = {
    "list": np.ndarray.tolist,
    "float32": lambda array: array.astype(np.float32),
    "big-endian": lambda array: array.astype(">f8"),
    "rounded": lambda array: array.round(6),
    "read-only": read_only,
    "fortran": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
}

BAD = {
    "shape": (TARGET[:3], SEED),
    "NaN": (changed(TARGET, (0, 3), np.nan), SEED),
    "NaN rotation": (changed(TARGET, (1, 1), np.nan), SEED),
    "infinity": (changed(TARGET, (2, 3), np.inf), SEED),
    "scaled": (TARGET @ np.diag([1.01, 1, 1, 1]), SEED),
    "mirrored": (TARGET @ np.diag([-1, 1, 1, 1]), SEED),
    "transposed": (TARGET.T.copy(), SEED),
    "text": ("up", SEED),
    "short seed": (TARGET, SEED[:5]),
    "NaN seed": (TARGET, changed(SEED, 2, np.nan)),
    "infinite seed": (TARGET, changed(SEED, 2, np.inf)),
}


@pytest.mark.parametrize("form", FORMS)
def test_any_form_of_array_works_and_is_left_alone(form):
    solver = IKSolver(ARM)
    target, seed, targets = (FORMS[form](array) for array in (TARGET, SEED, TARGET[None]))
    before = pickle.dumps((target, seed, targets))
    for q in (
        solver.solve(target, seed).q,
        solver.solve(target, seed, accept=lambda q: True).q,
        solver.solve_all(target, seed)[0],
        solver.solve_batch(targets, seed).q[0],
        solver.solve(target, SEED.astype(int)).q,
    ):
        assert np.allclose(q, solver.solve(TARGET, SEED).q, atol=1e-4)
    assert pickle.dumps((target, seed, targets)) == before


@pytest.mark.parametrize(("method", "goal"), SOLVERS)
@pytest.mark.parametrize("case", BAD)
def test_bad_requests_raise(case, method, goal):
    solver, (target, seed) = IKSolver(ARM, method, goal), BAD[case]
    for call in (solver.solve, solver.solve_all):
        with pytest.raises(InputError, match="seed" if "seed" in case else "target"):
            call(target, seed)
    for call in (solver.solve_batch, solver.track):
        with pytest.raises(InputError):
            call(np.array([target]), seed)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_bad_pose_in_a_batch_is_named(threads):
    with pytest.raises(InputError, match=r"\[7\]"):
        IKSolver(ARM).solve_batch(
            changed(np.tile(TARGET, (9, 1, 1)), (7, 0, 0), 2), threads=threads
        )


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "newton"},
        {"goal": "point"},
        {"method": "fabrik"},
        {"position_tolerance": 0},
        {"rotation_tolerance": np.nan},
    ],
)
def test_bad_settings_raise(settings):
    with pytest.raises(InputError):
        IKSolver(ARM, **settings)


@pytest.mark.parametrize(("method", "goal"), SOLVERS)
def test_an_absurdly_far_target_is_only_out_of_reach(method, goal):
    result = IKSolver(ARM, method, goal).solve(lie.pose((1e300, 0, 0)), np.full(6, 1e300))
    assert result.status == "out_of_reach" and np.isfinite(result.q).all()
    assert result.position_error == pytest.approx(1e300)


@pytest.mark.parametrize("method", ["auto", "jacobian"])
def test_batches_threads_and_copies_all_give_the_same_answers(method):
    arm = load("cobot")
    solver = IKSolver(arm, method)
    solver.warm_up()
    targets = arm.fk(random_configurations(arm, samples(400)))
    targets[0, 0, 3] = 50
    results = [solver.solve(target) for target in targets]
    with ThreadPoolExecutor(4) as pool:
        shared = list(pool.map(solver.solve, targets))
    copy = pickle.loads(pickle.dumps(solver))
    for others in (shared, solver.solve_batch(targets, threads=3), copy.solve_batch(targets)):
        assert len(others) == len(results)
        for result, other in zip(results, others):
            assert np.array_equal(result.q, other.q) and result.message == other.message
    assert pickle.loads(pickle.dumps(results[0])).status == "out_of_reach"


def test_an_empty_batch_has_no_answers():
    assert IKSolver(ARM).solve_batch(np.empty((0, 4, 4))).q.shape == (0, 6)


def test_a_status_is_a_member_of_the_enum_that_prints_as_its_text():
    far = np.eye(4)
    far[0, 3] = 9.0
    batch = IKSolver(ARM).solve_batch([ARM.fk(ARM.home), far])
    assert batch[0].status is Status.SOLVED and batch[1].status is Status.OUT_OF_REACH
    assert f"{batch[1].status} {batch[1].status!s}" == "out_of_reach out_of_reach"
    assert (batch.status == Status.OUT_OF_REACH).tolist() == [False, True]
