"""Raghavan and Roth's elimination, for any closed loop of six revolute joints.

The loop is Z₀ L₀ Z₁ L₁ … Z₅ L₅ = I, where Z turns about z and L is a link. Rearranged,

    Z₂ L₂ Z₃ L₃ Z₄ L₄ = (L₅ Z₀ L₀ Z₁ L₁)⁻¹ Z₅⁻¹.

Z₅ leaves the z axis and the origin alone, so both sides take them to the same direction l and
point p. Fourteen quantities of p and l are each linear in every joint's cosine and sine. Eight
of those equations eliminate joints 0 and 1. The other six, in half-angle tangents of joints 3 and
4 and written twice, are a 12×12 matrix that is singular exactly where joint 2 has a solution.

A row of `work.equations` holds 8 terms in joints 0 and 1, then 9 terms in joints 3 and 4 for each
of 1, cos θ₂ and sin θ₂.
"""

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import Vector, add_scaled, cross, dot, load, scale, store
from robotic_arm_ik.ik.analytic.general_6r.gaussian_elimination import back_substitute, triangulate
from robotic_arm_ik.ik.analytic.subproblems import squared
from robotic_arm_ik.ik.common.problem import WorkMemory
from robotic_arm_ik.lie.frames import Frame, load_frame, rotate, transform, unrotate, untransform

Line = tuple[Vector, Vector]  # p and l

_SAMPLES = (1.0 + 0.0j, 1.0j, -1.0 + 0.0j)  # three samples determine a + b cos θ + c sin θ
_STILL, _COSINE, _SINE, _WIDTH = 8, 17, 26, 36


@subroutine
def eliminate(work: WorkMemory) -> None:
    """From `work.loop` to `work.equations`, whose last six rows are free of joints 0 and 1."""
    left, right = work.sides[0], work.sides[1]
    for i in range(3):
        for k in range(3):
            _store_14_quantities(_left_line(work.loop, _SAMPLES[i], _SAMPLES[k]), left[3 * i + k])
            _store_14_quantities(_right_line(work.loop, _SAMPLES[i], _SAMPLES[k]), right[3 * i + k])
    for i in range(3):
        _to_half_angle_terms(left[3 * i], left[3 * i + 1], left[3 * i + 2])
        _to_cosine_and_sine_terms(right[3 * i], right[3 * i + 1], right[3 * i + 2])
    for k in range(3):
        _to_half_angle_terms(left[k], left[3 + k], left[6 + k])
        _to_cosine_and_sine_terms(right[k], right[3 + k], right[6 + k])
    for row in range(14):
        _fill_equation(work.equations[row], row, left, right)
    triangulate(work.equations, 8, _WIDTH)


@subroutine
def determinant(work: WorkMemory, turn: complex) -> float:
    """Return the 12×12 determinant at this phasor of joint 2, leaving `work.matrix` triangular."""
    matrix = work.matrix
    for row in range(6):
        for term in range(9):
            matrix[row, term] = matrix[row + 6, term + 3] = _term(work, row + 8, term, turn)
        for term in range(3):
            matrix[row, term + 9] = matrix[row + 6, term] = 0.0
    return triangulate(matrix, 12, 12)


@subroutine
def other_phasors(work: WorkMemory, turn: complex) -> tuple[complex, complex, complex, complex]:
    """Return the unscaled phasors of joints 0, 1, 3 and 4, for a root of joint 2."""
    determinant(work, turn)
    powers = work.unknowns  # x₃ⁱ x₄ᵏ at 3i + k, up to scale
    for sweep in range(2):  # inverse iteration
        for i in range(12):
            powers[i] = powers[i] if sweep else 1.0
        back_substitute(work.matrix, 12, powers)
    third, fourth = _phasor_from_ratio(powers, 3, 9), _phasor_from_ratio(powers, 1, 11)
    terms = work.unknowns
    for row in range(8):
        terms[row] = 0.0
        for i in range(3):
            for k in range(3):
                weight = _half_angle_term(third, i) * _half_angle_term(fourth, k)
                terms[row] += weight * _term(work, row, 3 * i + k, turn)
    back_substitute(work.equations, 8, terms)
    return complex(terms[2], terms[5]), complex(terms[0], terms[1]), third, fourth


@inlined
def _left_line(loop: Array, third: complex, fourth: complex) -> Line:
    line = _transform_line(load_frame(loop[3], 0), fourth, (load(loop[4], 9), load(loop[4], 6)))
    return _transform_line(load_frame(loop[2], 0), third, line)


@inlined
def _right_line(loop: Array, zeroth: complex, first: complex) -> Line:
    link = load_frame(loop[5], 0)
    line = untransform(link, (0.0, 0.0, 0.0)), unrotate(link[0], (0.0, 0.0, 1.0))
    line = _untransform_line(load_frame(loop[0], 0), zeroth, line)
    return _untransform_line(load_frame(loop[1], 0), first, line)


@inlined
def _transform_line(link: Frame, turn: complex, line: Line) -> Line:
    return transform(link, about_z(turn, line[0])), rotate(link[0], about_z(turn, line[1]))


@inlined
def _untransform_line(link: Frame, turn: complex, line: Line) -> Line:
    back = turn.conjugate()
    return untransform(link, about_z(back, line[0])), unrotate(link[0], about_z(back, line[1]))


@inlined
def about_z(turn: complex, v: Vector) -> Vector:
    return turn.real * v[0] - turn.imag * v[1], turn.imag * v[0] + turn.real * v[1], v[2]


@inlined
def _store_14_quantities(line: Line, row: Array) -> None:
    """Four vectors and two numbers."""
    point, direction = line
    store(row, 0, point)
    store(row, 3, direction)
    store(row, 6, cross(point, direction))
    row[12], row[13] = dot(point, point), dot(point, direction)
    store(row, 9, add_scaled(scale(direction, row[12]), point, -2.0 * row[13]))


@inlined
def _to_cosine_and_sine_terms(first: Array, second: Array, third: Array) -> None:
    """From values at the three samples to the factors of 1, cos θ and sin θ."""
    for i in range(14):
        mean = 0.5 * (first[i] + third[i])
        first[i], second[i], third[i] = mean, first[i] - mean, second[i] - mean


@inlined
def _to_half_angle_terms(first: Array, second: Array, third: Array) -> None:
    """From values at the three samples to the factors of 1, x and x², all over 1 + x²."""
    for i in range(14):
        second[i] = 2.0 * second[i] - first[i] - third[i]


@inlined
def _half_angle_term(turn: complex, power: int) -> float:
    """xᵖ / (1 + x²), for x = tan(θ / 2)."""
    return 0.5 * (1.0 + turn.real, turn.imag, 1.0 - turn.real)[power]


@inlined
def _fill_equation(equation: Array, row: int, left: Array, right: Array) -> None:
    is_x, is_y = row < 12 and row % 3 == 0, row < 12 and row % 3 == 1
    equation[_WIDTH - 1] = 0.0  # pads the row to whole vector registers
    for term in range(8):
        equation[term] = right[term + 1, row]
    for term in range(9):
        constant = right[0, row] if term % 2 == 0 and term != 4 else 0.0  # 1 = (1 + x²) / (1 + x²)
        equation[_STILL + term] = (0.0 if is_x or is_y else left[term, row]) - constant
        equation[_COSINE + term] = left[term, row] if is_x or is_y else 0.0
        equation[_SINE + term] = -left[term, row + 1] if is_x else left[term, row - 1] * is_y


@inlined
def _term(work: WorkMemory, row: int, term: int, turn: complex) -> float:
    equation = work.equations[row]
    turning = turn.real * equation[_COSINE + term] + turn.imag * equation[_SINE + term]
    return equation[_STILL + term] + turning


@inlined
def _phasor_from_ratio(powers: Array, stride: int, count: int) -> complex:
    """The phasor whose half-angle tangent is the ratio of two large entries `stride` apart."""
    half = complex(0.0, 0.0)
    for i in range(count):
        pair = complex(powers[i], powers[i + stride])
        if (stride > 1 or i % 3 < 2) and squared(pair) > squared(half):
            half = pair
    return half * half * (1.0 / (squared(half) + 1e-290))
