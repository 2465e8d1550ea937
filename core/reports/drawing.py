"""Colours, and a small writer of SVG, which browsers and Qt can both draw."""

from dataclasses import dataclass
from html import escape
from math import hypot
from typing import NamedTuple
from unicodedata import east_asian_width

FONT = 12
_LETTER = 0.6
"""The width of a wide average letter, in font sizes."""


class Ink(NamedTuple):
    """The colours of a figure. The default suits paper."""

    paper: str = "#FFFFFF"
    text: str = "#1A1F26"
    muted: str = "#5A6573"
    line: str = "#C9D0D9"
    accent: str = "#1765D1"
    wrong: str = "#B84A00"


class Room(NamedTuple):
    width: float = 640
    height: float = 400
    ink: Ink = Ink()


class Spot(NamedTuple):
    """A box of a figure with the items behind it. `inside` says which circles it lies in."""

    box: tuple[float, float, float, float]
    title: str
    items: list[int]
    inside: tuple[bool, ...] = ()


@dataclass(frozen=True)
class Figure:
    title: str
    svg: str
    width: float
    height: float
    spots: list[Spot]
    circles: list[tuple[float, float, float]]

    def spot_at(self, x: float, y: float) -> int | None:
        inside = tuple(hypot(x - cx, y - cy) <= radius for cx, cy, radius in self.circles)
        for i, spot in enumerate(self.spots):
            left, top, width, height = spot.box
            within = left <= x <= left + width and top <= y <= top + height
            if spot.inside == inside if self.circles else within:
                return i
        return None


def mixed(under: str, over: str, share: float) -> str:
    pairs = zip(bytes.fromhex(under[1:]), bytes.fromhex(over[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * min(max(share, 0), 1)) for a, b in pairs).hex()


def readable_on(colour: str) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return "#0B1220" if 0.299 * red + 0.587 * green + 0.114 * blue > 120 else "#FFFFFF"


def text_width(text: str, size: float = FONT) -> float:
    return sum(1 if east_asian_width(sign) in "WF" else _LETTER for sign in text) * size


def printable(text: str) -> str:
    """Put a space for each control character."""
    return text if text.isprintable() else "".join(s if s.isprintable() else " " for s in text)


class Svg:
    def __init__(self, title: str, width: float, height: float, ink: Ink) -> None:
        self.title, self.width, self.height, self.ink = title, width, height, ink
        self.spots: list[Spot] = []
        self.circles: list[tuple[float, float, float]] = []
        self._marks: list[str] = []
        self.box(0, 0, width, height, ink.paper, corner=0)

    def add(self, tag: str, text: str = "", **attributes: float | str) -> None:
        pairs = (
            f'{name.replace("_", "-")}="{escape(v) if isinstance(v, str) else f"{v:.6g}"}"'
            for name, v in attributes.items()
        )
        self._marks.append(f"<{tag} {' '.join(pairs)}>{escape(printable(text))}</{tag}>")

    def box(self, x: float, y: float, w: float, h: float, fill: str, corner: float = 3) -> None:
        self.add("rect", x=x, y=y, width=max(w, 0), height=max(h, 0), rx=corner, fill=fill)

    def line(self, *points: tuple[float, float], colour: str, width: float = 1) -> None:
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        self.add("polyline", points=path, fill="none", stroke=colour, stroke_width=width)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        colour: str = "",
        anchor: str = "middle",
        *,
        size: float = FONT,
        room: float = 1e9,
        bold: bool = False,
        turn: float = 0,
    ) -> None:
        """Write a line whose middle is at height `y`, cut short if it is wider than `room`."""
        if text_width(text, size) > room + 1:
            text = text[: max(int(len(text) * room / text_width(text, size)) - 1, 1)] + "\u2026"
        turned = {"transform": f"rotate({-turn} {x:.1f} {y:.1f})"} if turn else {}
        self.add(
            "text",
            text,
            x=x,
            y=y + 0.35 * size,
            fill=colour or self.ink.text,
            text_anchor=anchor,
            font_size=size,
            font_weight="bold" if bold else "normal",
            **turned,
        )

    def figure(self) -> Figure:
        width, height = f"{self.width:.0f}", f"{self.height:.0f}"
        svg = (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="sans-serif" role="img">'
            f"<title>{escape(printable(self.title))}</title>{''.join(self._marks)}</svg>"
        )
        return Figure(self.title, svg, self.width, self.height, self.spots, self.circles)
