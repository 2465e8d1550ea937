"""Teach it my voice: choose the classes, read the sentences, see the score."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QDialog, QLineEdit, QPlainTextEdit, QStackedLayout, QWidget

from tenor.core.annotation.tiers import schemes_on_offer
from tenor.core.audio.capture import Source
from tenor.core.errors import TenorError
from tenor.core.experiments.results import Result
from tenor.core.features.sets import FEATURE_SETS
from tenor.core.learning.items import targets_of
from tenor.core.learning.model import Model
from tenor.core.live import voices
from tenor.core.live.keeping import keep_examples
from tenor.core.live.library import LiveModel
from tenor.core.live.sitting import SENTENCES, Sitting
from tenor.core.live.teaching import Lesson
from tenor.core.project.records import Class
from tenor.core.project.schemes import classes_of, coloured, spellings
from tenor.core.runtime.work import Progress
from tenor.gui.jobs import Job
from tenor.gui.live.controls import UAR_MEANING
from tenor.gui.live.prompter import Prompter
from tenor.gui.live.rig import Rig
from tenor.gui.session import Session
from tenor.gui.widgets import dialogs
from tenor.gui.widgets.basic import (
    STRETCH,
    Banner,
    Choice,
    button,
    card,
    column,
    disable,
    holding,
    label,
    row,
)
from tenor.gui.widgets.matrix import Matrix

_SETUP, _READING, _SCORE = range(3)
_FEATURES = {voices.FEATURES: "Whisper base (recommended)", "mrcg": "MRCG (no download)"}
_SECONDS_A_TAKE = 5


class TeachDialog(QDialog):
    """`taught` carries the saved model."""

    taught = Signal(object)

    def __init__(
        self, parent: QWidget, session: Session, source: Callable[[Progress], Source]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Teach it my voice")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(780, 560)
        self._session, self._source = session, source
        self.rig = Rig(session)
        self.prompter = Prompter(self.rig, session)
        self.banner = Banner()
        self._job: Job | None = None
        self._trained: tuple[Lesson, Model] | None = None
        self._steps = QStackedLayout()
        for step in (self._setup(), self.prompter, self._score()):
            self._steps.addWidget(step)
        self.back = button("Record again", self._read)
        self.next = button("", self._go_on, "primary")
        self.next.setDefault(True)
        buttons = row(self.back, STRETCH, button("Cancel", self.reject), self.next)
        self.setLayout(layout := column((holding(self._steps), 1), self.banner, buttons))
        layout.setContentsMargins(14, 14, 14, 14)
        self.rig.failed.connect(self.banner.show_error)
        self.rig.ended.connect(self._lost)
        self.prompter.changed.connect(self._show_buttons)
        self.prompter.finished.connect(self._train)
        self._scheme_chosen()

    def _setup(self) -> QWidget:
        corpus = self._session.corpus
        self._schemes = schemes_on_offer(corpus)
        for tier in targets_of(corpus):
            self._schemes.setdefault(tier, tuple(classes_of(corpus, tier)))
        self.scheme = Choice("Scheme", list(self._schemes))
        self.scheme.currentIndexChanged.connect(self._scheme_chosen)
        self.classes, self.name = QLineEdit(), QLineEdit()
        self.features = Choice("Features", _FEATURES)
        self.sentences = QPlainTextEdit("\n".join(SENTENCES))
        self.sentences.setTabChangesFocus(True)
        self._length = label(role="muted", wrap=True)
        self.classes.textChanged.connect(self._show_buttons)
        self.name.textChanged.connect(self._show_buttons)
        self.sentences.textChanged.connect(self._show_buttons)
        fields = {
            "Scheme": self.scheme,
            "Classes": self.classes,
            "Sentences": self.sentences,
            "Features": self.features,
            "Model's name": self.name,
        }
        advice = (
            "You will read the same few sentences in each manner. Change the classes, with commas "
            "between them, or write sentences in your own language, one on each line."
        )
        title = label("What should it tell apart?", "title")
        return card(title, label(advice, "muted", wrap=True), dialogs.form(fields), self._length)

    def _score(self) -> QWidget:
        self.uar, self._about = label(role="figure"), label(role="muted", wrap=True)
        self.matrix = Matrix()
        self.keep = QCheckBox("Also keep the takes in the project, as labelled recordings")
        return card(row(self.uar, (self._about, 1), spacing=16), (self.matrix, 1), self.keep)

    def _scheme_chosen(self) -> None:
        self.classes.setText(", ".join(each.name for each in self._schemes[self.scheme.value()]))

    def _classes(self) -> Sequence[Class]:
        listed = self._schemes[self.scheme.value()]
        if self.classes.text() == ", ".join(each.name for each in listed):
            return listed
        typed = self.classes.text().split(",")
        spelt = spellings("", typed)
        return coloured(dict.fromkeys(spelt[each] for each in typed if spelt[each]))

    def _target(self) -> str:
        """Name the tier that the model labels: the scheme's, while most classes are its own."""
        known = {each.name for each in self._schemes[self.scheme.value()]}
        classes = self._classes()
        if 2 * sum(each.name in known for each in classes) > len(classes):
            return str(self.scheme.value())
        return self.name.text().strip() or "manner"

    def _lines(self) -> list[str]:
        lines = map(str.strip, self.sentences.toPlainText().splitlines())
        return list(dict.fromkeys(filter(None, lines)))

    def _show_buttons(self) -> None:
        step, sitting = self._steps.currentIndex(), self.prompter.sitting
        self.next.setText(("Start recording", "Train", "Go live")[step])
        self.back.setVisible(step == _SCORE)
        training = "It is training." if self._job and self._job.running else None
        disable(self.next, training or (sitting.lack() if sitting and step == _READING else None))
        self.name.setPlaceholderText(f"my {self._target()}")
        takes = len(self._classes()) * len(self._lines())
        minutes = math.ceil(takes * _SECONDS_A_TAKE / 60)
        self._length.setText(f"{takes} takes: about {minutes} minute{'s' * (minutes > 1)}.")

    def _show(self, step: int) -> None:
        self.banner.clear()
        self._steps.setCurrentIndex(step)
        self._show_buttons()

    def _go_on(self) -> None:
        try:
            (self._begin, self._train, self._go_live)[self._steps.currentIndex()]()
        except TenorError as error:
            self.banner.show_error(str(error))

    def _begin(self) -> None:
        sitting, spec = Sitting(self._classes(), self._lines()), FEATURE_SETS[self.features.value()]

        def begin() -> None:
            self.prompter.begin(sitting, self._listen)
            self._read()

        dialogs.after_download(self, {spec.title: spec.download_size()}, begin)

    def _listen(self) -> None:
        if not (self.rig.stream or self.rig.starting):
            self.banner.clear()
            self.rig.start(self._source)

    def _read(self) -> None:
        self._show(_READING)
        self._listen()
        self.prompter.go.setFocus()

    def _hush(self) -> None:
        self.prompter.pause()
        if stream := self.rig.stop():
            stream.stop(wait=False)

    def _lost(self, problem: str) -> None:
        self._hush()
        self.banner.show_error(f"{problem} Your takes are kept.")

    def _train(self) -> None:
        if not (sitting := self.prompter.sitting):
            return
        self._hush()
        target, features, examples = self._target(), self.features.value(), sitting.examples()

        def train(progress: Progress) -> tuple[Any, ...]:
            lesson = Lesson.of(target, sitting.classes, examples, features, progress)
            return lesson, *lesson.train()

        self.banner.show_note("Learning your voice\u2026")
        self._job = self._session.jobs.start(
            "Learning your voice",
            train,
            done=lambda found: self._show_score(*found),
            failed=self.banner.show_error,
            replaces=self._job,
        )
        self._job.ended.connect(self._show_buttons)
        self._show_buttons()

    def _show_score(self, lesson: Lesson, model: Model, result: Result) -> None:
        self._trained = lesson, model
        self.uar.setText(f"{result.uar:.0%}")
        self._about.setText(
            f"UAR, with {result.setup.description}; chance is {result.confusion.chance:.0%}. "
            f"{UAR_MEANING} {' '.join(result.setup.notes)} "
            "If two classes are confused, record them again."
        )
        self.matrix.show_counts(result.confusion, model.classes, model.colours)
        self._show(_SCORE)
        self.next.setFocus()

    def _go_live(self) -> None:
        session, sitting = self._session, self.prompter.sitting
        assert self._trained and sitting
        name = self.name.text().strip() or self.name.placeholderText()
        model = LiveModel.taught(name, *self._trained)
        if self.keep.isChecked():
            session.ensure_project(model.name)
            session.edit(keep_examples, self._trained[0].target, sitting, session.annotator)
        self.accept()
        self.taught.emit(model)

    def reject(self) -> None:
        if not (self.prompter.sitting and self.prompter.sitting.takes):
            super().reject()
            return
        self.prompter.pause()
        text = "The takes that you have recorded will be lost."
        dialogs.confirm(self, "Stop teaching", text, "Discard", lambda: self.done(0), loses=True)

    def done(self, result: int) -> None:
        self._hush()
        if self._job:
            self._job.cancel()
        super().done(result)
