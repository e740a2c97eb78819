"""One derivative of a move as a chart in SVG, which stretches to any size of its panel."""

import math
from collections.abc import Sequence
from itertools import cycle

import numpy as np

from robotic_arm_ik.view.curves import Curves

COLORS = ("#2b6cb0", "#e07b22", "#2f9e62", "#d64550", "#8059b8", "#1aa3b0", "#a3852a", "#d160a8")

_UNITS = 1000  # of the drawing, in width and in height
_MARGIN = 0.08  # of the values' range, above and below the curves
_FLAT = 1e-12  # a smaller range is rounding
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_DASHED = ' stroke-dasharray="4 3" opacity="0.75"'


def chart(curves: Curves, compared: Curves | None) -> tuple[str, str]:
    """The SVG, and the power of ten that its ticks count in, if that is not 1."""
    both = [curves] if compared is None else [compared, curves]
    duration, (low, high) = max(each.times[-1] for each in both), _value_range(both)
    size = max(-low, high)
    power = 0 if 0.1 <= size < 1000 else 3 * math.floor(math.log10(size) / 3)
    grid, labels = [], []
    for time in _ticks(0.0, duration, 5):
        grid.append(f"M{_UNITS * time / duration:.0f} 0V{_UNITS}")
        labels.append(f'<text class="x" x="{time / duration:.1%}" y="100%" dy="12">{time:g}</text>')
    for value in _ticks(low, high, 5):
        down, words = (high - value) / (high - low), f"{value / 10.0**power:g}"
        grid.append(f"M0 {_UNITS * down:.0f}H{_UNITS}")
        labels.append(f'<text class="y" x="-5" y="{down:.1%}" dy="4">{words}</text>')
    lines = [f'<path class="grid" d="{"".join(grid)}"/>']
    for each in both:
        lines += _lines(each, duration, low, high, _DASHED * (each is compared))
    drawing = (
        f'<svg viewBox="0 0 {_UNITS} {_UNITS}" preserveAspectRatio="none">{"".join(lines)}</svg>'
    )
    scale = f"10{str(power).translate(_SUPERSCRIPTS)} " if power else ""
    return f'<div class="chart"><svg>{drawing}{"".join(labels)}</svg></div>', scale


def _value_range(both: Sequence[Curves]) -> tuple[float, float]:
    low, high = min(c.values.min() for c in both), max(c.values.max() for c in both)
    if any(len(each.spike_times) for each in both):  # they rise from 0, either way
        low, high = min(low, -high), max(high, -low)
    margin = _MARGIN * (high - low) if high - low > _FLAT else 1.0
    return float(low - margin), float(high + margin)


def _ticks(low: float, high: float, most: int) -> list[float]:
    """Round numbers from `low` to `high`."""
    magnitude = 10.0 ** math.floor(math.log10((high - low) / most))
    step = next(m * magnitude for m in (1, 2, 5, 10) if (high - low) / (m * magnitude) <= most)
    return [n * step for n in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _lines(curves: Curves, duration: float, low: float, high: float, style: str) -> list[str]:
    """A path for each joint, with an arrow to the chart's edge wherever it is unbounded."""
    across = (_UNITS * curves.times / duration).round().astype(int).tolist()
    down = (_UNITS * (high - curves.values.T) / (high - low)).round().astype(int).tolist()
    spikes = (_UNITS * curves.spike_times / duration).round().astype(int)
    zero, lines = round(_UNITS * high / (high - low)), []
    for joint, (heights, color) in enumerate(zip(down, cycle(COLORS))):
        path = "M" + " ".join(map("{},{}".format, across, heights))
        for is_there, edge, barb in ((curves.rises, 0, 90), (curves.falls, _UNITS, -90)):
            for x in np.unique(spikes[is_there[:, joint]]).tolist():
                path += f"M{x} {zero}V{edge}m-16 {barb}L{x} {edge}l16 {barb}"
        lines.append(f'<path stroke="{color}"{style} d="{path}"/>')
    return lines
