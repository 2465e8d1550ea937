"""One result: its headline scores over its confusion matrix."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from tenor.core.learning.results import Result
from tenor.gui.widgets.basic import STRETCH, Choice, column, label, row
from tenor.gui.widgets.matrix import Matrix


class ConfusionView(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.matrix = Matrix()
        self.matrix.advice = "Choose on the left and press Run.\nThe matrix fills fold by fold."
        self.figures = {name: label(role="figure") for name in ("UAR", "accuracy", "kappa")}
        self._captions = {name: label(name, "muted") for name in self.figures}
        self.mode = Choice("Cells show", {False: "Counts", True: "Shares"})
        self.mode.setFixedWidth(92)
        self.mode.currentIndexChanged.connect(lambda: self.matrix.set_shares(self.mode.value()))
        self.notes = label(role="muted", wrap=True)
        figures = (column(self.figures[n], self._captions[n], spacing=0) for n in self.figures)
        top = row(*figures, STRETCH, column(self.mode, STRETCH), spacing=24)
        self.setLayout(column(top, (self.matrix, 1), self.notes, spacing=4))
        self.show_result(None, ())

    def show_result(self, result: Result | None, colours: Sequence[str]) -> None:
        texts = ["\u2013"] * 3
        caption, notes = "UAR", ""
        if result:
            texts = [f"{result.uar:.1%}", f"{result.accuracy:.1%}", f"{result.kappa:.2f}"]
            caption = f"UAR; chance is {result.confusion.chance:.1%}"
            state = f"Fold {result.folds_done} of {result.setup.folds}"
            if result.finished:
                state = f"{result.confusion.total:,} items, {result.setup.description}"
                if result.interval:
                    state += "; 95% interval of the UAR {:.1%} to {:.1%}".format(*result.interval)
            notes = " ".join([f"{state}.", *result.setup.notes])
        for figure, text in zip(self.figures.values(), texts, strict=True):
            figure.setText(text)
        self._captions["UAR"].setText(caption)
        self.notes.setText(notes)
        self.matrix.show_counts(
            result.confusion if result else None, result.classes if result else (), colours
        )
