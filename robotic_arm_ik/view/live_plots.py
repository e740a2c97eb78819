"""A move's position, derivatives and torque, as live plots in a panel of the browser view."""

from typing import Any

import numpy as np
import viser
from viser import uplot

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.limits import Limits
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.inverse_dynamics import has_inertias
from robotic_arm_ik.trajectory.bounds import JERK
from robotic_arm_ik.trajectory.trajectory import Trajectory
from robotic_arm_ik.view.html_snippets import caption, legend

_TABS = {
    "Position to jerk": ("Position", "Velocity", "Acceleration", "Jerk"),
    "Snap to pop": ("Snap", "Crackle", "Pop"),
}
_POWERS = ("", "/s", "/s²", "/s³", "/s⁴", "/s⁵", "/s⁶")
_COLORS = ("#2b6cb0", "#e07b22", "#2f9e62", "#d64550", "#8059b8", "#1aa3b0", "#a3852a", "#d160a8")
_NO_DOTS: Any = {"show": False}
_SAMPLES = 120
_WIDTH, _HEIGHT = 310, 146  # px
_INSTANT = 1e-9  # s


class LivePlots:
    def __init__(self, gui: viser.GuiApi, arm: Arm) -> None:
        self._gui, self._arm = gui, arm
        self._colors = [_COLORS[joint % len(_COLORS)] for joint in range(arm.dof)]
        kinds = (arm.robot.joints[name].kind for name in arm.joint_names)
        self._units = dict.fromkeys("m" if kind == "prismatic" else "rad" for kind in kinds)
        self._plots: list[tuple[str, viser.GuiHtmlHandle, viser.GuiUplotHandle]] = []
        panel = gui.add_panel()
        for tab, quantities in _TABS.items():
            with panel.add_tab(tab):
                gui.add_html(legend(arm.joint_names, self._colors))
                self._plots += [self._add_plot(quantity) for quantity in quantities]
        self._torque = None
        if has_inertias(arm):
            with panel.add_tab("Torque"):
                gui.add_html(legend(arm.joint_names, self._colors))
                self._torque = self._add_plot("Torque, unloaded")
        panel.dock_left()
        panel.set_width(_WIDTH)

    def _add_plot(self, quantity: str) -> tuple[str, viser.GuiHtmlHandle, viser.GuiUplotHandle]:
        title = self._gui.add_html("")
        joints = zip(self._arm.joint_names, self._colors)
        plot = self._gui.add_uplot(
            data=tuple(np.zeros((1 + self._arm.dof, 2))),
            series=(
                uplot.Series(label="time"),
                *(
                    uplot.Series(label=name, stroke=color, width=1.6, points=_NO_DOTS)
                    for name, color in joints
                ),
            ),
            scales={"x": uplot.Scale(time=False)},
            axes=(
                uplot.Axis(size=26, font="11px sans-serif"),
                uplot.Axis(space=22, font="11px sans-serif"),
            ),
            legend=uplot.Legend(show=False),
            height=_HEIGHT,
            padding=(8, 10, 0, 0),
        )
        return quantity, title, plot

    def show(self, trajectory: Trajectory) -> None:
        times = sample_times(trajectory)
        for order, (quantity, title, plot) in enumerate(self._plots):
            values = trajectory(times, order)
            units = " or ".join(unit + _POWERS[order] for unit in self._units)
            title.content = caption(quantity, units, peak_label(quantity, values, self._arm.limits))
            plot.data = (times, *np.ascontiguousarray(values.T))
        if self._torque is not None:
            quantity, title, plot = self._torque
            torques = self._arm.torques(*trajectory.states(times, JERK))
            units = " or ".join("N" if unit == "m" else "N·m" for unit in self._units)
            title.content = caption(quantity, units, _peak(torques, self._arm.effort_limits))
            plot.data = (times, *np.ascontiguousarray(torques.T))


def sample_times(trajectory: Trajectory) -> Array:
    """Evenly spaced, and on both sides of each breakpoint, so that a step is drawn upright."""
    if trajectory.duration < _SAMPLES * _INSTANT:
        return np.array([0.0, 1.0])
    inner = trajectory.breakpoints[1:-1]
    even = np.linspace(0, trajectory.duration, _SAMPLES)
    return np.unique(np.hstack((even, inner - _INSTANT, inner)))


def peak_label(quantity: str, values: Array, limits: Limits) -> str:
    return _peak(values, getattr(limits, quantity.lower(), None))


def _peak(values: Array, limit: Array | None) -> str:
    if limit is None or not np.isfinite(limit).any():
        return ""
    return f"peak {(np.abs(values) / limit).max():.0%} of the limit"
