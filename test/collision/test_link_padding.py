"""A link's own padding counts against obstacles, and not against the other links."""

import numpy as np
import pytest
from support.arms import load, random_configurations
from support.scenes import scatter

from robotic_arm_ik import Planner
from robotic_arm_ik.collision import Box, Scene

ARM = load("industrial_arm")
PADDINGS = {"link_3": 0.05, "link_6": 0.03, "link_1": 0.005}


def test_each_gap_shrinks_by_the_larger_of_its_two_paddings():
    plain = Scene(ARM, padding=0.01)
    scatter(plain, 5)
    padded = plain.copy()
    padded._pad_links(PADDINGS)
    for q in random_configurations(ARM, 3):
        before, after = (
            {(c.first, c.second): c.distance for c in s.contacts(q, 9.0)} for s in (plain, padded)
        )
        assert before.keys() == after.keys()
        for (link, other), gap in before.items():
            extra = max(PADDINGS.get(link, 0) - 0.01, 0) * (other in plain.objects)
            assert after[link, other] == pytest.approx(gap - extra, abs=1e-6)


@pytest.mark.compiled
def test_a_detour_keeps_the_padding():
    plain, turn = Scene(ARM), np.eye(6)[0]
    plain.add("crate", Box((0.1, 0.1, 0.1)), ARM.fk(ARM.home + 0.8 * turn))
    padded = plain.copy()
    padded._pad_links({"link_6": 0.1})
    move = Planner(ARM, padded).plan(ARM.home + 1.6 * turn, ARM.home).trajectory
    near = [c for q in move(np.linspace(0, move.duration, 200)) for c in plain.contacts(q, 0.1)]
    assert ("link_6", "crate") not in {(contact.first, contact.second) for contact in near}
