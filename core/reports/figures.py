"""The figures. Each takes the room that it has, and its colours."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tenor.core.experiments.analysis import Group, Regions, region_title
from tenor.core.experiments.probes import RESOLUTIONS, Bands, Point
from tenor.core.experiments.results import Result
from tenor.core.project.schemes import PALETTE
from tenor.core.reports.drawing import Figure, Ink, Spot, Svg, mixed, readable_on, text_width

MOST_BARS = 100
LETTERS = "ABC"
_LONGEST_NAME = 260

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


class Room(NamedTuple):
    width: float = 640
    height: float = 400
    ink: Ink = Ink()


def confusion_figure(result: Result, room: Room, title: str = "") -> Figure:
    title = title or result.cell.title()
    matrix, names, ink = result.confusion, result.classes, room.ink
    widest = min(max(map(text_width, names)), _LONGEST_NAME)
    left = max(widest, 56) + 10
    step_x = max(
        (room.width - left - 52) / len(names), text_width(str(matrix.counts.max())) + 8, 30
    )
    step_y = max((room.height - 92) / len(names), 18)
    # Names that are wider than their columns slant upwards, to be read whole.
    slant = 0.71 * widest * (widest > step_x + 1)
    top = 66 + slant
    right, bottom = left + step_x * len(names), top + step_y * len(names)
    canvas = Svg(
        f"Confusion matrix: {title}", right + max(52, slant - step_x / 2 + 8), bottom + 26, ink
    )
    scores = f"UAR {matrix.uar:.1%}, accuracy {matrix.accuracy:.1%}, kappa {matrix.kappa:.2f}"
    canvas.text(4, 12, scores, anchor="start", room=canvas.width)
    canvas.text((left + right) / 2, 36, "predicted", ink.muted)
    canvas.text(4, top - 11, "true", ink.muted, "start")
    canvas.text(right + 26, top - 11, "recall", ink.muted)
    canvas.text(4, bottom + 13, "precision", ink.muted, "start")
    shares = matrix.shares
    for i, name in enumerate(names):
        x, y = left + step_x * (i + 0.5), top + step_y * (i + 0.5)
        canvas.text(
            x, top - 11, name, "", "start" if slant else "middle", room=widest, slanted=bool(slant)
        )
        canvas.text(4, y, name, anchor="start", room=left - 6)
        canvas.text(right + 26, y, f"{matrix.recall[i]:.0%}" if matrix.present[i] else "")
        canvas.text(x, bottom + 13, f"{matrix.precision[i]:.0%}" * bool(matrix.counts[:, i].any()))
        for j, count in enumerate(matrix.counts[i].tolist()):
            strength = shares[i, j] if i == j else 0.1 + 2 * shares[i, j]
            fill = mixed(ink.paper, ink.line, 0.25)
            fill = mixed(fill, ink.accent if i == j else ink.wrong, strength) if count else fill
            canvas.box(left + step_x * j + 1, y - step_y / 2 + 1, step_x - 2, step_y - 2, fill)
            if count:
                canvas.text(
                    left + step_x * (j + 0.5), y, str(count), readable_on(fill), bold=i == j
                )
    return canvas.figure()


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


def attribute_figure(groups: Sequence[Group], attribute: str, overall: float, room: Room) -> Figure:
    """A bar for each value. Of very many, the worst are shown."""
    ink = room.ink
    heading = f"UAR by {attribute}; the line marks {overall:.1%}, on all items"
    if len(groups) > MOST_BARS:
        heading = f"UAR by {attribute}: the lowest {MOST_BARS} of {len(groups):,}"
        groups = sorted(groups, key=lambda each: each.confusion.uar)[:MOST_BARS]
    step = min(max((room.height - 28) / len(groups), 19), 34)
    canvas = Svg(f"UAR by {attribute}", room.width, 28 + step * len(groups), ink)
    left = min(max(text_width(each.value) for each in groups) + 16, room.width / 3)
    length = room.width - left - 176
    canvas.text(4, 10, heading, ink.muted, "start", room=room.width)
    for i, (value, confusion, wrong) in enumerate(groups):
        y = 24 + step * (i + 0.5)
        canvas.text(left - 8, y, value, anchor="end", room=left - 10)
        canvas.box(left, y - 0.34 * step, length, 0.68 * step, mixed(ink.paper, ink.line, 0.35))
        canvas.box(left, y - 0.34 * step, length * confusion.uar, 0.68 * step, ink.accent)
        canvas.text(left + length + 54, y, f"{confusion.uar:.1%}", anchor="end")
        tally = f"{len(wrong):,} of {confusion.total:,} wrong"
        canvas.text(left + length + 62, y, tally, ink.muted, "start", size=11)
        box = 1, y - step / 2, room.width - 2, step
        canvas.spots.append(Spot(box, f"Errors where {attribute} is {value}", wrong))
    x = left + length * overall
    canvas.line((x, 22), (x, canvas.height - 2), colour=ink.text)
    return canvas.figure()


def curve_figure(points: Sequence[Point], chance: float, room: Room) -> Figure:
    canvas, ink = Svg("Learning curve", *room), room.ink
    left, right, top, bottom = 46, room.width - 28, 34, room.height - 42
    ends = [point.interval or (point.uar, point.uar) for point in points]
    low = np.floor(10 * min(chance, *(each[0] for each in ends))) / 10

    def place(items: float, uar: float) -> tuple[float, float]:
        x = left + (right - left) * items / points[-1].items
        return x, bottom - (bottom - top) * (uar - low) / (1 - low)

    canvas.text(4, 10, "Held-out UAR, with its 95% interval", ink.muted, "start")
    for level in np.arange(1, low - 1e-6, -0.2 if low < 0.45 else -0.1):
        canvas.line(place(0, level), place(points[-1].items, level), colour=ink.line, width=0.6)
        canvas.text(left - 6, place(0, level)[1], f"{abs(level):.0%}", ink.muted, "end")
    canvas.line(place(0, chance), place(points[-1].items, chance), colour=ink.wrong)
    canvas.text(right, place(0, chance)[1] - 9, "chance", ink.wrong, "end")
    edges = [
        [place(p.items, e[side]) for p, e in zip(points, ends, strict=True)] for side in (0, 1)
    ]
    outline = " ".join(f"{x:.1f},{y:.1f}" for x, y in edges[0] + edges[1][::-1])
    canvas.add("polygon", points=outline, fill=ink.accent, fill_opacity=0.18)
    canvas.line(*(place(each.items, each.uar) for each in points), colour=ink.accent, width=2)
    for point in points:
        x, y = place(point.items, point.uar)
        canvas.add("circle", cx=x, cy=y, r=3.5, fill=ink.accent)
        canvas.text(x, y + 15, f"{100 * point.uar:.1f}")
        canvas.text(x, bottom + 12, f"{point.items:,.0f}", ink.muted)
    canvas.text((left + right) / 2, bottom + 31, "training items in a fold", ink.muted)
    return canvas.figure()


def bands_figure(bands: Bands, room: Room) -> Figure:
    canvas, ink = Svg("MRCG bands and resolutions", *room), room.ink
    left, top = 96, 26
    step_x = (room.width - left - 4) / bands.uars.shape[1]
    step_y = (room.height - top - 42) / len(bands.uars)
    heading = f"Held-out UAR, %, of LDA on each patch alone; chance is {bands.chance:.0%}"
    canvas.text(4, 10, heading, ink.muted, "start", room=room.width)
    least, spread = bands.uars.min(), max(float(np.ptp(bands.uars)), 0.05)
    for (row, band), uar in np.ndenumerate(bands.uars):
        fill = mixed(ink.paper, ink.accent, 0.08 + 0.92 * (uar - least) / spread)
        x, y = left + step_x * band, top + step_y * row
        canvas.box(x + 1, y + 1, step_x - 2, step_y - 2, fill)
        canvas.text(x + step_x / 2, y + step_y / 2, f"{100 * uar:.0f}", readable_on(fill), size=11)
    for row, name in enumerate(RESOLUTIONS):
        canvas.text(left - 6, top + step_y * (row + 0.5), name, anchor="end")
    bottom = room.height - 42
    for band, hertz in list(enumerate(bands.hertz))[:: 1 if step_x > 34 else 2]:
        canvas.text(left + step_x * (band + 0.5), bottom + 11, f"{hertz:.0f}", ink.muted, size=11)
    canvas.text((left + room.width) / 2, bottom + 30, "middle of the band, Hz", ink.muted)
    return canvas.figure()
