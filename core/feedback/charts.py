"""The report's pictures, as SVG that both a browser and Qt can draw."""

from collections.abc import Sequence
from html import escape

from tenor.core.feedback.review import Moment, Review, colour_of
from tenor.core.feedback.trends import Trend
from tenor.core.runtime.media import clock

UNSURE_COLOUR = "#D8DEE6"
_WIDTH, _LEFT, _RIGHT = 760, 110, 14
_INK, _MUTED, _TRACK = "#1A1F26", "#5A6573", "#F1F3F6"
_TICKS = (5, 10, 15, 30, 60, 120, 300, 600, 900)


def _text(x: float, y: float, text: str, fill: str = _MUTED, anchor: str = "start") -> str:
    shown = escape("".join(sign for sign in text if sign.isprintable()))
    return f'<text x="{x:.1f}" y="{y:.1f}" fill="{fill}" text-anchor="{anchor}">{shown}</text>'


def timeline_svg(review: Review, moments: Sequence[Moment], trends: Sequence[Trend]) -> str:
    """Draw the numbered moments, each speaker's turns and ribbon, and any trends."""

    def x(seconds: float) -> float:
        return _LEFT + min(seconds / review.seconds, 1) * (_WIDTH - _LEFT - _RIGHT)

    def bar(start: float, end: float, top: float, height: float, fill: str) -> str:
        return (
            f'<rect x="{x(start):.1f}" y="{top:.1f}" width="{max(x(end) - x(start), 1):.1f}" '
            f'height="{height:.1f}" fill="{escape(fill)}"/>'
        )

    parts, y = [_text(0, 16, "Moments")], 32
    for number, each in enumerate(moments, 1):
        middle = x((each.start + each.end) / 2)
        parts += [
            bar(each.start, each.end, 23, 3, _MUTED),
            f'<circle cx="{middle:.1f}" cy="11" r="9" fill="{_INK}"/>',
            _text(middle, 15.5, str(number), "#FFFFFF", "middle"),
        ]
    for who, name in enumerate(review.speakers):
        turns = review.turns_of(who)
        parts += [_text(0, y + 15, name if len(name) < 15 else f"{name[:13]}…", _INK)]
        parts += [bar(0, review.seconds, y, 22, _TRACK)]
        parts += [bar(turn.start, turn.end, y, 22, colour_of(who)) for turn in turns]
        y += 24
        if review.ribbon:
            parts.append(_text(0, y + 9, "sounded"))
            parts += [
                bar(start, end, y, 9, review.ribbon.colours.get(label, UNSURE_COLOUR))
                for turn in turns
                for start, end, label in turn.sounded
            ]
            y += 12
        y += 6
    for trend in trends:
        top = max((value for *_, value in trend.points), default=0)
        parts += [_text(0, y + 14, trend.title, _INK), _text(0, y + 29, f"0 to {top:.3g}")]
        parts += [_text(0, y + 43, trend.unit), bar(0, review.seconds, y, 46, _TRACK)]
        for start, end, value in trend.points:
            height = 44 * value / (top or 1)
            gap = (end - start) / 20
            parts.append(bar(start + gap, end - gap, y + 46 - height, height, "#7F93AB"))
        y += 54
    step = next((each for each in _TICKS if review.seconds / each <= 10), _TICKS[-1])
    parts.append(_text(0, y + 12, "min:s"))
    parts += [
        _text(x(at), y + 12, clock(at), anchor="middle")
        for at in range(0, int(review.seconds) + 1, step)
    ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {y + 18}" role="img" '
        'aria-label="Who spoke when" font-family="sans-serif" font-size="12">'
        f"{''.join(parts)}</svg>"
    )
