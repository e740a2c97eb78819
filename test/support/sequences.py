"""Random sequences, and checks on a sequence's plan that share no code with its planner."""

import numpy as np
from scipy.spatial import cKDTree

from robotic_arm_ik import lie
from robotic_arm_ik.planning import MoveC, MoveJ, MoveL
from robotic_arm_ik.trajectory.limit_check import discontinuities, first_violation
from robotic_arm_ik.trajectory.points import controller_points, interpolate


def down(x, y, z=0.3, yaw=0.0):
    """A pose with the tool pointing down."""
    return lie.pose((x, y, z), rpy=(np.pi, 0, yaw))


def square(**options):
    """Lines round a square of 0.1 m, from `down(0.5, 0)` and back to it."""
    corners = (0.6, 0), (0.6, 0.1), (0.5, 0.1), (0.5, 0)
    return [MoveL(down(*corner), **options) for corner in corners]


def tool_positions(arm, move, times):
    return arm.fk(move(times))[:, :3, 3]


def tool_speeds(arm, move, times, step=1e-5):
    """By central differences."""
    shifts = tool_positions(arm, move, times + step) - tool_positions(arm, move, times - step)
    return np.linalg.norm(shifts, axis=1) / (2 * step)


def circle_through(a, b, c):
    """The centre and the unit normal, from the three planes that the centre lies in."""
    normal = np.cross(b - a, c - b)
    planes = np.array([b - a, c - b, normal])
    centre = np.linalg.solve(planes, [(b @ b - a @ a) / 2, (c @ c - b @ b) / 2, normal @ a])
    return centre, normal / np.linalg.norm(normal)


def points_along(move, start, count):
    """Points on the line or arc of a tool move from the point `start`."""
    end = move.pose[:3, 3]
    if isinstance(move, MoveL):
        return np.linspace(start, end, count)
    centre, normal = circle_through(start, move.via if move.via.ndim == 1 else move.via[:3, 3], end)
    x = start - centre
    y = np.cross(normal, x)
    angles = np.linspace(0, np.arctan2((end - centre) @ y, (end - centre) @ x) % (2 * np.pi), count)
    return centre + np.outer(np.cos(angles), x) + np.outer(np.sin(angles), y)


def assert_playable(planner, plan):
    """Within the limits and continuous in acceleration, also as a controller interpolates it."""
    assert plan, plan.message
    move, limits = plan.trajectory, planner.limits
    assert first_violation(move, limits) is None
    for order in range(3):
        assert abs(discontinuities(move, order)).max(initial=0) < 1e-6
    assert abs(move.states(np.array([0.0, move.duration]), 3)[1:]).max() < 1e-6
    played = interpolate(controller_points(move, limits))
    assert first_violation(played, limits) is None
    times = np.linspace(0, move.duration, 500)
    assert abs(played(times) - move(times)).max() < 1e-5


def assert_on_path(arm, plan, moves, start):
    """Outside the radii, each step is on its own path. A MoveJ's goal must be joint values."""
    move, ends = plan.trajectory, [0.0, *plan.step_ends]
    corners = [arm.fk(start)[:3, 3], *(_end_position(arm, each) for each in moves)]
    radii = [0.0, *(each.blend for each in moves[:-1]), 0.0]
    for index, each in enumerate(moves):
        times = np.linspace(ends[index], ends[index + 1], 100)
        points = tool_positions(arm, move, times)
        gaps = [np.linalg.norm(points - corners[k], axis=1) - radii[k] for k in (index, index + 1)]
        assert gaps[1][-1] < 1e-4
        outside = np.minimum(*gaps) > 1e-5
        if not outside.any():
            continue
        if isinstance(each, MoveJ):
            offsets = move(times[outside]) - each.goal
            across = np.linalg.svd(offsets, compute_uv=False)[1:]
            assert across.max(initial=0) < 2e-5, "not on one line to the goal"
        else:
            wanted = points_along(each, corners[index], 20_000)
            tree = cKDTree(wanted, balanced_tree=False)
            assert tree.query(points[outside])[0].max() < 1e-4


def assert_speeds_are_held(arm, plan, moves):
    """Within 2%, but for the stretches that the plan names, and ramps where the speed changes."""
    ends, wanted = [0.0, *plan.step_ends], [getattr(each, "speed", None) for each in moves]
    for index, speed in enumerate(wanted):
        if speed is None:
            continue
        times = np.linspace(ends[index], ends[index + 1], 200)
        speeds = tool_speeds(arm, plan.trajectory, times)
        assert speeds.max() < 1.02 * speed
        is_slow, rises = speeds < 0.98 * speed, np.diff(speeds)
        points = tool_positions(arm, plan.trajectory, times)
        if index == 0 or wanted[index - 1] != speed or moves[index - 1].blend == 0:
            is_near = _is_near(points, arm, moves[index - 1]) & (index > 0)
            is_slow[: np.append((rises < 0) & ~is_near[:-1], True).argmax() + 1] = False
        if wanted[index + 1 : index + 2] != [speed] or moves[index].blend == 0:
            is_near = _is_near(points, arm, moves[index])
            is_slow[-np.append(((rises > 0) & ~is_near[1:])[::-1], True).argmax() - 1 :] = False
        for slowdown in plan.slowdowns:
            is_slow &= (times < slowdown.start) | (times > slowdown.end)
        assert not is_slow.any(), f"step {index} at {times[is_slow][0]} s: {speeds[is_slow].min()}"


def _end_position(arm, move):
    return (arm.fk(move.goal) if isinstance(move, MoveJ) else move.pose)[:3, 3]


def _is_near(points, arm, move):
    return np.linalg.norm(points - _end_position(arm, move), axis=1) < move.blend


def random_moves(arm, start, rng, count, spread=0.25):
    """Moves of all kinds, with all sorts of radii, to places near `start`."""
    moves, speed = [], rng.choice([0.01, 0.08, 0.3])
    for _ in range(count):
        goal, via = start + rng.uniform(-spread, spread, (2, arm.dof))
        options = {"blend": rng.choice([0, 0.0005, 0.01, 0.01, 0.05, 1.0])}
        options["speed_scale"] = rng.choice([1.0, 1.0, 1.0, 0.5])
        kind = rng.integers(4)
        if kind == 0:
            moves.append(MoveJ(goal.clip(arm.limits.lower, arm.limits.upper), **options))
            continue
        options["speed"] = speed if rng.random() < 0.8 else None
        if kind == 1:
            via = arm.fk(via) if rng.random() < 0.5 else arm.fk(via)[:3, 3]
            moves.append(MoveC(via, arm.fk(goal), **options))
        else:
            moves.append(MoveL(arm.fk(goal), **options))
    return moves
