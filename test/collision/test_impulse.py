import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from robotic_arm_ik import InputError
from robotic_arm_ik.collision import RigidBody, collide

X = (1, 0, 0)


def random_body(rng):
    root = rng.normal(size=(3, 3))
    return RigidBody(
        10 ** rng.uniform(-2, 2), root @ root.T + 0.01 * np.eye(3), *rng.normal(size=(3, 3))
    )


def momenta(*bodies):
    linear = [body.mass * body.velocity for body in bodies]
    angular = [
        np.cross(b.position, p) + b.inertia @ b.angular_velocity for b, p in zip(bodies, linear)
    ]
    return np.concatenate([sum(linear), sum(angular)])


def energy(*bodies):
    return (
        sum(
            b.mass * b.velocity @ b.velocity + b.angular_velocity @ b.inertia @ b.angular_velocity
            for b in bodies
        )
        / 2
    )


@pytest.mark.parametrize(("restitution", "speeds"), [(1, (1, 4)), (0.5, (1.5, 3)), (0, (2, 2))])
def test_worked_head_on_collision(restitution, speeds):
    after = collide(RigidBody(2, velocity=(3, 0, 0)), RigidBody(1), (0, 0, 0), X, restitution)
    assert (after.first.velocity[0], after.second.velocity[0]) == pytest.approx(speeds)
    assert after.impulse == pytest.approx(speeds[1])


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.integers(0, 2**32), st.floats(0, 1))
def test_momentum_is_kept_energy_is_lost_by_the_rule_and_speed_is_restituted(seed, restitution):
    rng = np.random.default_rng(seed)
    a, b, (point, normal) = random_body(rng), random_body(rng), rng.normal(size=(2, 3))
    closing = normal @ (a.velocity_at(point) - b.velocity_at(point)) / np.linalg.norm(normal)
    normal *= np.sign(closing) / np.linalg.norm(normal)
    after = collide(a, b, point, normal, restitution)
    assert momenta(after.first, after.second) == pytest.approx(momenta(a, b), abs=1e-9)
    parting = normal @ (after.second.velocity_at(point) - after.first.velocity_at(point))
    assert parting == pytest.approx(restitution * abs(closing), abs=1e-9)
    lost = (1 - restitution) * after.impulse * abs(closing) / 2
    assert energy(after.first, after.second) == pytest.approx(energy(a, b) - lost)
    assert collide(a, b, point, -normal, restitution).impulse == 0


def test_an_immovable_bat_keeps_its_speed():
    after = collide(RigidBody(velocity=(2, 0, 0)), RigidBody(1, velocity=(-1, 5, 0)), X, X, 1)
    assert after.first.velocity == pytest.approx([2, 0, 0])
    assert after.second.velocity == pytest.approx([5, 5, 0])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: collide(RigidBody(1), RigidBody(1), X, X, 1.01), "restitution"),
        (lambda: collide(RigidBody(1), RigidBody(1), X, X, -0.1), "restitution"),
        (lambda: collide(RigidBody(1), RigidBody(1), X, (0, 0, 0), 1), "normal"),
        (lambda: collide(RigidBody(), RigidBody(), X, X, 1), "immovable"),
        (lambda: RigidBody(0), "mass"),
        (lambda: RigidBody(np.nan), "mass"),
        (lambda: RigidBody(1, np.diag([1, 1, -1])), "positive definite"),
    ],
)
def test_bad_input_is_named(call, words):
    with pytest.raises(InputError, match=words):
        call()
