"""The few pieces of HTML in the browser view. Names come from files, so all text is escaped."""

import re
from collections.abc import Iterable
from html import escape

from robotic_arm_ik.view.status import SEVERITY_COLORS, Notice

_PAGE_RULES = """
.status {margin:4px 10px 8px; padding:6px 10px; height:100px; box-sizing:border-box; overflow:auto;
  border-left:4px solid; border-radius:4px; font-size:12px; line-height:1.35}
.status b {font-size:14px}
.note {font-size:12px; line-height:1.4; padding:0 12px 8px; opacity:0.7; overflow-wrap:anywhere}
.plots {display:flex; flex-direction:column; height:calc(100vh - 76px); min-height:400px;
  padding:0 12px; overflow:hidden; font-size:12px; line-height:1.4}
.caption {display:flex; gap:4px; margin-top:4px; white-space:nowrap}
.caption span {opacity:0.7; font-size:11px; align-self:center}
.caption span:last-child {margin-left:auto}
.chart {flex:1; position:relative; margin:5px 4px 16px 34px}
.chart svg {position:absolute; width:100%; height:100%; overflow:visible}
.chart path {fill:none; stroke-width:1.5; vector-effect:non-scaling-stroke}
.chart .grid {stroke:rgba(128,128,128,0.25); stroke-width:1}
.chart text {font-size:11px; fill:currentColor; opacity:0.75}
.chart .x {text-anchor:middle}
.chart .y {text-anchor:end}
.mantine-Button-root {padding-inline:4px}
div:has(> .bare) {height:8px}
div:has(> .bare) + div {margin-bottom:8px}
div:has(> .bare) + div :is(.mantine-NumberInput-root, div:has(> p > label)) {display:none}
"""


def style_sheet() -> str:
    return f"<style>{_PAGE_RULES}{_row_rules(2)}{_row_rules(3)}</style>"


def _row_rules(count: int) -> str:
    """viser has no rows, so the inputs after a row's marker are made narrow."""
    cells = [f"div:has(> .row-{count}){' + div' * n}" for n in range(1, count + 1)]
    cell = f":is({', '.join(cells)})"
    return (
        f"{cell} {{display:inline-block; box-sizing:border-box; vertical-align:top;"
        f" width:calc((100% - 12px) / {count}); margin-inline:0 !important;"
        " padding-inline:4px !important}"
        f"{cell}:is({cells[0]}) {{margin-left:6px !important}}"
        f"{cell} div:has(> p > label) {{width:auto !important; white-space:nowrap;"
        " padding-right:4px !important}"
    )


def row(count: int) -> str:
    return f'<div class="row-{count}"></div>'


def bare_slider() -> str:
    """Takes the label and the number field from the slider that follows."""
    return '<div class="bare"></div>'


def status_box(status: Notice) -> str:
    """Its height is fixed, or the buttons below would move under the pointer.

    The text is not capitalised, since it may start with a link's name.
    """
    color = ",".join(map(str, SEVERITY_COLORS[status.severity]))
    text = re.sub(r"(?<=\d) (?=[ms]\b)", "\N{NO-BREAK SPACE}", status.text)  # before a unit
    return (
        f'<div role="status" class="status" style="border-color:rgb({color});'
        f'background:rgba({color},0.1)"><b style="color:rgb({color})">'
        f"{escape(status.headline)}</b><br>{escape(text)}</div>"
    )


def note(text: str) -> str:
    return f'<div class="note">{escape(text)}</div>'


def caption(title: str, units: str, remark: str) -> str:
    return (
        f'<div class="caption"><b>{escape(title)}</b><span>{escape(units)}</span>'
        f"<span>{escape(remark)}</span></div>"
    )


def legend(names: Iterable[str], colors: Iterable[str]) -> str:
    return " ".join(
        f'<span style="white-space:nowrap;margin-right:6px">'
        f'<b style="color:{color}">━</b> {escape(name)}</span>'
        for name, color in zip(names, colors)
    )


def plots(joints: str, key: str, figures: Iterable[str]) -> str:
    """A legend and some charts, which share the window's height. Only `key` is plain text."""
    return f'<div class="plots"><div>{joints}</div><i>{escape(key)}</i>{"".join(figures)}</div>'


def time_cursor(share: float) -> str:
    return (
        f'<style>.chart::after {{content:""; position:absolute; left:{share:.2%}; height:100%;'
        "border-left:1px solid}</style>"
    )
