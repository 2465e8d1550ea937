"""The suggestions box. A model refits in the background as labels arrive."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QWidget

from tenor.core.annotation.board import Board, Place
from tenor.core.annotation.suggestions import FEWEST_LABELS, Suggester, Suggestion
from tenor.core.features.sets import FEATURE_SETS
from tenor.gui.annotate.desk import Desk
from tenor.gui.jobs import Job
from tenor.gui.widgets.basic import Choice, button, column, disable, holding, label
from tenor.gui.widgets.dialogs import after_download

_SETS = ("whisper-base", "mrcg")
_ORDERS = {True: "Most to learn from first", False: "In order of time"}

_NEEDS = f"This needs {FEWEST_LABELS} labels, of two classes or more, and something left to label."


class SuggestionBox(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._job: Job | None = None
        self._suggester: Suggester | None = None
        self._fitted: Board | None = None
        self.on = QCheckBox("Suggest labels")
        self.features = Choice("Suggest from", {n: f"From {FEATURE_SETS[n].title}" for n in _SETS})
        self.order = Choice("Order of the queue", _ORDERS)
        self.guess = label(role="title", wrap=True)
        self.accept = button("Accept (A)", desk.accept, "link")
        self.accept.setToolTip("An accepted label trains models, but is left out of their scores")
        self.state = label(role="muted", wrap=True)
        self._options = holding(column(self.features, self.order, spacing=4))
        self.setLayout(
            column(self.on, self.guess, self.accept, self.state, self._options, spacing=5)
        )
        self._later = QTimer(self, singleShot=True, interval=200)
        self._later.timeout.connect(self._refit)
        self.on.clicked.connect(self._switched)
        self.features.activated.connect(self._switched)
        self.order.activated.connect(self.refresh)

    def _switched(self) -> None:
        desk, spec = self._desk, FEATURE_SETS[self.features.value()]
        wanted = self.on.isChecked()

        def begin() -> None:
            desk.session.remember("suggest", spec.name if wanted else "")
            self.refresh()

        if wanted and spec.download_size():
            self.features.choose("mrcg")
            desk.session.remember("suggest", "mrcg")
            self.refresh()
        after_download(self, {spec.title: wanted and spec.download_size()}, begin)

    def refresh(self) -> None:
        desk, session = self._desk, self._desk.session
        board, name = desk.board(), session.setting("suggest")
        self.setVisible(bool(desk.tier) and not board.shared)
        active = name in _SETS and not (session.blind or board.shared) and bool(desk.tier)
        disable(self.on, "Suggestions are off in blind labelling." if session.blind else None)
        self.on.setChecked(active)
        self.features.choose(name)
        self._options.setVisible(active)
        desk.follow_suggestions = active and self.order.value()
        if not active:
            self._suggester = self._fitted = None
            desk.suggestions = desk.suggestions and {}
            if self._job:
                self._job.cancel()
        elif not self._suggester or self._suggester.features != name:
            self._suggester, self._fitted = Suggester(name), None
        fitted = self._fitted
        if active and not (fitted and fitted.tier == desk.tier and fitted.corpus is board.corpus):
            self._later.start()
        guess = desk.suggestion(desk.slot)
        sure = f", {guess.confidence:.0%}" if guess and guess.confidence else ""
        self.guess.setText(guess.label + sure if guess else "")
        for each in (self.guess, self.accept):
            each.setVisible(bool(guess))
        busy = self._later.isActive() or (self._job and self._job.running)
        self.state.setText("Learning from your labels\u2026" if busy else _NEEDS)
        self.state.setVisible(active and not desk.suggestions and not guess)

    def _refit(self) -> None:
        """One fit runs at a time. Labels that arrive meanwhile go into the next."""
        desk, suggester = self._desk, self._suggester
        if suggester is None or (self._job and self._job.running):
            return
        board = Board(desk.session.corpus, desk.tier, desk.session.annotator)
        first, self._fitted = not desk.suggestions, board

        def show(found: dict[Place, Suggestion]) -> None:
            if board.tier == desk.tier:
                desk.suggestions = found
            desk.moved.emit()

        self._job = desk.session.jobs.start(
            "Preparing suggestions" if first else "",
            lambda progress: suggester.suggest(board, progress),
            done=show,
            failed=desk.timeline.banner.show_error,
        )
        self._job.ended.connect(lambda: self.state.setText(_NEEDS))
