"""One result: its headline scores over its confusion matrix."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt

from tenor.core.experiments.results import Result
from tenor.core.project.records import folded
from tenor.core.project.schemes import PALETTE, classes_of
from tenor.core.reports.figures import confusion_figure
from tenor.core.reports.sheets import interval_text, standing_text
from tenor.gui.experiment.tab import Listing, Tab
from tenor.gui.session import Session
from tenor.gui.widgets.basic import STRETCH, Choice, Elided, column, label, row
from tenor.gui.widgets.figure_view import Draw
from tenor.gui.widgets.matrix import Matrix

ADVICE = "Choose on the left and press Run, or just press Auto.\nThe matrix fills fold by fold."


class ConfusionTab(Tab):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.advice = ADVICE
        self._colours: tuple[object, list[str]] = None, []
        self.matrix = Matrix()
        self.matrix.picked.connect(lambda _: self._list())
        self.figures = {name: label(role="figure") for name in ("UAR", "accuracy", "kappa")}
        self._captions = {name: label(name, "muted") for name in self.figures}
        self.mode = Choice("Cells show", {False: "Counts", True: "Shares"})
        self.mode.setFixedWidth(92)
        self.mode.currentIndexChanged.connect(lambda: self.matrix.set_shares(self.mode.value()))
        self.standing, self.notes = Elided(), label(role="muted", wrap=True)
        self.method = Elided(role="title")
        self.method.setAlignment(Qt.AlignmentFlag.AlignRight)
        figures = (column(self.figures[n], self._captions[n], spacing=0) for n in self.figures)
        top = row(
            *figures, (column(self.method, row(STRETCH, self.mode), spacing=2), 1), spacing=24
        )
        self.setLayout(column(top, (self.matrix, 1), self.standing, self.notes, spacing=2))
        self.layout().setContentsMargins(0, 4, 0, 0)  # type: ignore[union-attr]

    def _growing(self) -> Result | None:
        result = self.outcome.found.get(self.key) if self.outcome and self.key else None
        return result if result and result.folds_done else None

    def _standing(self) -> str:
        if not (self.outcome and self.key and self._growing()):
            return ""
        return standing_text(self.outcome, self.key)

    def subject(self) -> object:
        return self.key, self._growing(), self.advice

    def follow(self, *arguments: Any, **options: Any) -> None:
        super().follow(*arguments, **options)
        self.standing.setText(self._standing())
        self.standing.setVisible(bool(self.standing.text()))
        self.method.setText(self.outcome.title_of(self.key) if self.outcome and self.key else "")

    def _class_colours(self, result: Result) -> list[str]:
        if self._colours[0] is not result.setup:
            classes = classes_of(self.session.corpus, result.setup.recipe.target)
            known = {folded(each.name): each.colour for each in classes}
            names = enumerate(result.classes)
            colours = [known.get(folded(name), PALETTE[~i % len(PALETTE)]) for i, name in names]
            self._colours = result.setup, colours
        return self._colours[1]

    def refresh(self) -> None:
        result, texts, caption, notes = self._growing(), ["\u2013"] * 3, "UAR", ""
        reason = self.outcome.blocked.get(self.key) if self.outcome and self.key else None
        self.matrix.advice = f"This cell did not run.\n{reason}" if reason else self.advice
        if result:
            texts = [f"{result.uar:.1%}", f"{result.accuracy:.1%}", f"{result.kappa:.2f}"]
            caption = f"UAR; chance is {result.confusion.chance:.1%}"
            state = f"Fold {result.folds_done} of {result.setup.folds}"
            if result.finished:
                state = f"{result.confusion.total:,} items, {result.setup.description}"
                state += f"; the UAR's 95% interval is {interval_text(result)}" * bool(
                    result.interval
                )
            notes = " ".join([f"{state}.", *result.setup.notes])
            self.matrix.show_counts(result.confusion, result.classes, self._class_colours(result))
        else:
            self.matrix.show_counts(None)
        for figure, text in zip(self.figures.values(), texts, strict=True):
            figure.setText(text)
        self._captions["UAR"].setText(caption)
        self.notes.setText(notes)
        self._list()

    def _list(self) -> None:
        if (result := self._growing()) and (cell := self.matrix.cell):
            true, predicted = (result.classes[i] for i in cell)
            title = f"{true}, recognised" if true == predicted else f"{true} taken for {predicted}"
            self.listed.emit(Listing(result, title, partial(result.items_in, *cell)))

    def drawing(self) -> Draw | None:
        return partial(confusion_figure, self.result) if self.result else None
