"""The gaps between the arm and the bodies near it, and how fast the joints close each.

Two flat faces, or a corner of one mesh, have several nearest points, and a distance query gives
any one of them. Steering by that alone would rock the arm. So a point that has held the arm back
is kept for a while as a probe, and its own distance is measured as well.
"""

import math

from robotic_arm_ik.base.jit import inlined, kernel, subroutine
from robotic_arm_ik.base.jit.records import RecordArray
from robotic_arm_ik.base.vectors import (
    Vector,
    add_scaled,
    dot,
    load,
    norm,
    scale,
    store,
    subtract,
)
from robotic_arm_ik.collision.exact.bounding_volumes import volume_gap
from robotic_arm_ik.collision.exact.broad_phase import place_volume, solid_pose
from robotic_arm_ik.collision.exact.distance import is_convex_pair
from robotic_arm_ik.collision.exact.gjk import Gap, convex_gap
from robotic_arm_ik.collision.exact.penetration import signed_gap
from robotic_arm_ik.collision.exact.support import convex_core
from robotic_arm_ik.collision.geometry.layout import ALL_OBSTACLES, NONE, Row, SceneTables, Table
from robotic_arm_ik.lie.frames import (
    Frame,
    load_frame,
    relative,
    rotate,
    transform,
)
from robotic_arm_ik.model.forward_kinematics import forward_kinematics, point_jacobian
from robotic_arm_ik.servo.braking import stopping_time
from robotic_arm_ik.servo.state import CLEARANCE, MAX_GAPS, MAX_PROBES, State

_PROBE_LIFE = 0.5  # s
_SAME_POINT = 0.003  # m
_LOOK_AHEAD = 1.25  # horizons, so that a gap is known before it binds
_HULLS_SUFFICE = 3 * CLEARANCE


@inlined
def _keep_probes(state: State) -> None:
    """Make a probe of each point that bound the last step, in place of its twin or the oldest."""
    for probe in range(MAX_PROBES):
        state.probe_steps[probe] -= 1
    for gap in range(state.gaps):
        if not state.gap_binds[gap]:
            continue
        (first, second), point, place = state.gap_solids[gap], load(state.gap_points[gap], 0), 0
        for probe in range(MAX_PROBES):
            is_pair = (
                state.probe_solids[probe, 0] == first and state.probe_solids[probe, 1] == second
            )
            if is_pair and norm(subtract(load(state.probe_points[probe], 0), point)) < _SAME_POINT:
                place = probe
                break
            if state.probe_steps[probe] < state.probe_steps[place]:
                place = probe
        state.probe_solids[place, 0], state.probe_solids[place, 1] = first, second
        store(state.probe_points[place], 0, point)
        state.probe_steps[place] = int(_PROBE_LIFE / state.period) + 1


@subroutine
def _pose_in(frames: Table, solid: Row, frame: int) -> Frame:
    return relative(load_frame(frames[frame], 0), solid_pose(solid, frames))


@inlined
def _reach(state: State, frames: Table, at_rest: Table, solid: Row, frame: int) -> float:
    """Estimate how near a solid must be to something in a frame for their gap to matter."""
    now, then = _pose_in(frames, solid, frame), _pose_in(at_rest, solid, frame)
    turn = 0.0
    for axis in range(3):
        turn = max(turn, norm(subtract(then[0][axis], now[0][axis])))
    travel = norm(subtract(then[1], now[1])) + turn * solid["radius"]
    return 2.0 * CLEARANCE + _LOOK_AHEAD * travel * state.horizon / _coasting_time(state)


@inlined
def _coasting_time(state: State) -> float:
    """Return the time in which the present velocity would cover the braking distance."""
    return state.period + 0.5 * stopping_time(state, state.q_dot) + state.ramp_time


@subroutine
def _add_gap(
    state: State,
    tables: SceneTables,
    frames: Table,
    at_rest: Table,
    pair: tuple[int, int],
    gap: Gap,
) -> None:
    """Note a gap, given in the first solid's frame. If there is no room, drop the widest."""
    place = state.gaps
    if place == MAX_GAPS:
        place = 0
        for other in range(MAX_GAPS):
            if state.gap_widths[other] > state.gap_widths[place]:
                place = other
        if state.gap_widths[place] < gap[0]:
            return
    state.gaps = max(state.gaps, place + 1)
    a, b = tables.solids[pair[0]], tables.solids[pair[1]]
    pose = solid_pose(a, frames)
    point, normal = transform(pose, gap[1]), rotate(pose[0], gap[2])
    point_jacobian(tables.joints, frames, a["frame"], point, state.columns[: state.dof])
    point_jacobian(tables.joints, frames, b["frame"], point, state.other_columns[: state.dof])
    velocity: Vector = scale(normal, 0.0)
    for joint in range(state.dof):
        column = subtract(load(state.columns[joint], 3), load(state.other_columns[joint], 3))
        state.gap_rows[place, joint] = dot(normal, column)
        velocity = add_scaled(velocity, column, state.q_dot[joint])
    # Braking is straight for the joints, so for the point it curves, perhaps toward the body.
    carrier = load_frame(frames[b["frame"]], 0)
    rested = transform(carrier, transform(_pose_in(at_rest, a, b["frame"]), gap[1]))
    sag = dot(normal, subtract(rested, add_scaled(point, velocity, _coasting_time(state))))
    state.gap_widths[place], state.gap_speeds[place] = gap[0] - max(sag, 0.0), norm(velocity)
    state.gap_solids[place, 0], state.gap_solids[place, 1] = pair
    store(state.gap_points[place], 0, gap[1])
    state.gap_binds[place], state.narrowest = False, min(state.narrowest, gap[0])


@subroutine
def _gap(a: Row, b: Row, a_from_b: Frame, tables: SceneTables, scratch: Row, reach: float) -> Gap:
    """Return the `signed_gap`, or the hulls' gap where that is good enough to steer by."""
    margins = a["margin"] + b["margin"]
    hulls = convex_gap(
        convex_core(a), convex_core(b), a_from_b, tables.meshes.points, reach + margins, 0.0
    )
    width = hulls[0] - margins
    is_rough = a["is_link"] and (b["is_link"] or b["convex"]) and width > _HULLS_SUFFICE
    if width > reach or is_rough or (width > 0.0 and is_convex_pair(a, b)):
        return width, add_scaled(hulls[1], hulls[2], a["margin"]), hulls[2]
    return signed_gap(a, b, a_from_b, tables.meshes, scratch, reach)


@kernel
def find_gaps(
    states: RecordArray,
    tables: SceneTables,
    pairs: Table,
    memory: Table,
    at_rest: Table,
    dots: Table,
) -> float:
    """Fill in the state's gaps, and return the narrowest.

    `at_rest` is working memory for the joints' frames, and `dots` holds a solid of no size.
    """
    state, scratch = states[0], memory[0]
    frames, volumes, stack = scratch["frames"], scratch["volumes"], scratch["obstacle_nodes"]
    _keep_probes(state)
    state.gaps, state.narrowest, coasting = 0, math.inf, _coasting_time(state)
    for joint in range(state.dof):
        state.nearby[joint] = state.q[joint] + coasting * state.q_dot[joint]
    forward_kinematics(tables.joints, state.nearby, at_rest)
    forward_kinematics(tables.joints, state.q, frames)
    for index in range(len(tables.exempt)):
        place_volume(tables, scratch, index)

    for row in range(len(pairs)):
        first, second = pairs[row, 0], pairs[row, 1]
        a, in_tree = tables.solids[first], second == ALL_OBSTACLES
        reach = _reach(state, frames, at_rest, a, 0 if in_tree else tables.solids[second]["frame"])
        stack[0], size = 0, 1
        while size > 0:
            size -= 1
            volume = tables.obstacle_tree[stack[size]] if in_tree else volumes[second]
            if volume_gap(volumes[first], volume, tables.broad_phase, reach) > reach:
                continue
            if in_tree:
                if volume["child"] != NONE:
                    stack[size], stack[size + 1] = volume["child"], volume["child"] + 1
                    size += 2
                    continue
                second = volume["item"]
                if tables.exempt[first, second]:
                    continue
            b = tables.solids[second]
            a_from_b = relative(solid_pose(a, frames), solid_pose(b, frames))
            gap = _gap(a, b, a_from_b, tables, scratch, reach)
            if gap[0] <= reach:
                _add_gap(state, tables, frames, at_rest, (first, second), gap)

    for probe in range(MAX_PROBES):
        if state.probe_steps[probe] > 0:
            first, second = state.probe_solids[probe, 0], state.probe_solids[probe, 1]
            a, b, point = (
                tables.solids[first],
                tables.solids[second],
                load(state.probe_points[probe], 0),
            )
            reach = _reach(state, frames, at_rest, a, b["frame"])
            axes, origin = relative(solid_pose(a, frames), solid_pose(b, frames))
            gap = _gap(dots[0], b, (axes, subtract(origin, point)), tables, scratch, reach)
            if 0.0 < gap[0] <= reach:
                _add_gap(state, tables, frames, at_rest, (first, second), (gap[0], point, gap[2]))
    return state.narrowest
