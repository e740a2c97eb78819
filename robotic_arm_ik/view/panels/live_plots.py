"""A move's position, derivatives and torque, as live plots in a panel of the browser view."""

from collections.abc import Callable
from functools import partial
from itertools import cycle
from typing import NamedTuple

import numpy as np
import viser

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.model.arm import Arm
from robotic_arm_ik.model.inverse_dynamics import has_inertias
from robotic_arm_ik.trajectory.trajectory import Trajectory
from robotic_arm_ik.view.curves import Curves, curves_of, torque_curves
from robotic_arm_ik.view.panels.charts import COLORS, chart
from robotic_arm_ik.view.panels.html_snippets import caption, legend, plots, time_cursor

_DERIVATIVES = ("Position", "Velocity", "Acceleration", "Jerk", "Snap", "Crackle", "Pop")
_POWERS = ("", "/s", "/s²", "/s³", "/s⁴", "/s⁵", "/s⁶")
_WIDTH = 260  # px


class _Quantity(NamedTuple):
    name: str
    units: str
    curves: Callable[[Trajectory], Curves]
    limit: Array | None


class LivePlots:
    def __init__(self, gui: viser.GuiApi, arm: Arm) -> None:
        self._legend = legend(arm.joint_names, cycle(COLORS))
        self._tabs, self._cursor = [], gui.add_html("")
        panel, quantities = gui.add_panel(), _quantities(arm)
        for label, shown in (
            ("Motion", quantities[:4]),
            ("Snap to pop", quantities[4:7]),
            ("Torque", quantities[7:]),
        ):
            if shown:
                with panel.add_tab(label):
                    self._tabs.append((gui.add_html(""), shown))
        panel.dock_left()
        panel.set_width(_WIDTH)

    def show(
        self, trajectory: Trajectory, compared: Trajectory | None = None, key: str = ""
    ) -> None:
        """`compared` is drawn dashed on the same axes, and `key` says which is which."""
        for tab, quantities in self._tabs:
            figures = (_figure(quantity, trajectory, compared) for quantity in quantities)
            tab.content = plots(self._legend, key, figures)

    def show_time(self, share: float | None) -> None:
        """Draws a line through all plots, at this share of their duration."""
        self._cursor.content = "" if share is None else time_cursor(share)


def _quantities(arm: Arm) -> list[_Quantity]:
    kinds = dict.fromkeys(arm.robot.joints[name].kind == "prismatic" for name in arm.joint_names)
    quantities = [
        _Quantity(
            name,
            " or ".join(("m" if slides else "rad") + power for slides in kinds),
            partial(curves_of, order=order),
            getattr(arm.limits, name.lower(), None),
        )
        for order, (name, power) in enumerate(zip(_DERIVATIVES, _POWERS))
    ]
    if has_inertias(arm):
        units = " or ".join("N" if slides else "N·m" for slides in kinds)
        torques = partial(torque_curves, arm=arm)
        quantities.append(_Quantity("Unloaded", units, torques, arm.effort_limits))
    return quantities


def _figure(quantity: _Quantity, trajectory: Trajectory, compared: Trajectory | None) -> str:
    curves, peak = quantity.curves(trajectory), ""
    if len(curves.spike_times):
        peak = "↑ unbounded"
    elif quantity.limit is not None and np.isfinite(quantity.limit).any():
        peak = f"{(np.abs(curves.values) / quantity.limit).max():.0%} of the limit"
    drawing, scale = chart(curves, quantity.curves(compared) if compared else None)
    return caption(quantity.name, scale + quantity.units, peak) + drawing
