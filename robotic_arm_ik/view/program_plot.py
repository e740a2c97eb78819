"""A planned program over time: its steps, the tool's speed, the joints and the fingers."""

import io

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.planning.planner import Planner
from robotic_arm_ik.planning.torque_limits import torques_of
from robotic_arm_ik.programs import Program, ProgramPlan
from robotic_arm_ik.programs.actions import EditAction, GripAction
from robotic_arm_ik.view.plots import as_literal

_SAMPLES = 3000
_SHADES = ("#dbe7f5", "#f2f2f2")
_NARROWEST_LABEL = 0.012  # of the cycle time
_MOST_BANDS = 200
_NUDGE = 1e-5  # s, for the tool's speed by differences


def program_image(planner: Planner, program: Program, plan: ProgramPlan, file_format: str) -> bytes:
    picture = io.BytesIO()
    program_figure(planner, program, plan).savefig(picture, format=file_format, dpi=110)
    return picture.getvalue()


def program_figure(planner: Planner, program: Program, plan: ProgramPlan) -> Figure:
    arm, move = planner.arm, plan.trajectory
    times = np.linspace(0.0, move.duration, _SAMPLES)
    q, q_dot = move(times), move(times, 1)
    steps = (arm.fk(q + _NUDGE * q_dot) - arm.fk(q))[:, :3, 3]
    curves = {
        "tool speed (m/s)": (times, np.linalg.norm(steps, axis=1) / _NUDGE),
        "joints (rad or m)": (times, q),
        "joint speeds\n(% of limit)": (times, 100 * q_dot / planner.unscaled.limits.velocity),
    }
    if planner.check_torque or planner.payload.mass:
        curves["torques\n(% of limit)"] = (
            times,
            100 * _torques(planner, plan, times) / arm.effort_limits,
        )
    if len((fingers := _finger_positions(plan))[0]):
        curves["gripper (rad or m)"] = fingers
    figure = Figure(figsize=(13, 2.2 + 2 * len(curves)), constrained_layout=True)
    charts = figure.subplots(len(curves), sharex=True)
    for chart, (name, curve) in zip(charts, curves.items()):
        chart.plot(*curve, linewidth=1.3)
        chart.set_ylabel(name)
        chart.grid(axis="y", alpha=0.2)
        chart.margins(x=0)
    names = [as_literal(name) for name in arm.joint_names]
    charts[1].legend(charts[1].lines, names, loc="upper left", bbox_to_anchor=(1, 1), fontsize=8)
    charts[-1].set_xlabel("time (s)")
    _mark_steps(list(charts), program, plan)
    figure.suptitle(f"{as_literal(arm.robot.name)}: a cycle time of {plan.duration:.3f} s")
    return figure


def _torques(planner: Planner, plan: ProgramPlan, times: Array) -> Array:
    """With the load that is held at each time. They are NaN if the robot has no inertias."""
    assert planner.scene is not None
    move, scene, clock = plan.trajectory, planner.scene.copy(), 0.0
    torques = np.full((len(times), move.dof), np.nan)
    for action in plan.actions:
        during = (clock <= times) & (times <= clock + action.duration)
        if isinstance(action, EditAction):
            action.apply(scene, move(clock))
        elif during.any() and (torques_at := torques_of(planner.arm, planner.payload, scene, move)):
            torques[during] = torques_at(times[during])
        clock += action.duration
    return torques


def _finger_positions(plan: ProgramPlan) -> tuple[Array, Array]:
    corners, clock = [], 0.0
    for action in plan.actions:
        if isinstance(action, GripAction):
            end = action.position if action.expected is None else action.expected
            corners += [(clock, action.start), (clock + action.duration, end)]
        clock += action.duration
    if corners:
        corners = [(0.0, corners[0][1]), *corners, (clock, corners[-1][1])]
    times, positions = np.array(corners).reshape(-1, 2).T
    return times, positions


def _mark_steps(charts: list[Axes], program: Program, plan: ProgramPlan) -> None:
    """Shade the steps in turn, and name those that are wide enough above the first chart."""
    spans = [span for span in plan.timeline if span.end > span.start]
    shade, last_step = 1, 0
    for step, stage, start, end in spans:
        is_new, last_step = step != last_step, step
        shade ^= is_new
        for chart in charts if len(spans) <= _MOST_BANDS else ():
            chart.axvspan(start, end, facecolor=_SHADES[shade], edgecolor="white", zorder=0)
        if end - start >= _NARROWEST_LABEL * plan.duration:
            words = ": ".join(filter(None, (f"{step} {program.title(step):.24}" * is_new, stage)))
            middle, axes = ((start + end) / 2, 1.03), charts[0].get_xaxis_transform()
            charts[0].annotate(
                as_literal(words), middle, xycoords=axes, rotation=90, size=8, ha="center"
            )
