"""Program files: the steps of `programs` as YAML."""

from robotic_arm_ik.formats.programs.reader import parse_program, read_program
from robotic_arm_ik.formats.programs.writer import format_program, program_text

__all__ = ["format_program", "parse_program", "program_text", "read_program"]
