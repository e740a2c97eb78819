"""The switches and buttons that move the arm. They stay in sight above the tabs."""

from functools import partial

import viser

from robotic_arm_ik.view.backend import Stoppable
from robotic_arm_ik.view.panels.widgets import Widgets, set_value
from robotic_arm_ik.view.session import Session


class MoveControls:
    def __init__(self, widgets: Widgets, session: Session) -> None:
        self._session, backend = session, session.backend
        widgets.row(2 + backend.has_servo)
        self._follows = widgets.checkbox(
            "Live" if backend.is_real else "Follow",
            session.follow_target,
            partial(setattr, session, "follow_target"),
            "The arm moves as the target is dragged; without it, only on Move",
        )
        hint = "A blocked move goes around the obstacles"
        self._detours = widgets.checkbox("Detours", backend.detours, session.set_detours, hint)
        if backend.has_servo:
            hint = "The arm follows by the servo, which slides along whatever is in its way"
            widgets.checkbox("Servo", False, session.set_servo, hint)
        widgets.row(3 if isinstance(backend, Stoppable) else 2)
        self._move = widgets.button("Move", session.move)
        self._replay: viser.GuiButtonHandle | None = None
        if isinstance(backend, Stoppable):
            # A stop must not wait behind a job that compiles.
            widgets.button("Stop", backend.stop, at_once=True, color="red")
            widgets.button("Resume", backend.resume, color="gray")
        else:
            self._replay = widgets.button("Replay", session.replay, color="gray")

    def show(self, may_move: bool) -> None:
        session = self._session
        set_value(self._follows, session.follow_target)
        set_value(self._detours, session.backend.detours)
        self._move.disabled = not (may_move and session.target.chosen)
        if self._replay is not None:
            self._replay.disabled = not (may_move and session.can_replay)
