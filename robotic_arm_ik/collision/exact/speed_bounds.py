"""How fast any point of a solid can move along a joint-space curve.

The curve is cut into cells. In each, a joint's rate is bounded from its Taylor coefficients, and a
point's speed by the sum over the joints of rate times lever: its greatest distance from the axis.
"""

import math
from typing import NamedTuple

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.vectors import Vector, load
from robotic_arm_ik.collision.geometry.layout import (
    ALL_OBSTACLES,
    ORIGIN,
    Row,
    SceneTables,
    Table,
)
from robotic_arm_ik.lie.frames import load_frame, transform
from robotic_arm_ik.model.forward_kinematics import (
    DRIVER,
    MULTIPLIER,
    OFFSET,
    PARENT,
    SLIDES,
    moved,
)

Ball = tuple[int, Vector, float]  # a frame, and a centre and a radius in it


class Curve(NamedTuple):
    breakpoints: Table  # (pieces + 1,)
    coefficients: Table  # (pieces, degree + 1, dof), in rising powers of the time into the piece
    cell_ends: Table  # (cells,): each piece has the same count of cells
    rates: Table  # (cells, dof): no joint is faster within the cell
    extremes: Table  # (dof,): no joint is ever farther from 0


@inlined
def _taylor(polynomial: Table, joint: int, order: int, time: float) -> float:
    """A joint's derivative of that order at a time, over the order's factorial."""
    total, weight = 0.0, 1.0
    for power in range(order, len(polynomial)):
        total += weight * polynomial[power, joint]
        weight *= time * (power + 1) / (power + 1 - order)
    return total


@subroutine
def bound_rates(curve: Curve) -> None:
    """Fill in the curve's cells, rates and extremes."""
    pieces, terms, dof = curve.coefficients.shape
    cuts = len(curve.cell_ends) // pieces
    for cell in range(len(curve.cell_ends)):
        piece, cut = cell // cuts, cell % cuts
        half = 0.5 * (curve.breakpoints[piece + 1] - curve.breakpoints[piece]) / cuts
        curve.cell_ends[cell] = curve.breakpoints[piece + 1] - 2.0 * half * (cuts - 1 - cut)
        polynomial, middle = curve.coefficients[piece], (2 * cut + 1) * half
        for joint in range(dof):
            rate = 0.0
            for order in range(terms - 1, 0, -1):
                rate = rate * half + order * abs(_taylor(polynomial, joint, order, middle))
            curve.rates[cell, joint] = rate
            farthest = abs(_taylor(polynomial, joint, 0, middle)) + rate * half
            curve.extremes[joint] = max(curve.extremes[joint], farthest)


@inlined
def configuration_at(curve: Curve, cell: int, time: float, q: Table) -> None:
    piece = cell // (len(curve.cell_ends) // len(curve.coefficients))
    since = time - curve.breakpoints[piece]
    for joint in range(len(curve.extremes)):
        q[joint] = 0.0
        for power in range(curve.coefficients.shape[1] - 1, -1, -1):
            q[joint] = q[joint] * since + curve.coefficients[piece, power, joint]


@subroutine
def add_levers(joints: Table, ball: Ball, top: int, extremes: Table, levers: Table) -> None:
    """Add the levers of the joints below frame `top`, carrying the ball up the chain."""
    frame, centre, radius = ball
    while frame != top:
        joint = joints[frame]
        driver, gain = int(joint[DRIVER]), abs(joint[MULTIPLIER])
        if gain == 0.0:
            centre = transform(moved(load_frame(joint, 0), joint, extremes), centre)
        elif joint[SLIDES]:
            radius += gain * extremes[driver] + abs(joint[OFFSET])
            levers[driver] += gain
            centre = transform(load_frame(joint, 0), centre)
        else:
            radius += math.hypot(centre[0], centre[1])
            levers[driver] += gain * radius
            centre = transform(load_frame(joint, 0), (0.0, 0.0, centre[2]))
        frame = int(joint[PARENT])


@inlined
def common_frame(joints: Table, first: int, second: int) -> int:
    """The last frame that carries both. The joints up to it move neither toward the other."""
    while first != second:
        first, second = min(first, second), int(joints[max(first, second), PARENT])
    return first


@inlined
def _ball(solid: Row) -> Ball:
    return solid["frame"], load(solid["pose"], ORIGIN), solid["radius"]


@inlined
def set_levers(tables: SceneTables, first: int, second: int, curve: Curve, scratch: Row) -> None:
    """Set the levers of a pair of solids."""
    joints, solids, levers = tables.joints, tables.solids, scratch["levers"]
    for joint in range(len(curve.extremes)):
        levers[joint] = 0.0
    other = 0 if second == ALL_OBSTACLES else solids[second]["frame"]
    top = common_frame(joints, solids[first]["frame"], other)
    add_levers(joints, _ball(solids[first]), top, curve.extremes, levers)
    if second != ALL_OBSTACLES:
        add_levers(joints, _ball(solids[second]), top, curve.extremes, levers)


@subroutine
def advance_time(
    curve: Curve, levers: Table, cell: int, time: float, travel: float
) -> tuple[int, float, float]:
    """Go on for as long as no point can have moved more than `travel`, or to the curve's end.

    Gives the cell, the time, and the travel that is left over.
    """
    while True:
        speed = 0.0
        for joint in range(len(curve.extremes)):
            speed += levers[joint] * curve.rates[cell, joint]
        needed = speed * (curve.cell_ends[cell] - time)
        if needed > travel:
            return cell, time + travel / speed, 0.0
        time, travel = curve.cell_ends[cell], travel - max(needed, 0.0)
        if cell == len(curve.cell_ends) - 1:
            return cell, time, travel
        cell += 1
