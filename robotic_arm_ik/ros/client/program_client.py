"""Sends the nodes a program as text."""

import os
import re
from collections.abc import Sequence
from typing import TypeAlias

from builtin_interfaces.msg import Time
from std_msgs.msg import String

from robotic_arm_ik.base.errors import InputError
from robotic_arm_ik.base.text_files import FilePath
from robotic_arm_ik.formats.programs.reader import Header
from robotic_arm_ik.formats.programs.writer import format_program, program_text, with_header
from robotic_arm_ik.programs.program import Program
from robotic_arm_ik.programs.steps import Step
from robotic_arm_ik.ros.client.client_node import ClientNode
from robotic_arm_ik.ros.client.job import Job
from robotic_arm_ik.ros.client.requester import Requester
from robotic_arm_ik.ros.runtime.node import RELIABLE

Steps: TypeAlias = Program | Sequence[Step] | FilePath

_PLACEHOLDER = (2_147_483_647, 999_999_999)
_PLACE = re.compile(r"\bprogram:(\d+): ")  # how the nodes name a line of the text


class ProgramClient:
    def __init__(self, node: ClientNode, requester: Requester) -> None:
        self._requester = requester
        self._publisher = node.create_publisher(String, "program", RELIABLE)

    def start(
        self,
        program: Steps,
        frame: str = "",
        joint_names: Sequence[str] = (),
        plan_only: bool = False,
    ) -> Job:
        """The job's messages name a file's own lines. Steps that came as objects have none."""
        if isinstance(program, str | os.PathLike):
            if frame:
                raise InputError("a program file names its own frame, with the key `frame`")
            text, path = program_text(program), os.fspath(program)
        else:
            text, path = format_program(program, frame, joint_names), ""

        # A long text takes a while to go through, and its stamp must not grow old meanwhile.
        text = with_header(text, Header(_PLACEHOLDER, plan_only))

        def stamped(stamp: Time) -> String:
            return String(data=text.replace(str([*_PLACEHOLDER]), str([stamp.sec, stamp.nanosec])))

        def reword(message: str) -> str:
            return _PLACE.sub(lambda line: f"{path}:{line[1]}: " if path else "", message)

        publishers = [self._publisher, self._requester.cancels]
        return self._requester.send(publishers, stamped, reword=reword)
