"""The Experiment page: choose, run, and watch the table and the matrix fill."""

import json
from collections.abc import Iterator
from contextlib import closing, suppress

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from tenor.core.audio.chunks import Preparation
from tenor.core.errors import TenorError
from tenor.core.experiments.checks import default_features
from tenor.core.experiments.design import Design, built_in
from tenor.core.experiments.expected import described, expected, set_states
from tenor.core.experiments.outcome import Outcome
from tenor.core.experiments.results import Result
from tenor.core.experiments.run import Run
from tenor.core.experiments.storage import History
from tenor.core.features.extraction import Resources
from tenor.core.features.sets import sets_in
from tenor.core.learning.classifiers.table import CLASSIFIERS
from tenor.core.learning.items import targets_of
from tenor.core.project.consensus import voices_on
from tenor.core.project.records import SPEAKER, WORDS
from tenor.core.runtime.work import Progress
from tenor.gui.experiment.confusion import ADVICE
from tenor.gui.experiment.crossing import CrossingDialog
from tenor.gui.experiment.form import Form
from tenor.gui.experiment.results import Results
from tenor.gui.jobs import Job
from tenor.gui.session import Session
from tenor.gui.widgets import dialogs
from tenor.gui.widgets.basic import Banner, button, card, disable, holding, label, row
from tenor.gui.widgets.page import ProjectPage

_ASK_OVER_SECONDS = 600
_AUTO = "Search feature sets, fusions and classifiers, and score that search honestly."


class ExperimentPage(ProjectPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.job: Job | None = None
        self._checking: Job | None = None
        self._latest: Outcome | None = None
        self._new_project = True
        self.form, self.results, self.banner = Form(), Results(session), Banner()
        self.estimate = label(role="muted", wrap=True)
        self.estimate.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.auto_button = button("Auto", self._auto, icon="auto-fix")
        self.run_button = button("Run", self._run_or_cancel, "primary")
        buttons = row(self.auto_button, (self.run_button, 1))
        left = card((self.form, 1), self.banner, self.estimate, buttons, width=290)
        self.lay_out(
            holding(row(left, (self.results, 1), spacing=10)),
            "Open a labelled folder or the demo, and then run an experiment on it here.",
        )
        self._settling = QTimer(self, interval=300, singleShot=True)
        self._settling.timeout.connect(self._check)
        self._drawing = QTimer(self, interval=40, singleShot=True)
        self._drawing.timeout.connect(self._draw)
        self.form.changed.connect(self._choices_changed)
        self.form.failed.connect(self.banner.show_error)
        self.form.said.connect(session.said)
        self.form.cross.clicked.connect(self._ask_crossing)
        self.results.opened.connect(self._open)
        session.opened.connect(self._forget)
        session.run_wanted.connect(self._run_on)
        self._show_buttons()

    def main_control(self) -> QWidget:
        return self.run_button

    def result(self) -> Result | None:
        return self.results.result()

    @property
    def running(self) -> bool:
        return bool(self.job and self.job.running)

    def shut_down(self) -> None:
        self._settling.stop()
        self._drawing.stop()
        self.form.changed.disconnect(self._choices_changed)

    def _forget(self) -> None:
        self._latest, self._new_project = None, True
        self.results.confusion.advice = ADVICE
        self._draw()

    def refresh(self) -> None:
        super().refresh()
        corpus = self.session.corpus
        targets = targets_of(corpus)
        columns = [tier for tier in corpus.by_tier if tier not in (SPEAKER, *WORDS)]
        voices = {name for tier in targets for name in voices_on(corpus, tier)} - {""}
        suggested = any(use[3] == "accepted" for tier in targets for use in corpus.usage[tier])
        self.form.offer(targets, columns, sorted(voices) if len(voices) > 1 else [], suggested)
        if self._new_project and corpus.recordings:
            self._new_project = False
            names = [spec.name for spec in sets_in(default_features(corpus))]
            features = ["+".join(names), *names]
            design = Design(choices={"features": features, "target": "".join(targets[:1])})
            with suppress(ValueError, TypeError, TenorError):
                design = Design.from_dict(json.loads(self.session.setting("recipe")))
            self.form.set_design(design)
            self._recall()
        # The estimate's worker would compete with the page's first painting.
        self._settling.start()
        self.results.check_labels()

    def _recall(self) -> None:
        """Show the project's last run, unless another is asked for first."""
        assert self.session.project
        history = History(self.session.project)

        def show(outcome: Outcome | None) -> None:
            if outcome and not (self._latest or self.running):
                self._open(outcome)
                self.session.said.emit(f"Opened the last run: {outcome.title}.")

        self.session.jobs.start(
            "", lambda _: history.latest(), done=show, failed=self.results.errors.show_error
        )

    def _design(self) -> Design | None:
        with suppress(TenorError):
            return self.form.design()
        return None

    def _choices_changed(self) -> None:
        self.banner.clear()
        self.estimate.clear()
        self._show_buttons()
        self._settling.start()

    def _check(self) -> None:
        """Say what each set, and the whole run, will take."""
        self._settling.stop()
        corpus, target, design = self.session.corpus, self.form.target.value(), self._design()
        if self.running or not (corpus.recordings and self.isVisible()):
            return
        trim, level = (self.form.switches[name].isChecked() for name in ("trim", "level"))
        how, names = Preparation(self.form.chunk.value(), trim, level), list(self.form.sets.boxes)

        def work(progress: Progress) -> Iterator[tuple[dict[str, tuple[str, str | None]], str]]:
            states = set_states(corpus, target, names, how, progress)
            try:
                run = Run(corpus, design) if design else None
            except TenorError as error:
                yield states, str(error)
                return
            yield states, described(run) if run else ""
            # Loading and compiling a classifier now keeps its first fold from waiting.
            ticked = {key.cell.classifier for key in run.outcome.keys} if run else set()
            for name in CLASSIFIERS.keys() & ticked:
                progress("", 0, 0)
                CLASSIFIERS[name].warm()

        def show(found: tuple[dict[str, tuple[str, str | None]], str]) -> None:
            self.form.sets.show_states(found[0])
            self.estimate.setText("" if found[1] == self.banner.text() else found[1])

        self._checking = self.session.jobs.start(
            "", work, stepped=show, failed=self.banner.show_error, replaces=self._checking
        )

    def _ask_crossing(self) -> None:
        targets = targets_of(self.session.corpus)
        if target := self.form.target.value() or "".join(targets[:1]):
            form = self.form
            CrossingDialog(self, self.session, target, form.crossing, form.set_crossing).open()
        else:
            self.banner.show_error("Label some recordings first, so that there are classes.")

    def _resumes(self, design: Design | None = None) -> bool:
        """Say whether a design, or else the form's, is that of the stopped run in view."""
        latest = self._latest
        if not (latest and latest.found and not latest.finished):
            return False
        return latest.design == (design or self._design())

    def _show_buttons(self) -> None:
        idle = "Resume" if self._resumes() else "Run"
        self.run_button.setText("Cancel" if self.running else idle)
        disable(self.auto_button, "Cancel the run first." if self.running else None, _AUTO)

    def _run_on(self, target: str) -> None:
        self.form.target.choose(target)
        self.run()

    def _auto(self) -> None:
        self.form.choose_recipe(built_in()["auto"])
        self.run()

    def _run_or_cancel(self) -> None:
        if self.job and self.job.running:
            self.job.cancel()
        else:
            self.run()

    def run(self) -> None:
        try:
            design = self.form.design()
        except TenorError as error:
            self.banner.show_error(str(error))
            return
        corpus, earlier = self.session.corpus, self.job
        self._settling.stop()
        if self._checking:
            self._checking.cancel()
        if not self.form.recipes.value():
            self.session.remember("recipe", json.dumps(design.to_dict()))

        def check(progress: Progress) -> tuple[Run, float]:
            # A cancelled run leaves its finished cells for this one as its thread ends.
            while earlier and earlier.worker.is_alive():
                progress("Stopping the last run", 0, 0)
                earlier.worker.join(0.05)
            run = Run(corpus, design)
            return run, expected(run)

        self.banner.clear()
        self.job = self.session.jobs.start(
            "Checking the experiment", check, done=self._ask, failed=self._failed, replaces=self.job
        )

    def _failed(self, message: str) -> None:
        self.estimate.clear()
        self.banner.show_error(message)

    def _ask(self, checked: tuple[Run, float]) -> None:
        run, seconds = checked
        self.estimate.setText(described(run, seconds))

        def download() -> None:
            files = {spec.weights: spec for spec in run.sets if spec.weights}
            sizes = {spec.title: spec.download_size() for spec in files.values()}
            dialogs.after_download(self, sizes, lambda: self._start(run))

        if seconds > _ASK_OVER_SECONDS and not self._resumes(run.outcome.design):
            text = (
                f"{self.estimate.text()}\n\nCheap cells come first, and you can cancel and resume."
            )
            dialogs.confirm(self, "A long run", text, "Run", download)
        else:
            download()

    def _start(self, run: Run) -> None:
        assert self.session.project
        history = History(self.session.project)
        stopped = self._latest.began if self._latest and self._resumes(run.outcome.design) else ""

        def work(progress: Progress) -> Iterator[Outcome]:
            run.resources = Resources(progress=progress)
            try:
                with closing(run.steps()) as steps:
                    yield from (outcome.ready() for outcome in steps)
            finally:
                history.add(run.outcome, stopped if run.resumed else "")

        self.job = self.session.jobs.start(
            "Running the experiment", work, stepped=self._grown, failed=self._failed
        )
        self.job.ended.connect(self._ended)
        self.results.confusion.advice = "Extracting features.\nThe matrix fills as each fold ends."
        self._latest = run.outcome
        self._draw()
        self._show_buttons()

    def _grown(self, outcome: Outcome) -> None:
        self._latest = outcome
        if not self.result():
            self._draw()
        elif not self._drawing.isActive():
            self._drawing.start()

    def _draw(self) -> None:
        self._drawing.stop()
        self.results.show_outcome(self._latest, running=self.running)

    def _ended(self) -> None:
        self.results.confusion.advice = "This cell has not run. Press Run, or Resume."
        self._draw()
        self._show_buttons()
        self._settling.start()
        if self.job and not self.job.cancelled:
            self.results.show_history()
            self.results.check_labels()

    def _open(self, outcome: Outcome) -> None:
        if self.running:
            self.session.said.emit("Cancel the run, or let it end, before opening another.")
            return
        self._latest = outcome
        self._draw()
        self._show_buttons()
        self.results.tabs.setCurrentIndex(0)
        self.results.check_labels()
