"""The tab that loads a program and goes along its timeline."""

from functools import partial

import viser

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.text_files import as_text
from robotic_arm_ik.base.yaml_files import MAX_YAML_BYTES
from robotic_arm_ik.formats.programs import parse_program
from robotic_arm_ik.view.panels.html_snippets import bare_slider, note
from robotic_arm_ik.view.panels.widgets import Widgets, set_value
from robotic_arm_ik.view.timeline import Timeline

_HINT = "A program is only shown here, and no arm moves. If it names files, give it to the command."
_NOTCHES = 1000


class ProgramTab:
    def __init__(self, widgets: Widgets, timeline: Timeline) -> None:
        self._timeline, gui = timeline, widgets.gui
        gui.add_html(note(_HINT))
        upload = gui.add_upload_button("Load a program", mime_type=".yaml,.yml")

        @upload.on_upload
        async def _(_: object) -> None:
            widgets.later(partial(self._load, upload.value))

        with gui.add_folder("Timeline", visible=False) as self._controls:
            gui.add_html(bare_slider())
            self._slider = gui.add_slider("", 0, _NOTCHES, 1, 0, marks=())
            widgets.on_change(self._slider, self._on_slider)
            widgets.row(3)
            widgets.button("Previous", partial(timeline.skip, False), color="gray")
            self._play = widgets.button("Play", timeline.play_or_pause)
            widgets.button("Next", partial(timeline.skip, True), color="gray")
        self._close = widgets.button("Close", timeline.close, color="gray", visible=False)
        self._notch = 0  # the slider's, as last set or heard

    def _load(self, file: viser.UploadedFile) -> None:
        if len(file.content) > MAX_YAML_BYTES:
            raise InputError(
                f"{file.name}: is larger than the limit of {MAX_YAML_BYTES / 1e6:g} MB"
            )
        self._timeline.load(partial(parse_program, as_text(file.content), file.name))

    def _on_slider(self, notch: int) -> None:
        if planned := self._timeline.planned:
            self._notch = notch
            self._timeline.seek(planned.duration * (notch / _NOTCHES))

    def show(self) -> None:
        timeline, planned = self._timeline, self._timeline.planned
        self._controls.visible = planned is not None
        self._close.visible = planned is not None or timeline.is_shown
        self._play.label = "Pause" if timeline.is_playing else "Play"
        notch = (
            round(_NOTCHES * timeline.time / planned.duration)
            if planned and planned.duration
            else 0
        )
        if notch != self._notch:  # or it would be pulled from under the pointer
            self._notch = notch
            set_value(self._slider, notch)
