"""A trajectory's position to pop, drawn against the limits."""

import io
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.trajectory import Trajectory

_ORDERS = ("position", "velocity", "acceleration", "jerk", "snap", "crackle", "pop")
_PER_TIME = ("", "/s", "/s²", "/s³", "/s⁴", "/s⁵", "/s⁶")
_SAMPLES = 1500
_MOST_MARKS = 100  # waypoints or steps; more would only grey the picture
_DASHED: dict[str, Any] = {"linestyle": (0, (4, 3)), "linewidth": 0.9}
_IN_VIEW = 3.0  # a limit is drawn if it is within this many times the largest value


def derivative_picture(
    arm: Arm, move: Trajectory, limits: Limits, file_format: str, degrees: bool = False
) -> bytes:
    picture = io.BytesIO()
    derivative_figure(arm, move, limits, degrees).savefig(picture, format=file_format, dpi=110)
    return picture.getvalue()


def derivative_figure(arm: Arm, move: Trajectory, limits: Limits, degrees: bool = False) -> Figure:
    """One chart a derivative, one colour a joint."""
    slides = np.array([arm.robot.joints[name].kind == "prismatic" for name in arm.joint_names])
    scale = np.where(slides, 1.0, np.degrees(1.0) if degrees else 1.0)
    units = sorted({"m" if sliding else "deg" if degrees else "rad" for sliding in slides})
    colors = [colormaps["tab10" if arm.dof <= 10 else "tab20"](i % 20) for i in range(arm.dof)]
    rates = (limits.velocity, limits.acceleration, limits.jerk)
    bounds = [(limits.lower, limits.upper), *((-rate, rate) for rate in rates)]
    times = _times(move)
    figure = Figure(figsize=(10, 13), constrained_layout=True)
    charts = figure.subplots(len(_ORDERS), sharex=True)
    for order, chart in enumerate(charts):
        values = move(times, order) * scale
        chart.set_prop_cycle(color=colors)
        chart.plot(times, values, linewidth=1.4)
        chart.set_ylabel(f"{_ORDERS[order]}\n{', '.join(u + _PER_TIME[order] for u in units)}")
        chart.margins(x=0, y=0.08)
        chart.grid(axis="y", alpha=0.25)
        for time in move.times[1:-1] if len(move.times) <= _MOST_MARKS else ():
            chart.axvline(time, color="0.6", linestyle=":", linewidth=0.9, zorder=0)
        if order < len(bounds):
            _draw_limits(chart, np.array(bounds[order]) * scale, values, colors)
            if order:
                chart.set_title(_usage(arm, values / scale / rates[order - 1]), loc="right", size=9)
    charts[-1].set_xlabel("time (s)")
    handles = [
        *(Line2D([], [], color=color) for color in colors),
        Line2D([], [], color="0.3", **_DASHED),
        Line2D([], [], color="0.6", linestyle=":"),
    ]
    labels = [*map(_literal, arm.joint_names), "limit", "waypoint"]
    charts[0].legend(
        handles, labels, loc="lower center", bbox_to_anchor=(0.5, 1), ncol=5, frameon=False
    )
    figure.suptitle(f"{_literal(arm.robot.name)}: {move.duration:.3f} s")
    figure.align_ylabels()
    return figure


def _times(move: Trajectory) -> Array:
    """With both sides of each breakpoint, so that steps stand upright."""
    inner = move.breakpoints[1:-1]
    even = np.linspace(0.0, move.duration, _SAMPLES)
    return np.sort(np.hstack((even, inner, np.nextafter(inner, 0))))


def _draw_limits(chart: Axes, bounds: Array, values: Array, colors: list[Any]) -> None:
    in_view = abs(bounds) <= max(_IN_VIEW * abs(values).max(), abs(bounds).min())
    for side, joint in np.argwhere(in_view & np.isfinite(bounds)):
        is_shared = (bounds[side] == bounds[side, joint]).sum() > 1
        chart.axhline(bounds[side, joint], color="0.3" if is_shared else colors[joint], **_DASHED)


def _usage(arm: Arm, shares: Array) -> str:
    peaks = abs(shares).max(axis=0)
    if not peaks.any():
        return ""
    return f"nearest its limit: {_literal(arm.joint_names[peaks.argmax()])}, {peaks.max():.0%}"


def _literal(name: str) -> str:
    return name.replace("$", r"\$")  # or Matplotlib reads it as a formula
