"""Writes status-codes.md from the enum: `python -m docs.make_status_codes`."""

from pathlib import Path

from robotic_arm_ik.base.status import Status

PAGE = Path(__file__).with_name("status-codes.md")

INTRODUCTION = """# Status codes

<!-- Written by `python -m docs.make_status_codes`; edit robotic_arm_ik/base/status.py. -->

A code says why a request ended as it did. It is the `status` of an IK result or a plan, the `code`
of the client's outcome, and the key `code` in the nodes' [statuses](nodes.md#statuses). In Python
each is a member of the enum `Status` that equals its text, so `plan.status == "collision"` works.

| code | meaning |
| --- | --- |
"""


def page():
    return INTRODUCTION + "".join(f"| `{status}` | {status.meaning} |\n" for status in Status)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
