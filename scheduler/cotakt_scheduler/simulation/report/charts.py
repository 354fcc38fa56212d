"""Small charts as SVG. All text that they are given is escaped."""

import math
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

WIDTH, HEIGHT, ROW, COLOURS = 360, 190, 20, 6
LEFT, RIGHT, TOP, BOTTOM = 38, 10, 8, 32
LONGEST_LABEL, LETTER = 28, 6.2
LONGEST_WHISKER = 2.5  # Times the longest bar. A longer one ends in an arrow, so that bars can be read.
Point = tuple[float, float]


class IntervalBar(NamedTuple):
    label: str
    value: float
    text: str
    colour: int = 1
    bounds: tuple[float, float] | None = None


def figure(caption: str, drawing: str) -> str:
    return f"<figure><figcaption>{escape(caption)}</figcaption>{drawing}</figure>"


def svg(marks: Iterable[str], width: float = WIDTH, height: float = HEIGHT) -> str:
    return f'<svg viewBox="0 0 {width:.0f} {height:.0f}">{"".join(marks)}</svg>'


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(words)}</text>'


def box(style: str, x: float, y: float, width: float, height: float, tip: str = "") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" width="{max(0.0, width):.1f}" height="{max(0.0, height):.1f}"'
    return f'<rect class="{style}" {place}>{f"<title>{escape(tip)}</title>" if tip else ""}</rect>'


def shortened(label: str) -> str:
    return label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…"


def label_room(labels: Iterable[str]) -> float:
    return 10 + LETTER * max((len(shortened(label)) for label in labels), default=0)


def bars(rows: Sequence[IntervalBar]) -> str:
    """A horizontal bar chart from zero, with whiskers for the bounds."""
    left, right = label_room(row.label for row in rows), label_room(row.text for row in rows)
    most = max((max(row.bounds or (row.value,)) for row in rows), default=0)
    most = min(most, LONGEST_WHISKER * max((row.value for row in rows), default=0)) or most
    scale, marks = (WIDTH - left - right) / most if most > 0 else 0, []
    for index, row in enumerate(rows):
        y = index * ROW + 3
        marks += [
            text(left - 6, y + 12, shortened(row.label), "end"),
            box(f"c{row.colour % COLOURS}", left, y + 1, row.value * scale, ROW - 5, row.label),
            text(WIDTH - 2, y + 12, row.text, "end"),
        ]
        if row.bounds:
            low, high = (left + min(most, max(0.0, bound)) * scale for bound in row.bounds)
            end = "m-4,-3.5l4,3.5l-4,3.5" if row.bounds[1] > most else "m0,-3.5v7"
            marks.append(f'<path class="whisker" d="M{low:.1f},{y + 5}v7m0,-3.5H{high:.1f}{end}"/>')
    return svg(marks, height=len(rows) * ROW + 4)


class Plot:
    """A chart whose axes start at zero, or at `least`."""

    def __init__(self, most_x: float, most_y: float, x_label: str, least: Point = (0, 0)) -> None:
        self._least_x, self._least_y = least
        self._width, self._height = most_x - self._least_x or 1.0, (most_y - self._least_y) * 1.05 or 1.0
        self._marks = [text((LEFT + WIDTH) / 2, HEIGHT - 3, x_label, "middle")]
        for level in _ticks(self._least_y, self._height):
            y = self._place(0, level)[1]
            self._marks += [f'<path class="rule" d="M{LEFT},{y:.1f}H{WIDTH - RIGHT}"/>']
            self._marks += [text(LEFT - 4, y + 4, f"{level:,.10g}", "end")]
        for level in _ticks(self._least_x, self._width, whole=True):
            x = self._place(level, 0)[0]
            self._marks.append(text(x, HEIGHT - BOTTOM + 14, f"{level:,.10g}", "middle"))

    def mark(self, style: str, point: Point, tip: str) -> None:
        x, y = self._place(*point)
        title = f"<title>{escape(tip)}</title>"
        self._marks.append(f'<circle class="{style}" cx="{x:.1f}" cy="{y:.1f}" r="3.5">{title}</circle>')

    def line(self, style: str, points: Iterable[Point], element: str = "polyline") -> None:
        self._marks.append(f'<{element} class="{style}" points="{" ".join(map(self._spelt, points))}"/>')

    def dots(self, points: Iterable[Point]) -> None:
        self._marks.append(f'<path class="dots" d="{"".join(f"M{self._spelt(p)}h0" for p in points)}"/>')

    def columns(self, values: Sequence[float]) -> None:
        """Draws a column for each value, at x = 1, 2 and so on."""
        for number, value in enumerate(values, 1):
            (left, top), (right, bottom) = self._place(number - 0.4, value), self._place(number + 0.4, 0)
            self._marks.append(box("c1", left, top, right - left, bottom - top, f"{number}: {value:,.1f}"))

    def drawn(self) -> str:
        return svg(self._marks)

    def _place(self, x: float, y: float) -> Point:
        across, up = min(1.0, (x - self._least_x) / self._width), min(1.0, (y - self._least_y) / self._height)
        return LEFT + across * (WIDTH - LEFT - RIGHT), HEIGHT - BOTTOM - up * (HEIGHT - BOTTOM - TOP)

    def _spelt(self, point: Point) -> str:
        return "{:.1f},{:.1f}".format(*self._place(*point))


def _ticks(least: float, span: float, whole: bool = False) -> list[float]:
    power = 10.0 ** math.floor(math.log10(span / 5))
    step = max(whole, next(power * each for each in (1, 2, 5, 10) if span / (power * each) <= 5.5))
    indices = range(math.ceil(least / step), math.floor((least + span) / step) + 1)
    return [round(index * step, 9) for index in indices]
