"""A map of the items, where like lies near like. Draw round some to list and hear them."""

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QShowEvent,
)
from PySide6.QtWidgets import QWidget

from tenor.core.display.item_map import Atlas, colouring, inside, item_map, map_sets
from tenor.core.experiments.checks import default_features
from tenor.core.features.extraction import Resources
from tenor.core.features.sets import set_named
from tenor.core.learning.items import targets_of
from tenor.core.project.records import SPEAKER, Corpus
from tenor.core.runtime.arrays import Floats
from tenor.gui import theme
from tenor.gui.jobs import Job
from tenor.gui.session import Session
from tenor.gui.widgets import dialogs
from tenor.gui.widgets.basic import Choice, button, column, disable, label, row
from tenor.gui.widgets.clips import ClipList

_ADVICE = "Press Draw to lay the items out, so that those that are alike lie together."
_MARGIN, _REACH, _LINE, _NEIGHBOURS = 10, 12, 16, 10
_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class Plot(QWidget):
    """`picked` carries the numbers of points, and whether to play the first at once.

    The arrows walk from point to point, Enter takes one with its neighbours, and Escape clears.
    """

    picked = Signal(object, bool)

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Map of the items")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(220, 140)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.points: Floats = np.zeros((0, 2))
        self.values: list[str] = []
        self.colours: dict[str, str] = {}
        self.chosen: list[int] = []
        self.advice = _ADVICE
        self._lasso: list[QPointF] = []

    def _legend_width(self) -> int:
        widest = max(map(self.fontMetrics().horizontalAdvance, self.colours), default=-20)
        return min(widest + 20, self.width() // 4)

    def places(self) -> Floats:
        size = np.array([self.width() - self._legend_width(), self.height()]) - 2 * _MARGIN
        return _MARGIN + self.points * size

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(theme.colours.muted))
            if not len(self.points):
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, self.advice)
                return
            self._paint_points(painter)
            left = self.width() - self._legend_width()
            for i, (name, colour) in enumerate(
                list(self.colours.items())[: self.height() // _LINE]
            ):
                painter.setPen(QPen(QColor(colour), 8, c=Qt.PenCapStyle.RoundCap))
                painter.drawPoint(QPointF(left + 6, _LINE * (i + 0.5)))
                painter.setPen(QColor(theme.colours.text))
                painter.drawText(left + 15, _LINE * (i + 1) - 4, name)
            painter.setPen(QPen(QColor(theme.colours.text), 1, Qt.PenStyle.DashLine))
            painter.drawPolygon(QPolygonF(self._lasso))

    def _paint_points(self, painter: QPainter) -> None:
        places, values = self.places(), np.array(self.values)
        size = float(np.clip(np.sqrt(self.width() * self.height() / len(places)) / 3, 2, 9))

        def dots(at: Floats, colour: str, width: float) -> None:
            painter.setPen(QPen(QColor(colour), width, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(QPolygonF([QPointF(x, y) for x, y in at.tolist()]))

        dots(places[self.chosen], theme.colours.text, size + 3)
        for name in dict.fromkeys(["", *self.values]):
            # Small, so that an item with no label is not taken for one of a grey class.
            colour = self.colours.get(name, theme.colours.line)
            dots(places[values == name], colour, size if name or not self.colours else 0.6 * size)

    def _pick(self, numbers: list[int], *, play: bool = False) -> None:
        self.chosen = numbers
        self.update()
        self.picked.emit(numbers, play)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._lasso = [event.position()]

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._lasso.append(event.position())
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        outline = np.array([(at.x(), at.y()) for at in (*self._lasso, event.position())])
        self._lasso = []
        if not len(self.points):
            return
        if np.ptp(outline, axis=0).max() > 4:
            self._pick(inside(self.places(), outline).tolist())
        else:
            distances = np.hypot(*(self.places() - outline[0]).T)
            self._pick([int(distances.argmin())] * bool(distances.min() < _REACH), play=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if not len(self.points) or key not in (*_ARROWS, Qt.Key.Key_Return, Qt.Key.Key_Escape):
            super().keyPressEvent(event)
            return
        offsets = self.points - (self.points[self.chosen[0]] if self.chosen else 0.5)
        distances = np.hypot(*offsets.T)
        if key in _ARROWS:
            ahead = np.flatnonzero(offsets @ _ARROWS[key] > 0.7 * distances)
            if ahead.size:
                self._pick([int(ahead[distances[ahead].argmin()])], play=True)
        else:
            self._pick(np.argsort(distances)[: _NEIGHBOURS * (key == Qt.Key.Key_Return)].tolist())


class ItemMap(QWidget):
    """`selected` carries the ids of the recordings behind the chosen items."""

    selected = Signal(list)

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.atlas: Atlas | None = None
        self._job: Job | None = None
        self._colouring: Job | None = None
        self._new_project = True
        self.features = Choice("Map by", {spec.name: spec.title for spec in map_sets()})
        self.colour, self.draw = Choice("Colour by"), button("Draw", self._ask)
        self.plot, self.method = Plot(), label(role="muted")
        self.clips = ClipList(session, "Click an item to hear it, or draw round several.")
        self.clips.setFixedWidth(206)
        controls = row(
            *(label("Map by", "muted"), (self.features, 1), self.draw),
            *(label("Colour by", "muted"), (self.colour, 1), self.method),
        )
        self.setLayout(row((column(controls, (self.plot, 1)), 1), self.clips, spacing=12))
        self.plot.picked.connect(self._picked)
        self.colour.activated.connect(self._recolour)
        session.opened.connect(self._forget)
        session.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _forget(self) -> None:
        self._new_project = True
        self._show(None)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        corpus = self._session.seen()
        if self._new_project and corpus.recordings:
            self._new_project = False
            self.features.choose(default_features(corpus).partition("+")[0])
        disable(self.draw, None if corpus.recordings else "Add some recordings first.")
        self.colour.offer([*targets_of(corpus), *[SPEAKER] * (SPEAKER in corpus.by_tier)])
        items = self.atlas.items if self.atlas else []
        if any(key not in corpus.recordings for item in items for key in item.recordings):
            self._show(None, "Recordings were removed. Press Draw for a new map.")
        self._recolour()

    def _ask(self) -> None:
        spec = set_named(self.features.value())
        dialogs.after_download(self, {spec.title: spec.download_size()}, self._start)

    def _start(self) -> None:
        corpus, name = self._session.seen(), self.features.value()
        self._job = self._session.jobs.start(
            "Drawing the map",
            lambda progress: item_map(corpus, name, Resources(progress=progress)),
            done=self._show,
            failed=lambda message: self._show(None, message),
            replaces=self._job,
        )

    def _show(self, atlas: Atlas | None, advice: str = _ADVICE) -> None:
        self.atlas, plot = atlas, self.plot
        plot.points = atlas.points if atlas else np.zeros((0, 2))
        plot.values, plot.colours, plot.chosen, plot.advice = (
            [""] * len(plot.points),
            {},
            [],
            advice,
        )
        plot.update()
        self.method.setText(atlas.method if atlas else "")
        self.clips.show_items("", ())
        self._recolour()

    def _recolour(self) -> None:
        if self._colouring:
            self._colouring.cancel()
        atlas, tier = self.atlas, self.colour.value()
        if not (atlas and tier):
            return
        corpus: Corpus = self._session.seen()

        def show(found: tuple[list[str], dict[str, str]]) -> None:
            self.plot.values, self.plot.colours = found
            self.plot.update()

        self._colouring = self._session.jobs.start(
            "",
            lambda _: colouring(atlas, corpus, tier),
            done=show,
            failed=self._session.failed.emit,
        )

    def _picked(self, numbers: list[int], play: bool) -> None:
        assert self.atlas
        rows = [(self.atlas.items[i], self.plot.values[i] or "no label") for i in numbers]
        self.clips.show_items("Selected" * bool(rows), rows)
        if rows and play:
            self.clips.play(0)
        self.selected.emit(sorted({key for item, _ in rows for key in item.recordings}))
