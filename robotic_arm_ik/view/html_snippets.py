"""The few pieces of HTML in the browser view. Names come from files, so all text is escaped."""

import re
from collections.abc import Iterable
from html import escape

from robotic_arm_ik.view.session import Notice, Severity

SEVERITY_COLORS = {
    Severity.OK: (47, 158, 98),
    Severity.BUSY: (43, 108, 176),
    Severity.ERROR: (214, 69, 80),
}

_SMALL = "font-size:12px;line-height:1.4;padding:0 12px"


def status_box(status: Notice) -> str:
    """Its height is fixed, or the buttons below would move under the pointer."""
    color = ",".join(map(str, SEVERITY_COLORS[status.severity]))
    text = status.text[:1].upper() + status.text[1:]
    text = re.sub(r"(?<=\d) (?=[ms]\b)", "\N{NO-BREAK SPACE}", text)  # before a unit
    return (
        f'<div role="status" style="margin:4px 10px 10px;padding:7px 10px;height:84px;'
        f"box-sizing:border-box;overflow:auto;border-radius:4px;font-size:12px;line-height:1.4;"
        f'border-left:4px solid rgb({color});background:rgba({color},0.1)">'
        f'<b style="font-size:14px;color:rgb({color})">{escape(status.headline)}</b><br>'
        f"{escape(text)}</div>"
    )


def note(text: str) -> str:
    return f'<div style="{_SMALL} 8px;opacity:0.7;overflow-wrap:anywhere">{escape(text)}</div>'


def caption(title: str, units: str, remark: str) -> str:
    return (
        f'<div style="{_SMALL}"><b>{escape(title)}</b> <span style="opacity:0.7">{escape(units)}'
        f'<span style="float:right">{escape(remark)}</span></span></div>'
    )


def legend(names: Iterable[str], colors: Iterable[str]) -> str:
    entries = (
        f'<span style="white-space:nowrap;margin-right:6px">'
        f'<b style="color:{color}">━</b> {escape(name)}</span>'
        for name, color in zip(names, colors)
    )
    return f'<div style="{_SMALL} 8px">{" ".join(entries)}</div>'
