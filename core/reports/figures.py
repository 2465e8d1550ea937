"""The figures of an experiment, each described once for the window and the reports."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tenor.core.experiments.analysis import Group, Regions, region_title
from tenor.core.experiments.probes import RESOLUTIONS, Bands, Point
from tenor.core.experiments.results import Result
from tenor.core.learning.scores import Confusion
from tenor.core.project.schemes import PALETTE
from tenor.core.reports.charts import Box, Chart, Line, Note, Scale
from tenor.core.reports.drawing import Figure, Ink, Room, Spot, Svg, mixed, readable_on, text_width

MOST_BARS = 100
LETTERS = "ABC"
_LONGEST_NAME = 260
_ABOVE, _LEAST_ROW, _BELOW = 38, 17, 22

# For one, two and three circles of radius 1: their centres, and where each region's count goes.
_CENTRES: list[list[tuple[float, float]]] = [
    [(0, 0)],
    [(-0.55, 0), (0.55, 0)],
    [(-0.5, -0.4), (0.5, -0.4), (0, 0.46)],
]
_COUNTS = {
    "1": (0, 0), "10": (-1, 0), "01": (1, 0), "11": (0, 0),
    "100": (-0.98, -0.62), "010": (0.98, -0.62), "001": (0, 1.02),
    "110": (0, -0.85), "101": (-0.66, 0.28), "011": (0.66, 0.28), "111": (0, -0.1),
}  # fmt: skip


class MatrixStyle(NamedTuple):
    """Attributes:
    axes: the names of the rows and of the columns.
    margins: show recall and precision.
    shares: cells show their share of the row, not their count.
    """

    axes: tuple[str, str] = ("true", "predicted")
    colours: Sequence[str] = ()
    margins: bool = True
    shares: bool = False
    title: str = "Confusion matrix"
    heading: str = ""


def matrix_height(classes: int) -> int:
    """Return the least height at which a matrix whose names lie flat shows all its counts."""
    return _ABOVE + _LEAST_ROW * classes + _BELOW


def matrix_figure(matrix: Confusion, names: Sequence[str], look: MatrixStyle, room: Room) -> Figure:
    """Its spots are its cells, row by row."""
    ink, count, shares = room.ink, len(names), matrix.shares
    widest, dot = min(max(map(text_width, names)), _LONGEST_NAME), 14 * bool(look.colours)
    left, edge = max(widest + dot, 60) + 8, 52 * look.margins
    least = text_width("100%" if look.shares else str(matrix.counts.max())) + 8
    step_x = max((room.width - left - edge) / count, least, 26)
    # Names that are wider than their columns slant upwards. With no room for that, they are cut.
    slant = 0.71 * widest * (widest > step_x + 1)
    slant *= bool(look.heading) or room.height >= matrix_height(count) + slant
    top = _ABOVE + slant + 24 * bool(look.heading)
    step_y = max((room.height - top - _BELOW) / count, _LEAST_ROW)
    right, bottom = left + step_x * count, top + step_y * count
    svg = Svg(look.title, right + max(edge, slant - step_x / 2 + 8), bottom + _BELOW, ink)
    svg.text(4, 12, look.heading, anchor="start", room=svg.width)
    svg.text((left + right) / 2, top - slant - 28, look.axes[1], ink.muted)
    svg.text(4, top - 11, look.axes[0], ink.muted, "start", room=left)
    if look.margins:
        svg.text(right + 26, top - 11, "recall", ink.muted)
        svg.text(4, bottom + 11, "precision", ink.muted, "start")
    blank, size = mixed(ink.paper, ink.line, 0.25), min(max(step_y / 3.2, 11), step_x / 3, 20)
    for i, name in enumerate(names):
        x, y = left + step_x * (i + 0.5), top + step_y * (i + 0.5)
        if slant:
            svg.text(x, top - 11, name, anchor="start", room=widest, turn=45)
        else:
            svg.text(x, top - 11, name, room=step_x)
        if dot:
            svg.add("circle", cx=8, cy=y, r=4.5, fill=look.colours[i])
        svg.text(4 + dot, y, name, anchor="start", room=widest)
        if look.margins:
            svg.text(right + 26, y, f"{matrix.recall[i]:.0%}" * bool(matrix.present[i]))
            svg.text(x, bottom + 11, f"{matrix.precision[i]:.0%}" * bool(matrix.counts[:, i].any()))
        for j, number in enumerate(matrix.counts[i].tolist()):
            # Errors are rarer than right answers, so a smaller share already shows.
            strength = shares[i, j] if i == j else 0.1 + 2 * shares[i, j]
            fill = mixed(blank, ink.accent if i == j else ink.wrong, strength * bool(number))
            box = left + step_x * j + 1, y - step_y / 2 + 1, step_x - 2, step_y - 2
            svg.box(*box, fill)
            if number:
                text = f"{shares[i, j]:.0%}" if look.shares else str(number)
                middle, own = box[0] + box[2] / 2, readable_on(fill)
                svg.text(middle, y, text, own, size=max(size, 11), bold=i == j)
            said = (
                f"{look.axes[0]} {name}, {look.axes[1]} {names[j]}: {number} ({shares[i, j]:.0%})"
            )
            svg.spots.append(Spot(box, said, []))
    return svg.figure()


def confusion_figure(result: Result, room: Room, title: str = "") -> Figure:
    heading = f"UAR {result.uar:.1%}, accuracy {result.accuracy:.1%}, kappa {result.kappa:.2f}"
    look = MatrixStyle(title=f"Confusion matrix: {title or result.cell.title()}", heading=heading)
    return matrix_figure(result.confusion, result.classes, look, room)


def venn_figure(regions: Regions, names: Sequence[str], room: Room) -> Figure:
    """The items that each result got right. Outside the circles lie those that none did."""
    ink = room.ink
    canvas = Svg("Items that each result got right", *room)
    top = 18 * len(names) + 6
    radius = min((room.height - top - 8) / (2.9 if names[2:] else 2.05), room.width / 4.6)
    middle = room.width / 2, top + (room.height - top) / 2
    colours = PALETTE[: len(names)]
    for i, (x, y) in enumerate(_CENTRES[len(names) - 1]):
        cx, cy = middle[0] + x * radius, middle[1] + y * radius
        canvas.circles.append((cx, cy, radius))
        paint = {"fill": colours[i], "fill_opacity": "0.28", "stroke": colours[i]}
        canvas.add("circle", "", cx=cx, cy=cy, r=radius, stroke_width=1.5, **paint)
        canvas.text(
            cx + (radius + 12) * (1 if i else -1), cy + 0.3 * y * radius, LETTERS[i], bold=True
        )
        canvas.box(4, 18 * i + 4, 11, 11, colours[i])
        right = sum(len(items) for inside, items in regions.items() if inside[i])
        legend = f"{LETTERS[i]}: {right:,} right, {names[i]}"
        canvas.text(21, 18 * i + 10, legend, anchor="start", room=room.width - 24)
    size = min(max(radius / 5, 11), 18)
    for inside, items in sorted(regions.items(), reverse=True):
        if any(inside):
            x, y = _COUNTS["".join(str(int(each)) for each in inside)]
            x, y = middle[0] + x * radius, middle[1] + y * radius
        else:
            x, y = max(middle[0] - 2.3 * radius, 42), room.height - 34
            canvas.text(x, y + 22, "none right", ink.muted)
        count = f"{len(items):,}"
        canvas.text(x, y, count, ink.text if any(inside) else ink.wrong, size=size, bold=True)
        width = text_width(count, size) + 16
        box = x - width / 2, y - 0.8 * size, width, 1.6 * size
        canvas.spots.append(Spot(box, region_title(inside, LETTERS[: len(names)]), items, inside))
    return canvas.figure()


def _percents(low: float, step: float) -> list[tuple[float, str]]:
    return [
        (level, f"{abs(level):.0%}") for level in np.arange(1, low - 1e-6, -step).tolist()[::-1]
    ]


def attribute_chart(groups: Sequence[Group], attribute: str, overall: float, ink: Ink) -> Chart:
    """A bar for each value. Of very many, the worst are shown."""
    heading = f"UAR by {attribute}; the line marks {overall:.1%}, on all items"
    if len(groups) > MOST_BARS:
        heading = f"UAR by {attribute}: the lowest {MOST_BARS} of {len(groups):,}"
        groups = sorted(groups, key=lambda each: each.confusion.uar)[:MOST_BARS]
    boxes, notes, track = [], [], mixed(ink.paper, ink.line, 0.35)
    for i, (value, confusion, wrong) in enumerate(groups):
        tip, low, high = f"Errors where {attribute} is {value}", -i - 0.34, -i + 0.34
        boxes += [
            Box(0, low, 1, high, track, "", tip, wrong),
            Box(0, low, confusion.uar, high, ink.accent),
        ]
        tally = f"{confusion.uar:.1%}; {len(wrong):,} of {confusion.total:,} wrong"
        notes.append(Note(1, -i, tally, ink.text, (1, 0)))
    rows = Scale("", 0.5 - len(groups), 0.5, [(-i, each.value) for i, each in enumerate(groups)])
    mark = Line([(overall, rows.low), (overall, rows.high)], ink.text)
    across = Scale("UAR", 0, 1.5, _percents(0, 0.2))
    return Chart(f"UAR by {attribute}", heading, across, rows, boxes, [mark], notes, rows=True)


def curve_chart(points: Sequence[Point], chance: float, ink: Ink) -> Chart:
    ends = [point.interval or (point.uar, point.uar) for point in points]
    low, most = np.floor(10 * min(chance, *(each[0] for each in ends))) / 10, points[-1].items
    tips = [
        f"{p.items:,.0f} items: {p.uar:.1%} ({a:.1%} to {b:.1%})"
        for p, (a, b) in zip(points, ends, strict=True)
    ]
    lines = [
        Line([(0, chance), (1.05 * most, chance)], ink.wrong),
        Line([(p.items, p.uar) for p in points], ink.accent, 2, tips, ends),
    ]
    notes = [Note(p.items, p.uar, f"{100 * p.uar:.1f}", ink.text, (0, -1)) for p in points]
    ticks = [(p.items, f"{p.items:,.0f}") for p in points]
    return Chart(
        "Learning curve",
        "Held-out UAR, with its 95% interval",
        Scale("training items in a fold", 0, 1.05 * most, ticks),
        Scale("UAR", low - 0.02, 1.04, _percents(low, 0.2 if low < 0.45 else 0.1)),
        lines=lines,
        notes=[*notes, Note(1.05 * most, chance, "chance", ink.wrong, (-1, 1))],
    )


def bands_chart(bands: Bands, ink: Ink) -> Chart:
    least, spread = bands.uars.min(), max(float(np.ptp(bands.uars)), 0.05)
    boxes = []
    for (row, band), uar in np.ndenumerate(bands.uars):
        fill = mixed(ink.paper, ink.accent, 0.08 + 0.92 * (uar - least) / spread)
        tip = f"{RESOLUTIONS[row]}, about {bands.hertz[band]:.0f} Hz: {uar:.1%}"
        corners = band - 0.47, -row - 0.47, band + 0.47, -row + 0.47
        boxes.append(Box(*corners, fill, f"{100 * uar:.0f}", tip))
    ticks = list(enumerate(f"{hz:.0f}" if hz < 1000 else f"{hz / 1000:.1f}k" for hz in bands.hertz))
    return Chart(
        "MRCG bands and resolutions",
        f"Held-out UAR, %, of LDA on each patch alone; chance is {bands.chance:.0%}",
        Scale("middle of the band, Hz", -0.5, len(ticks) - 0.5, ticks),
        Scale("", 0.5 - len(RESOLUTIONS), 0.5, [(-i, name) for i, name in enumerate(RESOLUTIONS)]),
        boxes,
        rows=True,
    )
