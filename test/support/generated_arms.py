"""Random arms of each kinematic family, as URDF text from `base_link` to `tool0`.

A family is drawn as joint axes in one frame. The file then hides that tidy layout: each joint
gets an arbitrary frame, somewhere along its axis, and the arm an arbitrary mounting and zero.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from robotic_arm_ik import Arm
from robotic_arm_ik.model.parsers.urdf import parse_robot

X, Y, Z = np.eye(3)


@dataclass
class Axis:
    direction: np.ndarray
    point: np.ndarray
    kind: str = "revolute"
    opposes: int | None = None  # a mimic joint that undoes the joint with this index


def _length(rng):
    return rng.uniform(0.25, 0.5)


def _offset(rng):
    return rng.choice([-1, 1]) * rng.uniform(0.04, 0.12)


def _anywhere(rng):
    return Axis(Rotation.random(random_state=rng).apply(Z), rng.uniform(-0.3, 0.3, 3))


def _yaw_and_pitches(rng, count):
    axes = [Axis(Z, 0 * Z), Axis(Y, _offset(rng) * X + _length(rng) * Z)]
    for _ in range(count - 1):
        axes.append(Axis(Y, axes[-1].point + _length(rng) * X + _offset(rng) * (Y + Z) / 2))
    return axes


def _wrist(centre):
    return [Axis(X, centre), Axis(Y, centre), Axis(X, centre)]


def planar(rng):
    return [Axis(Z, point) for point in np.cumsum([_length(rng) * X for _ in range(3)], axis=0)]


def scara(rng):
    axes = planar(rng)
    axes.insert(rng.integers(4), Axis(Z, 0 * Z, "prismatic"))
    return axes


def yaw_planar(rng):
    return _yaw_and_pitches(rng, 3)


def yaw_planar_roll(rng):
    axes = _yaw_and_pitches(rng, 3)
    return [*axes, Axis(X, axes[-1].point + 0.1 * X + _offset(rng) * Z / 4)]


def palletizer(rng):
    *axes, wrist = _yaw_and_pitches(rng, 3)
    level = [Axis(Y, wrist.point, opposes=1), Axis(Y, wrist.point, opposes=2)]
    return [*axes, *level, Axis(Z, wrist.point + 0.1 * X)]


def spherical_wrist(rng):
    *axes, wrist = _yaw_and_pitches(rng, 3)
    return axes + _wrist(wrist.point)


def skew_spherical_wrist(rng):
    return [_anywhere(rng) for _ in range(3)] + _wrist(_length(rng) * (X + Z))


def spherical_shoulder(rng):
    return spherical_wrist(rng)[::-1]


def three_parallel(rng):
    axes = _yaw_and_pitches(rng, 3)
    centre = axes[-1].point + _offset(rng) * Y + _offset(rng) * Z
    return [*axes, Axis(Z, centre), Axis(Y, centre)]


def three_parallel_offset(rng):
    axes = three_parallel(rng)
    axes[5].point = axes[5].point + _offset(rng) * X
    return axes


def offset_wrist(rng):
    axes = spherical_wrist(rng)
    axes[5].point = axes[5].point + _offset(rng) * Y
    return axes


def general(rng):
    return [_anywhere(rng) for _ in range(6)]


def swivel(rng):
    shoulder = _length(rng) * Z
    elbow = shoulder + _length(rng) * Z
    wrist = elbow + _length(rng) * Z
    ball = [[Axis(Z, centre), Axis(Y, centre), Axis(Z, centre)] for centre in (shoulder, wrist)]
    return [*ball[0], Axis(Y, elbow + rng.integers(2) * _offset(rng) * X), *ball[1]]


def offset_seven(rng):
    axes = swivel(rng)
    axes[6].point = axes[6].point + _offset(rng) * X
    return axes


def rail(rng):
    return [Axis(Y, 0 * Z, "prismatic"), *three_parallel(rng)]


def torso(rng):
    return [Axis(X, 0.3 * Y), *swivel(rng)]


def telescope(rng):
    """Has no closed form here."""
    axes = spherical_wrist(rng)
    axes[2] = Axis(X, axes[2].point, "prismatic")
    return axes


FAMILIES = {
    draw.__name__: draw
    for draw in (
        *(planar, scara, yaw_planar, yaw_planar_roll, palletizer),
        *(spherical_wrist, skew_spherical_wrist, three_parallel, three_parallel_offset),
        *(spherical_shoulder, offset_wrist, general, swivel, offset_seven, rail, torso, telescope),
    )
}


def generated_arm(family, seed=0, error=0.0):
    return Arm(parse_robot(generated_urdf(family, seed, error)))


def generated_urdf(family, seed=0, error=0.0):
    """An arm of `family`, each axis out of true by about `error` radians and `error` / 4 metres."""
    rng = np.random.default_rng(seed)
    axes = FAMILIES[family](rng)
    tip = _frame(rng, axes[-1].point + rng.uniform(0.05, 0.1, 3))
    mounting = _frame(rng, rng.uniform(-0.2, 0.2, 3))
    leaders = {axis.opposes for axis in axes}
    parts = ['<link name="base_link"/>']
    parent, parent_frame = "base_link", np.linalg.inv(mounting)
    for index, axis in enumerate(axes):
        direction = axis.direction + error * rng.uniform(-1, 1, 3)
        direction /= np.linalg.norm(direction)
        point = axis.point + error / 4 * rng.uniform(-1, 1, 3)
        frame = _frame(rng, point + rng.uniform(-0.1, 0.1) * direction)
        local_axis = frame[:3, :3].T @ direction
        origin = np.linalg.inv(parent_frame) @ frame
        if axis.opposes is None and index not in leaders:
            local_axis *= rng.choice([-1, 1])
            if axis.kind == "revolute":
                zero = Rotation.from_rotvec(rng.uniform(-1, 1) * local_axis)
                origin[:3, :3] = origin[:3, :3] @ zero.as_matrix()
        details = f'<axis xyz="{_numbers(local_axis)}"/>{_limit(rng, axis)}'
        if axis.opposes is not None:
            details += f'<mimic joint="joint_{axis.opposes + 1}" multiplier="-1"/>'
        link = f"link_{index + 1}"
        parts.append(_joint(f"joint_{index + 1}", axis.kind, parent, link, origin, details))
        parent, parent_frame = link, frame
    parts.append(_joint("flange", "fixed", parent, "tool0", np.linalg.inv(parent_frame) @ tip, ""))
    return "\n".join([f'<robot name="{family}_{seed}">', *parts, "</robot>"])


def _frame(rng, position):
    frame = np.eye(4)
    frame[:3, :3] = Rotation.random(random_state=rng).as_matrix()
    frame[:3, 3] = position
    return frame


def _limit(rng, axis):
    below, above = rng.uniform(0.2, 0.8, 2) if axis.kind == "prismatic" else rng.uniform(2, 3.6, 2)
    return f'<limit lower="{-below}" upper="{above}" velocity="2" effort="50"/>'


def _joint(name, kind, parent, child, origin, details):
    rpy = Rotation.from_matrix(origin[:3, :3]).as_euler("xyz")
    return (
        f'<link name="{child}"/>\n<joint name="{name}" type="{kind}">'
        f'<parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{_numbers(origin[:3, 3])}" rpy="{_numbers(rpy)}"/>{details}</joint>'
    )


def _numbers(values):
    return " ".join(repr(float(value)) for value in values)
