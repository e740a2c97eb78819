"""While another group moves, the arm does not."""

from contextlib import ExitStack

import pytest
from support.arms import load
from support.program_rig import ProgramRig
from support.rig import Rig, states

from robotic_arm_ik.collision import Scene
from robotic_arm_ik.execution.giving_way import giving_way
from robotic_arm_ik.planning.outcome import RefusalError
from robotic_arm_ik.programs import Grip

ARM = load("industrial_arm")
GOAL = ARM.home + 0.1


def test_a_move_that_was_being_planned_is_refused_until_the_other_group_is_done():
    rig = Rig(ARM)
    with ExitStack() as stack:
        (refusal,) = rig.go(GOAL, lambda: stack.enter_context(giving_way(rig.executor, "hand")))
        assert refusal.code == "arm_moving"
        assert refusal.message.startswith("hand is moving")
        assert rig.executor.resting_command() == pytest.approx(ARM.home)  # for a streamed gripper
    outcomes = rig.go(GOAL)
    rig.settle()
    assert states(outcomes) == ["accepted", "succeeded"]


@pytest.mark.parametrize("hindrance", ["arm is moving", "resume", "hand is moving", "lags"])
def test_another_group_moves_only_if_the_arm_could(hindrance):
    rig = Rig(ARM)
    with ExitStack() as stack:
        {
            "arm is moving": lambda: rig.go(GOAL),
            "resume": rig.executor.stop,
            "hand is moving": lambda: stack.enter_context(giving_way(rig.executor, "hand")),
            "lags": lambda: setattr(rig.executor, "scene_problem", lambda: "the scene lags"),
        }[hindrance]()
        with pytest.raises(RefusalError, match=hindrance):
            stack.enter_context(giving_way(rig.executor, "second arm"))


def test_a_program_does_not_begin_with_a_grip_meanwhile():
    rig = ProgramRig(Scene(load("desk_arm")))
    with giving_way(rig.executor, "second arm"):
        assert rig.run_program([Grip(0.01)]).code == "arm_moving"
    assert rig.run_program([Grip(0.01)]).success


def test_a_stop_keeps_a_second_arm_from_starting():
    first, second = Rig(ARM), Rig(ARM)
    with giving_way(first.executor, "second arm", second.executor.stop):
        outcomes = second.go(GOAL, while_planning=first.executor.stop)
    assert states(outcomes) == ["refused"]
    assert second.executor.latch == "stop was called"
