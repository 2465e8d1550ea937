"""A review as tracks of the timeline."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from tenor.core.feedback.findings import Findings
from tenor.core.feedback.review import colour_of
from tenor.core.feedback.ribbon import NOT_SURE
from tenor.core.feedback.trends import Trend
from tenor.gui import theme
from tenor.gui.timeline.axis import Axis, Track
from tenor.gui.timeline.spans import Mark, SpanTrack


class TrendTrack(Track):
    height, stretch = 30, 2

    def __init__(self, trend: Trend) -> None:
        self.title, self.trend = trend.title.lower(), trend

    def paint(self, painter: QPainter, box: QRectF, axis: Axis) -> None:
        colours = theme.colours
        painter.fillRect(box, theme.blend(colours.card, colours.window, 0.6))
        top = max((value for *_, value in self.trend.points), default=0)
        for start, end, value in self.trend.points:
            bar = axis.box(start, end, box).adjusted(1, 0, -1, 0)
            bar.setTop(box.bottom() - (box.height() - 13) * value / (top or 1))
            painter.fillRect(bar, theme.blend(colours.card, colours.accent, 0.6))
        painter.setPen(QColor(colours.muted))
        painter.drawText(box.adjusted(4, -1, 0, 0), f"0 to {top:.3g} {self.trend.unit}")

    def tip(self, at: QPointF, box: QRectF, axis: Axis) -> str:
        under = (v for start, end, v in self.trend.points if start <= axis.time(at.x()) < end)
        return next((f"{self.trend.title}: {v:.3g} {self.trend.unit}" for v in under), "")


def _track(title: str, marks: list[Mark], height: int) -> SpanTrack:
    made = SpanTrack(title)
    made.height, made.stretch = height, int(height > 24)
    made.set_marks(marks)
    return made


def tracks_of(found: Findings) -> list[Track]:
    review, moments = found.conversation.review, found.moments
    limits = [*(each.start for each in moments[1:]), review.seconds]
    marks = [
        Mark(each.start, min(each.end, limit), f"{number}. {each.title}")
        for number, (each, limit) in enumerate(zip(moments, limits, strict=False), 1)
    ]
    tracks: list[Track] = [_track("moments", marks, 22)]
    for who, name in enumerate(review.speakers):
        turns = review.turns_of(who)
        marks = [Mark(each.start, each.end, each.text, colour_of(who)) for each in turns]
        tracks.append(_track(name, marks, 28 if len(review.speakers) < 4 else 16))
        if review.ribbon:
            marks = [
                Mark(a, b, label or NOT_SURE, review.ribbon.colours.get(label, ""), not label)
                for turn in turns
                for a, b, label in turn.sounded
            ]
            tracks.append(_track("sounded", marks, 18))
    return [*tracks, *map(TrendTrack, found.trends)]
