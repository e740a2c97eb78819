import pytest
from support.arms import load
from support.sequences import down

from robotic_arm_ik import Planner


@pytest.fixture(scope="module")
def arm():
    return load("industrial_arm")


@pytest.fixture(scope="module")
def planner(arm):
    return Planner(arm)


@pytest.fixture(scope="module")
def start(planner):
    """The tool points down, at (0.5, 0, 0.3)."""
    return planner.solver.solve(down(0.5, 0)).q
