"""The Experiment page: choose, run, and watch the matrix fill."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from tenor.core.audio.chunks import Preparation
from tenor.core.errors import TenorError
from tenor.core.features.extraction import Resources, cached_share
from tenor.core.features.sets import FEATURE_SETS, sets_in
from tenor.core.features.spec import SoundSet
from tenor.core.learning.checks import default_features, obstacle
from tenor.core.learning.experiment import Experiment
from tenor.core.learning.items import items_of, targets_of
from tenor.core.learning.model import model_from
from tenor.core.learning.model_file import SUFFIX, save_model
from tenor.core.learning.recipe import Cell, Recipe
from tenor.core.learning.results import UNSCORED, Result
from tenor.core.project.records import SPEAKER, TRANSCRIPT, Corpus, fold
from tenor.core.project.schemes import classes_of
from tenor.core.work import Progress
from tenor.gui.experiment.confusion import ConfusionView
from tenor.gui.experiment.form import Form
from tenor.gui.experiment.scores import ScoreTable
from tenor.gui.jobs import Job
from tenor.gui.session import Session
from tenor.gui.widgets import dialogs
from tenor.gui.widgets.basic import Banner, button, card, column, disable, holding, label, row
from tenor.gui.widgets.clips import ClipList
from tenor.gui.widgets.page import ProjectPage


def _states(
    corpus: Corpus, target: str | None, how: Preparation
) -> dict[str, tuple[str, str | None]]:
    """Return, for each set, a word on what using it will take, and why it cannot run if so."""
    items = items_of(corpus, target)
    spans = [span for item in items for span in item.spans]
    states = {}
    for name, spec in FEATURE_SETS.items():
        reason, state = obstacle(spec, items), ""
        if reason:
            state = "not installed" if reason == spec.missing() else "no input"
        elif size := spec.download_size():
            state = f"{size / 1e6:,.0f} MB download"
        elif isinstance(spec, SoundSet) and cached_share(spans, spec, how) > 0.9:
            state = "cached"
        states[name] = state, reason
    return states


class ExperimentPage(ProjectPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.experiment: Experiment | None = None
        self.results: dict[Cell, Result] = {}
        self.job: Job | None = None
        self._checking: Job | None = None
        self._colours: dict[str, str] = {}
        self._new_project = True
        self.form, self.scores, self.confusion = Form(), ScoreTable(), ConfusionView()
        self.clips = ClipList(
            session, "Click a cell of the matrix to list its clips and hear them."
        )
        self.banner = Banner()
        self.run_button = button("Run", self._run_or_cancel, "primary")
        self.use_model = button(
            "Use this model\u2026", self._save_model, icon="content-save-outline"
        )
        self.skipped = button("", self._list_skipped, "link")
        self.unlabelled = button("", self._list_unlabelled, "link")
        heading = row(
            (label("UAR, %", "heading"), 1),
            self.skipped,
            self.unlabelled,
            self.use_model,
            spacing=14,
        )
        below = row((card(self.confusion), 1), card(self.clips, width=230), spacing=10)
        left = card((self.form, 1), self.banner, self.run_button, width=290)
        right = column(card(heading, self.scores), (below, 1), spacing=10)
        self.lay_out(
            holding(row(left, (right, 1), spacing=10)),
            "Open a labelled folder or the demo, and then run an experiment on it here.",
        )
        self.setFocusProxy(self.run_button)
        self.scores.chosen.connect(self._show_result)
        self.confusion.matrix.picked.connect(self._list_cell)
        self.form.changed.connect(self.banner.clear)
        for choice in (self.form.target, self.form.chunk):
            choice.activated.connect(self._check_sets)
        session.opened.connect(self._forget)
        session.run_wanted.connect(self._run_on)
        self._show_result()

    def _forget(self) -> None:
        self.experiment, self.results, self._new_project = None, {}, True
        self.scores.lay_out([])
        self._show_result()

    def refresh(self) -> None:
        super().refresh()
        corpus = self.session.corpus
        columns = [tier for tier in corpus.by_tier if tier not in (SPEAKER, TRANSCRIPT)]
        self.form.offer(targets_of(corpus), columns)
        if self._new_project and corpus.recordings:
            self._new_project = False
            recipe = Recipe(
                features=default_features(corpus), target=next(iter(targets_of(corpus)), "")
            )
            with suppress(ValueError, TenorError):
                recipe = Recipe.from_dict(json.loads(self.session.setting("recipe")))
            self.form.set_recipe(recipe)
        self._check_sets()

    def _check_sets(self) -> None:
        corpus, target = self.session.corpus, self.form.target.value()
        how = Preparation(
            self.form.chunk.value(), self.form.trim.isChecked(), self.form.level.isChecked()
        )

        def show(states: dict[str, tuple[str, str | None]]) -> None:
            for name, state in states.items():
                self.form.show_state(name, *state)

        self._checking = self.session.jobs.start(
            "",
            lambda _: _states(corpus, target, how),
            done=show,
            failed=self.banner.show_error,
            replaces=self._checking,
        )

    def _run_on(self, target: str) -> None:
        self.form.target.choose(target)
        self.run()

    def _run_or_cancel(self) -> None:
        if self.job and self.job.running:
            self.job.cancel()
        else:
            self.run()

    def run(self) -> None:
        try:
            recipe = self.form.recipe()
            if recipe is None:
                raise TenorError("Tick at least one feature set.")
        except TenorError as error:
            self.banner.show_error(str(error))
            return
        corpus = self.session.corpus

        def checked(experiment: Experiment) -> None:
            sizes = {spec.title: spec.download_size() for spec in sets_in(*recipe.features)}
            dialogs.after_download(self, sizes, lambda: self._start(experiment))

        self.banner.clear()
        self.job = self.session.jobs.start(
            "Checking the experiment",
            lambda _: Experiment(corpus, recipe),
            done=checked,
            failed=self.banner.show_error,
            replaces=self.job,
        )

    def _start(self, experiment: Experiment) -> None:
        self.experiment, self.results = experiment, {}
        classes = classes_of(experiment.corpus, experiment.recipe.target)
        self._colours = {fold(each.name): each.colour for each in classes}
        self.session.remember("recipe", json.dumps(experiment.recipe.to_dict()))
        self.scores.lay_out(experiment.cells)
        self._show_result()

        def work(progress: Progress) -> Iterator[Result]:
            experiment.resources = Resources(progress=progress)
            yield from experiment.run()

        self.job = self.session.jobs.start(
            "Running the experiment", work, stepped=self._grown, failed=self.banner.show_error
        )
        self.job.ended.connect(self._ended)
        self.run_button.setText("Cancel")
        self.confusion.matrix.advice = "Extracting features.\nThe matrix fills as each fold ends."

    def _ended(self) -> None:
        self.run_button.setText("Run")
        self.confusion.matrix.advice = "Press Run to start again."
        self.scores.mark_stopped()
        self._show_result()
        if self.session.project:
            self._check_sets()

    def _grown(self, result: Result) -> None:
        self.results[result.cell] = result
        self.scores.show_result(result)
        if result.cell == self.scores.cell():
            self._show_result()

    def result(self) -> Result | None:
        cell = self.scores.cell()
        return self.results.get(cell) if cell else None

    def _show_result(self) -> None:
        result = self.result()
        colours = [self._colours[fold(name)] for name in result.classes] if result else []
        self.confusion.show_result(result, colours)
        self._list_cell()
        ready = result and result.finished and not (self.job and self.job.running)
        disable(self.use_model, None if ready else "Run an experiment to its end first.")
        skipped = len(self.experiment.skipped) if self.experiment else 0
        self.skipped.setText(f"{skipped:,} skipped")
        self.skipped.setVisible(bool(skipped))
        unlabelled = int((result.fold_of == UNSCORED).sum()) if result else 0
        self.unlabelled.setText(f"{unlabelled:,} unlabelled, predicted")
        self.unlabelled.setVisible(bool(unlabelled))

    def _list(self, result: Result, title: str, found: list[int], *, guess: bool = False) -> None:
        rows = []
        for i in found:
            item = result.setup.items[i]
            who = f"speaker {item.value(SPEAKER)}, " if item.value(SPEAKER) else ""
            what = f"{result.classes[result.predicted[i]]}, " if guess else who
            rows.append((item, f"{what}{result.probabilities[i].max():.0%} sure"))
        self.clips.show_items(title, rows)

    def _list_cell(self) -> None:
        result, cell = self.result(), self.confusion.matrix.cell
        if not (result and cell):
            self.clips.show_items("", ())
            return
        true, predicted = (result.classes[i] for i in cell)
        title = f"{true}, rightly" if true == predicted else f"{true} taken for {predicted}"
        self._list(result, title, result.items_in(*cell))

    def _list_unlabelled(self) -> None:
        if result := self.result():
            found = [i for i, number in enumerate(result.fold_of) if number == UNSCORED]
            self._list(result, "Unlabelled", found, guess=True)

    def _list_skipped(self) -> None:
        if self.experiment:
            dialogs.tell(
                self, "Skipped", "These were left out of the run.", self.experiment.skipped
            )

    def _save_model(self) -> None:
        experiment, cell, project = self.experiment, self.scores.cell(), self.session.project
        assert experiment and cell and project
        name = project.path.with_name(
            f"{project.path.stem} {experiment.recipe.target.replace('/', ' ')}{SUFFIX}"
        )
        path = dialogs.pick_new_file(self, "Save the model", name, f"Tenor models (*{SUFFIX})")
        if path is None:
            return

        def work(progress: Progress) -> Path:
            experiment.resources = replace(experiment.resources, progress=progress)
            save_model(model_from(experiment, cell), path)
            return path

        def saved(path: Path) -> None:
            self.session.said.emit(f"Saved the model as {path}")
            self.session.choose_model(path)

        self.session.jobs.start("Training", work, done=saved, failed=self.banner.show_error)
