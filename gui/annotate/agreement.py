"""Agreement between annotators, and settling what they disagree on."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QListWidget, QPushButton, QWidget

from tenor.core.annotation import editing
from tenor.core.annotation.agreement import Agreement, Unit
from tenor.core.project.schemes import classes_of
from tenor.core.runtime.media import clock
from tenor.core.wording import counted
from tenor.gui.annotate.desk import Desk
from tenor.gui.jobs import Job
from tenor.gui.widgets.basic import (
    STRETCH,
    Choice,
    button,
    card,
    clear,
    disable,
    icon_button,
    label,
    row,
)
from tenor.gui.widgets.matrix import Matrix

_LISTS = {
    "open": "Disagreements to settle",
    "all": "All disagreements",
    "alone": "Segments with no partner",
}


class AgreementDialog(QDialog):
    """It opens under the timeline, which shows and plays whatever is picked in it."""

    def __init__(self, parent: QWidget, desk: Desk) -> None:
        super().__init__(parent)
        self.setWindowFlags(Qt.WindowType.Widget)
        self._desk, self._tier = desk, desk.tier
        self._job: Job | None = None
        self.found: Agreement | None = None
        self.units: list[Unit] = []
        self.setWindowTitle(f"Agreement on {desk.tier}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.first, self.second = Choice("First annotator"), Choice("Second annotator")
        self.figures = {
            n: label(role="title") for n in ("agree", "Cohen's kappa", "Krippendorff's alpha")
        }
        self.matrix = Matrix(margins=False)
        self.matrix.advice = (
            "Agreement needs labels from two annotators on this tier.\nName a second annotator, "
            "or merge a colleague's project from the Labels menu."
        )
        self.note = label(role="muted", wrap=True)
        self.kind, self.list = Choice("List", _LISTS), QListWidget()
        self.list.setAccessibleName("Segments")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.choices: list[QPushButton] = []
        self._choices = row(spacing=4)
        self.other = Choice("Settle as another class")
        figures = (row((label(name, "muted"), 1), f) for name, f in self.figures.items())
        pair = row((self.first, 1), label("against"), (self.second, 1))
        left = card(pair, *figures, STRETCH, self.note, width=290)
        right = card(
            row((self.kind, 1), icon_button("close", "Close the agreement", self.close)),
            (self.list, 1),
            row(label("Settle as", "heading"), (self.other, 1)),
            self._choices,
            width=330,
        )
        self.setLayout(row(left, (card(self.matrix), 1), right, spacing=0))
        for each in (self.first, self.second, self.kind):
            each.activated.connect(self._chosen)
        self.matrix.picked.connect(lambda _: self._fill_list())
        self.list.currentRowChanged.connect(self._show_unit)
        self.other.activated.connect(lambda: self._settle(self.other.value()))
        desk.session.changed.connect(self._compute)
        self._show_unit(-1)
        self._compute()

    def _compute(self) -> None:
        session, tier = self._desk.session, self._tier
        corpus = session.corpus
        if session.blind or tier not in corpus.by_tier:
            self.close()
            return
        work = partial(Agreement.of, corpus, tier)
        self._job = session.jobs.start(
            "", lambda _: work(), done=self._show, failed=self.note.setText, replaces=self._job
        )

    def done(self, result: int) -> None:
        self._desk.session.changed.disconnect(self._compute)
        if self._job:
            self._job.cancel()
        super().done(result)

    def _show(self, found: Agreement) -> None:
        self.found = found
        for each in (self.first, self.second):
            each.offer(found.voices)
        if self.first.value() == self.second.value() and found.voices[1:]:
            self.second.choose(next(name for name in found.voices if name != self.first.value()))
        self.other.offer({"": "Another class\u2026", **{name: name for name in found.classes}})
        self._show_pair()

    def _chosen(self) -> None:
        self.matrix.spot = None
        self._show_pair()

    def _show_pair(self) -> None:
        found, a, b = self.found, self.first.value(), self.second.value()
        if not found or a == b:
            self.matrix.show_counts(None)
            for figure in self.figures.values():
                figure.setText("\u2013")
            self.note.clear()
            return
        matrix, alpha = found.confusion(a, b), found.alpha
        texts = [
            f"{matrix.accuracy:.1%}",
            f"{matrix.kappa:.2f}",
            "\u2013" if alpha is None else f"{alpha:.2f}",
        ]
        for figure, text in zip(self.figures.values(), texts, strict=True):
            figure.setText(text if matrix.total else "\u2013")
        self.matrix.look = self.matrix.look._replace(axes=(a, b))
        colours = [each.colour for each in classes_of(self._desk.session.corpus, self._tier)]
        self.matrix.show_counts(matrix, found.classes, colours)
        self.note.setText(
            f"{counted(matrix.total, 'pair')}, overlapping by half; {len(found.unpaired(a, b)):,} "
            f"with no partner. Alpha is over {len(found.voices)} annotators."
            + (
                f" Left out: {counted(found.accepted)} accepted from suggestions."
                if found.accepted
                else ""
            )
        )
        self._fill_list()

    def _fill_list(self) -> None:
        found, a, b = self.found, self.first.value(), self.second.value()
        assert found
        if cell := self.matrix.cell:
            pair = tuple(found.classes[i] for i in cell)
            units = [
                unit for unit in found.shared(a, b) if (unit.labels[a], unit.labels[b]) == pair
            ]
        elif self.kind.value() == "alone":
            units = found.unpaired(a, b)
        else:
            units = [
                u for u in found.disagreements() if self.kind.value() == "all" or not u.settled
            ]
        at, self.units = self.list.currentRow(), units
        self.list.clear()
        self.list.addItems([self._line(unit) for unit in units])
        if at >= 0:
            self.list.setCurrentRow(min(at, len(units) - 1))

    def _line(self, unit: Unit) -> str:
        key, start, _ = unit.place
        where = self._desk.session.corpus.recordings[key].name + (
            "" if start is None else f" {clock(start, 1)}"
        )
        said = ", ".join(f"{name}: {text}" for name, text in unit.labels.items())
        return f"{where}\n{said}" + (f"; settled as {unit.settled}" if unit.settled else "")

    def _show_unit(self, at: int) -> None:
        clear(self._choices)
        self.choices = []
        chosen = 0 <= at < len(self.units)
        disable(self.other, None if chosen else "Choose a segment in the list first.")
        if chosen:
            for text in dict.fromkeys(self.units[at].labels.values()):
                self.choices.append(button(text, partial(self._settle, text)))
                self._choices.addWidget(self.choices[-1])
            self._desk.choose_tier(self._tier)
            self._desk.go(self.units[at].place, play=True)

    def _settle(self, text: str) -> None:
        board = self._desk.board(self._tier)
        self.other.choose("")
        if text and (slot := board.find(self.units[self.list.currentRow()].place)):
            self._desk.session.edit(editing.settle, board, slot, text)
            self.list.setFocus()
