"""The vector collision checker: which of LANES configurations bring a sphere too near to a body.

The caller writes the checker's `q`, `margins` and `selected`, and calls `place_frames` and then
`free_lanes`.
"""

from robotic_arm_ik.base.jit import inlined, subroutine
from robotic_arm_ik.base.jit.lanes import (
    ALL_LANES,
    LANES,
    Lanes,
    LaneTable,
    first_lane,
    less,
    load_lanes,
    lowest,
)
from robotic_arm_ik.base.vectors import Vector, load
from robotic_arm_ik.collision.geometry.layout import NONE, Row
from robotic_arm_ik.collision.spheres.descent import against_boxes, against_primitive, against_tree
from robotic_arm_ik.collision.spheres.distances import to_core, to_point
from robotic_arm_ik.collision.spheres.kinematics import frame_at, load_vector
from robotic_arm_ik.collision.spheres.layout import Checker
from robotic_arm_ik.lie.frames import load_frame, relative, transform, untransform

_CHECK_WORK = 5  # a check that opens nothing takes about so many tests' time


@inlined
def _centre(ball: Row, frames: LaneTable) -> Vector:
    return transform(frame_at(frames, ball["frame"]), load(ball["centre"], 0))


@inlined
def _box_around(centre: Vector, radius: Lanes) -> tuple[Vector, Vector]:
    """The lowest and the highest corner of one box that holds the ball in every lane."""
    x, y, z = centre
    low = lowest(x - radius), lowest(y - radius), lowest(z - radius)
    return low, (-lowest(-x - radius), -lowest(-y - radius), -lowest(-z - radius))


@inlined
def _overlapping(boxes: LaneTable, block: int, low: Vector, high: Vector) -> int:
    """The mask of the obstacles in a block whose boxes overlap a given one."""
    lows, highs, mask = load_vector(boxes, 6 * block), load_vector(boxes, 6 * block + 3), ALL_LANES
    for axis in range(3):
        mask &= less(lows[axis], high[axis]) & less(low[axis], highs[axis])
    return mask


@inlined
def _lanes_near(obstacle: Row, centre: Vector, radius: Lanes) -> int:
    """The mask of the lanes in which a ball meets a primitive, or the box around another solid."""
    point, near = untransform(load_frame(obstacle["pose"], 0), centre), radius + obstacle["margin"]
    return less(to_core(point, obstacle["kind"], load(obstacle["half"], 0)), near * near)


@inlined
def _against_obstacle(
    checker: Checker, check: Row, index: int, margin: Lanes, live: int, each: bool
) -> int:
    obstacle = checker.obstacles[index]
    carrier = frame_at(checker.frames, check["first"]["frame"])
    pose = relative(load_frame(obstacle["pose"], 0), carrier)
    for row in range(check["start"], check["end"]):
        root, solid = checker.roots[row, 0], checker.roots[row, 1]
        if checker.exempt[solid, index]:
            continue
        if obstacle["tree"] != NONE:
            live = against_boxes(checker, root, obstacle, pose, margin, live, each)
        else:
            live = against_primitive(checker, root, obstacle, pose, margin, live, each)
    return live


@inlined
def _against_obstacles(checker: Checker, check: Row, margin: Lanes, live: int, each: bool) -> int:
    """First one box around all lanes against LANES obstacles at a time, then the ball itself."""
    centre, radius = _centre(check["first"], checker.frames), check["first"]["radius"] + margin
    low, high = _box_around(centre, radius)
    for block in range(len(checker.boxes) // 6):
        candidates = _overlapping(checker.boxes, block, low, high)
        checker.work[0] += 1
        while candidates and live:
            index = LANES * block + first_lane(candidates)
            candidates &= candidates - 1
            checker.work[0] += 1
            if live & _lanes_near(checker.obstacles[index], centre, radius):
                live = _against_obstacle(checker, check, index, margin, live, each)
    return live


@inlined
def _against_robot(checker: Checker, check: Row, margin: Lanes, live: int, each: bool) -> int:
    first, second, frames = check["first"], check["second"], checker.frames
    near = first["radius"] + second["radius"] + margin
    if live & less(to_point(_centre(first, frames), _centre(second, frames)), near * near):
        pose = relative(frame_at(frames, first["frame"]), frame_at(frames, second["frame"]))
        for row in range(check["start"], check["end"]):
            a, b = checker.roots[row, 0], checker.roots[row, 1]
            live = against_tree(checker, a, b, pose, margin, live, each)
    return live


@inlined
def free_lanes(checker: Checker, count: int, live: int, each: bool) -> int:
    """Return those of the `live` lanes that pass the first `count` of the selected checks.

    Unless `each` lane is asked about, one hit is enough for the answer 0.
    """
    # Numba compiles a callee anew for each constant, and these are then no constants.
    return _free_lanes(checker, count | 0, live | 0, bool(each))


@subroutine
def _free_lanes(checker: Checker, count: int, live: int, each: bool) -> int:
    for index in checker.selected[:count]:
        if not live:
            break
        check, margin = checker.checks[index], load_lanes(checker.margins, index)
        checker.work[0] += _CHECK_WORK
        if check["is_pair"]:
            live = _against_robot(checker, check, margin, live, each)
        else:
            live = _against_obstacles(checker, check, margin, live, each)
    return live
