"""A plot with axes, described once. Reports draw it as SVG, and the window with pyqtgraph."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tenor.core.reports.drawing import Figure, Ink, Room, Svg, readable_on, text_width

ROW_PIXELS = 20
"""The least height of a row, in a chart whose rows are named."""


class Scale(NamedTuple):
    label: str
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]


class Box(NamedTuple):
    """`tip` is shown on pointing at it. One with `items` can be picked, to hear them."""

    left: float
    bottom: float
    right: float
    top: float
    colour: str
    text: str = ""
    tip: str = ""
    items: list[int] | None = None


class Line(NamedTuple):
    """With `tips`, each point has a dot. `band` holds a low and a high end for each."""

    points: Sequence[tuple[float, float]]
    colour: str
    width: float = 1
    tips: Sequence[str] = ()
    band: Sequence[tuple[float, float]] = ()


class Note(NamedTuple):
    """Text beside a point. `side` is where it lies from there: -1, 0 or 1, across and up."""

    x: float
    y: float
    text: str
    colour: str
    side: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class Chart:
    """`rows` says that each tick of `y` names a row, which needs `ROW_PIXELS`."""

    title: str
    heading: str
    x: Scale
    y: Scale
    boxes: Sequence[Box] = ()
    lines: Sequence[Line] = ()
    notes: Sequence[Note] = ()
    rows: bool = False


Plotted = Callable[[Ink], Chart]


def figure_of(plotted: Plotted, room: Room) -> Figure:
    chart, ink = plotted(room.ink), room.ink
    names = min(max(text_width(text) for _, text in chart.y.ticks), room.width / 3)
    left, right, top = names + 14 + 18 * bool(chart.y.label), room.width - 16, 28
    bottom = max(room.height - 42, top + ROW_PIXELS * len(chart.y.ticks) * chart.rows)
    svg = Svg(chart.title, room.width, bottom + 42, ink)

    def place(x: float, y: float) -> tuple[float, float]:
        across, up = ((v - s.low) / (s.high - s.low) for v, s in ((x, chart.x), (y, chart.y)))
        return left + across * (right - left), bottom - up * (bottom - top)

    svg.text(4, 10, chart.heading, ink.muted, "start", room=room.width)
    svg.text((left + right) / 2, bottom + 31, chart.x.label, ink.muted)
    svg.text(10, (top + bottom) / 2, chart.y.label, ink.muted, turn=90)
    widest = max(text_width(text) for _, text in chart.x.ticks) + 4
    for value, text in chart.x.ticks[:: int(widest * len(chart.x.ticks) / (right - left)) + 1]:
        svg.text(place(value, 0)[0], bottom + 12, text, ink.muted)
    for value, text in chart.y.ticks:
        y = place(0, value)[1]
        svg.text(left - 6, y, text, ink.text if chart.rows else ink.muted, "end", room=names)
        if not chart.rows:
            svg.line((left, y), (right, y), colour=ink.line, width=0.6)
    for box in chart.boxes:
        (x, y), (far, foot) = place(box.left, box.top), place(box.right, box.bottom)
        svg.box(x, y, far - x, foot - y, box.colour)
        if box.text:
            svg.text((x + far) / 2, (y + foot) / 2, box.text, readable_on(box.colour), size=11)
    for line in chart.lines:
        if line.band:
            pairs = list(zip(line.points, line.band, strict=True))
            edges = [[place(x, ends[side]) for (x, _), ends in pairs] for side in (0, 1)]
            outline = " ".join(f"{x:.1f},{y:.1f}" for x, y in edges[0] + edges[1][::-1])
            svg.add("polygon", points=outline, fill=line.colour, fill_opacity=0.18)
        points = [place(*point) for point in line.points]
        svg.line(*points, colour=line.colour, width=line.width)
        for x, y in points if line.tips else ():
            svg.add("circle", cx=x, cy=y, r=3.5, fill=line.colour)
    for note in chart.notes:
        (x, y), (across, up) = place(note.x, note.y), note.side
        anchor = ("middle", "start", "end")[across]
        svg.text(x + 4 * across, y - 12 * up, note.text, note.colour, anchor)
    return svg.figure()
