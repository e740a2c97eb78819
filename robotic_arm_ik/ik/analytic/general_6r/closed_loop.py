"""Any six revolute joints, with up to sixteen solutions.

With the target as its last link the arm is a closed loop, which can be cut open at any of six
joints and read either way. Parallel and meeting axes make the elimination degenerate for most of
these twelve cuts, so they are ranked for each arm, and a result in doubt is tried by the next.
Some arms make every cut degenerate, and so do some targets, such as a tool that points straight
down. A small perturbation of each link avoids that, and refinement takes it out again.
"""

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import norm, scale, subtract
from robotic_arm_ik.ik.analytic.general_6r.raghavan_roth import (
    about_z,
    determinant,
    eliminate,
    other_phasors,
)
from robotic_arm_ik.ik.analytic.geometry import Geometry
from robotic_arm_ik.ik.analytic.polynomial_roots import (
    find_roots,
    nearest_real_angle,
    off_circle,
    sample_phasor,
    uncertainty,
)
from robotic_arm_ik.ik.analytic.subproblems import add_candidate, unit_phasor
from robotic_arm_ik.ik.common.problem import Problem, WorkMemory
from robotic_arm_ik.ik.common.trigonometry import angle_of, phasor
from robotic_arm_ik.lie.frames import (
    IDENTITY,
    Frame,
    compose,
    invert,
    load_frame,
    rotation_about,
    store_frame,
)
from robotic_arm_ik.model.forward_kinematics import moved

CUTS = 12  # cut 12 + n is cut n of the perturbed arm

_NEARLY_REAL = 0.03
_CLOSED = 1e-3
_PERTURBATION = 2e-4


@subroutine
def solve_by_cut(
    problem: Problem, geometry: Geometry, work: WorkMemory, target: Frame, cut: int
) -> bool:
    """Add one cut's candidates. Return whether they are certain: all real roots close the loop."""
    perturbed, cut = cut >= CUTS, cut % CUTS
    _build_loop(problem, geometry, work, target, cut)
    if perturbed:
        _perturb(work.loop)
    eliminate(work)
    for index in range(17):
        work.samples[index] = determinant(work, sample_phasor(index, 8))
    count = find_roots(work, 8)
    certain = count > 0
    for k in range(count):
        # A perturbation can turn two close real roots into a complex pair.
        margin = (
            _NEARLY_REAL if perturbed else min(uncertainty(work, k, count) + 1e-4, _NEARLY_REAL)
        )
        if abs(off_circle(work.roots[k])) < margin:
            second = phasor(nearest_real_angle(work.roots[k]))
            zeroth, first, third, fourth = other_phasors(work, second)
            turns = (unit_phasor(zeroth), unit_phasor(first), second, third, fourth)
            last, gap = _closing_phasor(work.loop, turns)
            certain &= gap < _CLOSED
            for place in range(6):
                angle = angle_of(turns[place] if place < 5 else last)
                joint = geometry.solved_joints[_joint_at(place, cut)]
                work.q[joint] = angle if cut < 6 else -angle
            add_candidate(problem, work)
    return certain


@inlined
def _joint_at(place: int, cut: int) -> int:
    """Cuts 0 to 5 read the loop from base to tool, and 6 to 11 the other way."""
    return (place + cut) % 6 if cut < 6 else 5 - (place + cut) % 6


@inlined
def _build_loop(
    problem: Problem, geometry: Geometry, work: WorkMemory, target: Frame, cut: int
) -> None:
    """Folds the held joints, and the way back from the target to the base, into the six links."""
    rows = problem.chain_rows
    for place in range(6):
        after = _joint_at(place if cut < 6 else place + 1, cut)
        row, link = geometry.solved_joints[after], IDENTITY
        while True:
            row = (row + 1) % rows
            link = compose(link, load_frame(problem.chain[row], 0))
            if row == rows - 1:
                link = compose(link, invert(target))
            elif row == geometry.solved_joints[(after + 1) % 6]:
                break
            else:
                link = moved(link, problem.chain[row], work.q)
        link = link[0], scale(link[1], 1.0 / problem.length)
        store_frame(work.loop[place], 0, link if cut < 6 else invert(link))


@inlined
def _perturb(loop: Array) -> None:
    for place in range(6):
        arbitrary = about_z(phasor(2.4 * place), (0.8, 0.0, 0.6))
        shift = scale(
            (arbitrary[2], arbitrary[0], arbitrary[1]), _PERTURBATION * (0.5 + 0.2 * place)
        )
        perturbation = rotation_about(arbitrary, _PERTURBATION * (1.5 - 0.2 * place)), shift
        store_frame(loop[place], 0, compose(load_frame(loop[place], 0), perturbation))


@inlined
def _closing_phasor(
    loop: Array, turns: tuple[complex, complex, complex, complex, complex]
) -> tuple[complex, float]:
    """Return the last joint's phasor, and the gap that the loop is left with."""
    frame = load_frame(loop[5], 0)
    for place in range(5):
        (x, y, z), origin = load_frame(loop[place], 0)
        by = turns[place]
        link = (about_z(by, x), about_z(by, y), about_z(by, z)), about_z(by, origin)
        frame = compose(frame, link)
    (x, _, z), origin = frame
    return complex(x[0], -x[1]), norm(origin) + norm(subtract(z, (0.0, 0.0, 1.0)))
