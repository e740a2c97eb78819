"""A trajectory's position to pop, and its torque, drawn against the limits."""

import io
import math
from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.trajectory import Trajectory
from robotic_arm_ik.view.curves import spikes

_ORDERS = ("position", "velocity", "acceleration", "jerk", "snap", "crackle", "pop")
_PER_TIME = ("", "/s", "/s²", "/s³", "/s⁴", "/s⁵", "/s⁶")
_CURVE, _LIMIT, _FAINT = "#2b6cb0", "#d64550", "0.45"
_SAMPLES = 600
_MOST_WAYPOINT_MARKS = 100
_FARTHEST_LIMIT = 10.0  # times the curve's size; one beyond it would flatten the curve

Torques = Callable[[Array], Array]  # from times (n,) to (n, dof)


def derivative_image(
    arm: Arm,
    move: Trajectory,
    limits: Limits,
    file_format: str,
    degrees: bool = False,
    torques: Torques | None = None,
) -> bytes:
    picture = io.BytesIO()
    figure = derivative_figure(arm, move, limits, degrees, torques)
    figure.savefig(picture, format=file_format, dpi=110)
    return picture.getvalue()


def derivative_figure(
    arm: Arm,
    move: Trajectory,
    limits: Limits,
    degrees: bool = False,
    torques: Torques | None = None,
) -> Figure:
    """A row for each derivative and a column for each joint, as each has limits of its own.

    With `torques`, there is a last row for them.
    """
    rows = (*_ORDERS, "torque") if torques else _ORDERS
    width = 1.2 + 2.6 * max(arm.dof, 3)
    figure = Figure(figsize=(width, 1.57 * len(rows)))
    margins = {"left": 0.95 / width, "right": 1 - 0.25 / width, "top": 0.91, "bottom": 0.05}
    spacing = {**margins, "wspace": 0.3, "hspace": 0.35}
    charts = figure.subplots(len(rows), arm.dof, squeeze=False, gridspec_kw=spacing)
    times = _times(move)
    marked = move.times if len(move.times) <= _MOST_WAYPOINT_MARKS else move.times[:0]
    curves = [move(times, order) for order in range(len(_ORDERS))]
    curves += [torques(times)] if torques else []
    unbounded = [spikes(move, order) for order in range(len(_ORDERS))]
    for joint, name in enumerate(arm.joint_names):
        slides = arm.robot.joints[name].kind == "prismatic"
        unit = "m" if slides else "deg" if degrees else "rad"
        scale = math.degrees(1) if unit == "deg" else 1.0
        column = charts[:, joint]
        for order, per_time in enumerate(_PER_TIME):
            _draw_curve(column[order], times, curves[order][:, joint] * scale, unit + per_time)
        if torques:
            _draw_curve(column[-1], times, curves[-1][:, joint], "N" if slides else "N·m")
            _draw_even_limit(column[-1], arm.effort_limits[joint])
        for chart in column:
            chart.tick_params(labelsize=8, labelbottom=chart is column[-1])
        column[0].plot(marked, move(marked)[:, joint] * scale, "o", color=_CURVE, markersize=3.5)
        _draw_limits(column[0], limits.lower[joint] * scale, limits.upper[joint] * scale)
        for order, rates in enumerate((limits.velocity, limits.acceleration, limits.jerk), 1):
            _draw_even_limit(column[order], rates[joint] * scale)
        for chart, (instants, rises, falls) in zip(column, unbounded):
            _draw_spikes(chart, instants[rises[:, joint]], instants[falls[:, joint]])
        column[0].set_title(as_literal(name), weight="bold", size=11, pad=18)
        column[-1].set_xlabel("time (s)", size=9)
    for chart, order_name in zip(charts[:, 0], rows):
        chart.set_ylabel(order_name, weight="bold")
    figure.align_ylabels(charts[:, 0])
    figure.suptitle(f"{as_literal(arm.robot.name)}: {move.duration:.3f} s, with limits dashed")
    return figure


def _times(move: Trajectory) -> Array:
    """With both sides of each breakpoint, so that steps stand upright."""
    inner = move.breakpoints[1:-1]
    even = np.linspace(0.0, move.duration, _SAMPLES)
    return np.sort(np.hstack((even, inner, np.nextafter(inner, 0))))


def _draw_curve(chart: Axes, times: Array, values: Array, unit: str) -> None:
    chart.plot(times, values.round(7), color=_CURVE, linewidth=1.3)  # a still joint is flat
    chart.annotate(unit, (0, 1.04), xycoords="axes fraction", size=8, color=_FAINT)
    chart.ticklabel_format(axis="y", scilimits=(-4, 5), useOffset=False)
    chart.yaxis.offsetText.set(size=8, x=0.3)
    chart.margins(x=0.02, y=0.1)
    chart.grid(alpha=0.2)
    for side in ("top", "right"):
        chart.spines[side].set_visible(False)


def _draw_spikes(chart: Axes, rises: Array, falls: Array) -> None:
    """Arrows from 0 to the chart's edge, at the times where a lower derivative steps."""
    if len(rises) or len(falls):
        edge = max(map(abs, chart.get_ylim()))
        chart.set_ylim(-edge, edge)
        for times, end, head in ((rises, 0.95 * edge, "^"), (falls, -0.95 * edge, "v")):
            chart.vlines(times, 0, end, color=_CURVE, linewidth=1)
            chart.plot(times, np.full(len(times), end), head, color=_CURVE, markersize=4)
        chart.set_title("unbounded", loc="right", size=8, color=_LIMIT)


def _draw_limits(chart: Axes, lower: float, upper: float) -> None:
    size = max(abs(np.asarray(chart.lines[0].get_ydata())).max(), 1.0)
    for limit in (lower, upper):
        if abs(limit) <= _FARTHEST_LIMIT * size:
            chart.axhline(limit, color=_LIMIT, linestyle=(0, (4, 3)), linewidth=0.9)


def _draw_even_limit(chart: Axes, limit: float) -> None:
    """Draw a limit that holds in both directions, and say how much of it the curve uses."""
    if math.isfinite(limit):
        _draw_limits(chart, -limit, limit)
        share = abs(np.asarray(chart.lines[0].get_ydata())).max() / limit
        chart.set_title(f"{share:.0%} of limit", loc="right", size=8, color=_LIMIT)


def as_literal(name: str) -> str:
    return name.replace("$", r"\$")  # or Matplotlib reads it as a formula
