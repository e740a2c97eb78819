"""viser's inputs, wired so that what they ask for is done in the page's own loop."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
import viser

from robotic_arm_ik.base.arrays import Array
from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.view.panels.html_snippets import row

Job = Callable[[], None]

_TYPING_PAUSE = 0.4  # s without a key, after which a number counts
_UNFINISHED = ("", "-", "+", ".", "-.", "+.")


class Widgets:
    """Each input becomes a job for `later`, which runs it outside viser's thread."""

    def __init__(self, gui: viser.GuiApi, later: Callable[[Job], None]) -> None:
        self.gui, self.later = gui, later
        self._number_fields: list[NumberFields] = []

    def row(self, count: int) -> viser.GuiHtmlHandle:
        """Puts the next `count` inputs side by side."""
        return self.gui.add_html(row(count))

    def button(
        self, label: str, job: Job, at_once: bool = False, **looks: Any
    ) -> viser.GuiButtonHandle:
        button = self.gui.add_button(label, **looks)

        @button.on_click
        async def _(_: Any) -> None:
            if at_once:
                job()
            else:
                self.later(job)

        return button

    def checkbox(
        self, label: str, value: bool, take: Callable[[bool], None], hint: str
    ) -> viser.GuiCheckboxHandle:
        box = self.gui.add_checkbox(label, value, hint=hint)
        self.on_change(box, take)
        return box

    def choice(self, label: str, options: Iterable[str], take: Callable[[str], None]) -> Any:
        choice = self.gui.add_dropdown(label, list(options))
        self.on_change(choice, take)
        return choice

    def numbers(
        self, labels: Sequence[str], decimals: int, take: Callable[[Array], None]
    ) -> "NumberFields":
        self.row(len(labels))
        self._number_fields.append(NumberFields(self.gui, labels, decimals, take))
        return self._number_fields[-1]

    def take_typed(self, at_once: bool) -> None:
        """Passes on the numbers that were typed, once the typing has paused or else `at_once`."""
        for fields in self._number_fields:
            fields.take_typed(at_once)

    def on_change(self, control: Any, take: Callable[[Any], None]) -> None:
        async def on_update(event: Any) -> None:
            if event.client is not None:  # not our own `show`
                self.later(partial(take, control.value))

        control.on_update(on_update)


class NumberFields:
    """Numbers in text fields. viser's own number field rewrites "-0" and "0." as they are typed.

    A field shows a rounded number. Unless it is edited, `take` gets the exact one.
    """

    def __init__(
        self,
        gui: viser.GuiApi,
        labels: Sequence[str],
        decimals: int,
        take: Callable[[Array], None],
    ) -> None:
        self._decimals, self._take = decimals, take
        self._fields = [gui.add_text(label, "") for label in labels]
        self._texts, self.values = [""] * len(labels), np.zeros(len(labels))
        self._typed_at = math.inf
        for field in self._fields:
            field.on_update(self._on_key)

    async def _on_key(self, event: Any) -> None:
        if event.client is not None:
            self._typed_at = time.monotonic()

    def show(self, values: Array, labels: Sequence[str] | None = None) -> None:
        """With `labels`, only so many fields are in use."""
        self.values, self._typed_at = np.array(values, dtype=float), math.inf
        self._texts = [f"{round(value, self._decimals) + 0.0:g}" for value in self.values.tolist()]
        for field, text in zip(self._fields, self._texts):
            set_value(field, text)
        if labels is not None:
            for index, field in enumerate(self._fields):
                field.visible = index < len(labels)
            for field, label in zip(self._fields, labels):
                field.label = label

    def take_typed(self, at_once: bool) -> None:
        if self._typed_at == math.inf:
            return
        texts = [field.value.strip() for field in self._fields[: len(self.values)]]
        is_typing = time.monotonic() - self._typed_at < _TYPING_PAUSE
        if not at_once and (is_typing or any(text in _UNFINISHED for text in texts)):
            return
        self._typed_at, before = math.inf, self.values
        try:
            self.values = np.array(
                [
                    value if text == shown else _number(field.label, text)
                    for field, text, shown, value in zip(self._fields, texts, self._texts, before)
                ]
            )
            self._texts = texts
            self._take(self.values)
        except InputError:
            self.show(before)
            raise


def _number(label: str, text: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise InputError(f"{label} must be a number such as -0.25, not {text!r:.40}")


def set_value(control: Any, value: object) -> None:
    if control.value != value:
        control.value = value
