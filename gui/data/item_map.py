"""A map of the items, where like lies near like. Draw round some to list and hear them."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import (
    QShowEvent,
)
from PySide6.QtWidgets import QWidget

from tenor.core.display.item_map import Atlas, colouring, item_map, map_sets
from tenor.core.experiments.checks import default_features
from tenor.core.features.extraction import Resources
from tenor.core.features.sets import set_named
from tenor.core.learning.items import targets_of
from tenor.core.project.records import SPEAKER, Corpus
from tenor.gui.data.map_plot import MapPlot
from tenor.gui.jobs import Job
from tenor.gui.session import Session
from tenor.gui.widgets import dialogs
from tenor.gui.widgets.basic import Choice, button, column, disable, label, row
from tenor.gui.widgets.clips import ClipList

_ADVICE = "Press Draw to lay the items out, so that those that are alike lie together."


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
        self.plot, self.method = MapPlot(), label(role="muted")
        self.clips = ClipList(session, "Click an item to hear it, or draw round several.")
        self.clips.setFixedWidth(206)
        controls = row(
            *(label("Map by", "muted"), (self.features, 1), self.draw),
            *(label("Colour by", "muted"), (self.colour, 1), self.method),
        )
        self.setLayout(row((column(controls, (self.plot, 1)), 1), self.clips, spacing=12))
        self.plot.picked.connect(self._picked)
        self.colour.activated.connect(self._recolour)
        self._show(None)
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
        self.atlas, names = atlas, [item.name for item in atlas.items] if atlas else []
        self.plot.show_points(atlas.points if atlas else np.zeros((0, 2)), names, advice)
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
            self.plot.colour(*found)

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
