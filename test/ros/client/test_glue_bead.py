import time

import numpy as np
import pytest
from support.arms import load

from examples import glue_bead
from examples.glue_bead import CENTRE, CORNER_RADIUS, LENGTH, NOZZLE_GAP, SPEED, WIDTH
from robotic_arm_ik.ros import ArmClient

pytestmark = pytest.mark.compiled


def test_the_bead_is_laid_on_its_outline_at_a_steady_speed(processes, probe, namespace):
    arm = load("industrial_arm")
    processes.start_graph(namespace=namespace)
    processes.wait_ready()
    probe.joints(arm)
    with ArmClient(namespace) as client:
        began = time.time()
        glue_bead.glue(client)
    probe.joints(arm)
    times, rows = probe.trace(arm, began)
    points = arm.fk(rows)[:, :3, 3] - CENTRE
    assert points[-1] == pytest.approx((0, -WIDTH / 2, glue_bead.CLEARANCE), abs=1e-4)

    is_gluing = abs(points[:, 2] - NOZZLE_GAP) < 1e-5
    is_gluing &= np.hypot(points[:, 0], points[:, 1] + WIDTH / 2) > 0.01  # not starting or stopping
    times, points = times[is_gluing], points[is_gluing, :2]
    beyond_inner = (abs(points) - np.array([LENGTH, WIDTH]) / 2 + CORNER_RADIUS).clip(min=0)
    assert np.linalg.norm(beyond_inner, axis=1) == pytest.approx(CORNER_RADIUS, abs=1e-4)
    way = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    outline = 2 * (LENGTH + WIDTH) - (8 - 2 * np.pi) * CORNER_RADIUS
    assert way[-1] == pytest.approx(outline - 0.02, abs=0.02)
    marks = np.linspace(times[0], times[-1], 12)
    assert np.diff(np.interp(marks, times, way)) / np.diff(marks) == pytest.approx(SPEED, rel=0.02)
