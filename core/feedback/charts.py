"""The report's picture."""

from collections.abc import Sequence

from tenor.core.feedback.review import Moment, Review, colour_of
from tenor.core.feedback.trends import Trend
from tenor.core.reports.drawing import Figure, Ink, Svg
from tenor.core.runtime.media import clock

UNSURE_COLOUR = "#D8DEE6"
_WIDTH, _LEFT, _RIGHT = 760, 110, 14
_TRACK, _BARS = "#F1F3F6", "#7F93AB"
_TICKS = (5, 10, 15, 30, 60, 120, 300, 600, 900)


def timeline_figure(review: Review, moments: Sequence[Moment], trends: Sequence[Trend]) -> Figure:
    """Draw the numbered moments, each speaker's turns and ribbon, and any trends."""
    lane, ink = 30 + 12 * bool(review.ribbon), Ink()
    foot = 32 + lane * len(review.speakers) + 54 * len(trends)
    svg = Svg("Who spoke when", _WIDTH, foot + 18, ink)

    def x(seconds: float) -> float:
        return _LEFT + min(seconds / review.seconds, 1) * (_WIDTH - _LEFT - _RIGHT)

    def bar(start: float, end: float, top: float, height: float, fill: str) -> None:
        svg.box(x(start), top, max(x(end) - x(start), 1), height, fill, corner=0)

    def name(y: float, text: str, colour: str = ink.muted) -> None:
        svg.text(0, y, text, colour, "start", room=_LEFT - 6)

    name(12, "Moments")
    for number, each in enumerate(moments, 1):
        middle = x((each.start + each.end) / 2)
        bar(each.start, each.end, 23, 3, ink.muted)
        svg.add("circle", cx=middle, cy=11, r=9, fill=ink.text)
        svg.text(middle, 11, str(number), ink.paper)
    for who, speaker in enumerate(review.speakers):
        name((y := 32 + lane * who) + 11, speaker, ink.text)
        bar(0, review.seconds, y, 22, _TRACK)
        if review.ribbon:
            name(y + 29, "sounded")
        for turn in review.turns_of(who):
            bar(turn.start, turn.end, y, 22, colour_of(who))
            for start, end, label in turn.sounded:
                colours = review.ribbon.colours if review.ribbon else {}
                bar(start, end, y + 24, 9, colours.get(label, UNSURE_COLOUR))
    for i, trend in enumerate(trends):
        y, top = foot - 54 * (len(trends) - i), max((v for *_, v in trend.points), default=0)
        name(y + 10, trend.title, ink.text)
        name(y + 25, f"0 to {top:.3g}")
        name(y + 39, trend.unit)
        bar(0, review.seconds, y, 46, _TRACK)
        for start, end, value in trend.points:
            height, gap = 44 * value / (top or 1), (end - start) / 20
            bar(start + gap, end - gap, y + 46 - height, height, _BARS)
    step = next((each for each in _TICKS if review.seconds / each <= 10), _TICKS[-1])
    name(foot + 8, "min:s")
    for at in range(0, int(review.seconds) + 1, step):
        svg.text(x(at), foot + 8, clock(at), ink.muted)
    return svg.figure()
