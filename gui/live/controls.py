"""The Live page's choices: microphone, model, and what else to show."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QCheckBox, QDialog, QFrame, QTextBrowser, QWidget

from tenor.core.live.library import AXES, LiveModel
from tenor.core.speech.recognition import LANGUAGES
from tenor.gui.live.meter import LevelBar
from tenor.gui.widgets.basic import (
    STRETCH,
    Banner,
    Choice,
    button,
    card,
    column,
    icon_button,
    label,
    row,
    scrolling,
    tip,
)
from tenor.gui.widgets.dialogs import form

UAR_MEANING = "UAR is the share that it gets right, averaged over the classes."


class CardDialog(QDialog):
    def __init__(self, parent: QWidget, markdown: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Model card")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(640, 580)
        self.text = QTextBrowser()
        self.text.setAccessibleName("Model card")
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        # Markdown spaces its paragraphs by the font's size in points.
        self.text.document().setDefaultFont(QFont(self.font().family(), 10))
        self.text.setMarkdown(markdown)
        close = button("Close", self.accept, "primary")
        self.setLayout(layout := column((card(self.text), 1), row(STRETCH, close)))
        layout.setContentsMargins(14, 14, 14, 14)


class Controls:
    """Only lays out the widgets, and reads them."""

    def __init__(self, microphones: QWidget) -> None:
        self.models: dict[Path, LiveModel] = {}
        self._microphones = microphones
        self.level, self.warning = LevelBar(), Banner()
        self.listen = button("Listen", role="primary", icon="microphone")
        self.record = button("Record", icon="record")
        self.record.setCheckable(True)
        self.record.setAccessibleName("Record")
        self.record.setMinimumHeight(self.listen.sizeHint().height())
        self.play_file = button("Play a file as the microphone\u2026", role="link")
        self.model = Choice("Model")
        self.open_model = icon_button("folder-open-outline", "Open a saved model")
        self.facts = label(role="muted", wrap=True)
        self.facts.setAccessibleName("About the model")
        self.facts.setToolTip(tip(UAR_MEANING))
        self.card = button("Read its card", role="link")
        self.delete_model = button("Delete this model\u2026", role="link")
        self.rate = label(role="muted")
        self.teach = button("Teach it my voice\u2026", icon="account-voice")
        self.axes = {axis: Choice(f"Model of {axis}") for axis in AXES}
        self.captions = QCheckBox("Captions")
        by_name = dict(sorted(LANGUAGES.items(), key=lambda each: each[1]))
        self.language = Choice("Language of the captions", {"": "Any language"} | by_name)

    def panel(self) -> QFrame:
        choices = column(
            label("Model", "heading"),
            row((self.model, 1), self.open_model, spacing=4),
            self.facts,
            self.card,
            self.delete_model,
            self.teach,
            label("Also show", "heading"),
            form({axis.capitalize(): box for axis, box in self.axes.items()}),
            row(self.captions, (self.language, 1)),
            STRETCH,
        )
        return card(
            label("Microphone", "heading"),
            self._microphones,
            self.level,
            row((self.listen, 1), (self.record, 1)),
            self.warning,
            self.play_file,
            (scrolling(choices), 1),
            self.rate,
            width=264,
        )

    def offer(self, models: Sequence[LiveModel]) -> None:
        """List these models too, without a signal."""
        self.models |= {each.path: each for each in models}
        self.model.offer({path: each.name for path, each in self.models.items()})
        for axis, box in self.axes.items():
            fitting = [(path, each.name) for path, each in self.models.items() if each.axis == axis]
            nothing_fitted = box.count() < 2
            box.offer(dict[Path | str, str]([*fitting, ("", "No model")]))
            if nothing_fitted:
                with QSignalBlocker(box):
                    box.setCurrentIndex(0)

    @property
    def main(self) -> LiveModel | None:
        return self.models.get(self.model.value())

    def axis_models(self) -> dict[str, LiveModel]:
        """Return the trail's two models, or neither. The main model serves where it can."""
        main = self.main
        found = {
            axis: main if main and main.axis == axis else self.models[box.value()]
            for axis, box in self.axes.items()
            if box.value()
        }
        return found if len(found) == len(AXES) else {}

    @property
    def caption_language(self) -> str | None:
        return self.language.value() if self.captions.isChecked() else None
