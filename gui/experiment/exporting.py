"""The Export menu, and saving a result as a model."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication, QMenu, QWidget

from tenor.core.experiments.revisit import model_of
from tenor.core.features.extraction import Resources
from tenor.core.formats.names import safe_name
from tenor.core.learning.model_file import SUFFIX, save_model
from tenor.core.reports.drawing import Room
from tenor.core.reports.exports import (
    TEXTS,
    export_all,
    file_stem,
    recipe_toml,
    tables_html,
    tables_tsv,
    write_text,
)
from tenor.core.reports.findings import Findings
from tenor.core.reports.report import report_html
from tenor.core.runtime.work import Progress
from tenor.gui.session import Session
from tenor.gui.widgets import dialogs
from tenor.gui.widgets.basic import button, disable, row
from tenor.gui.widgets.figure_view import Draw
from tenor.gui.widgets.pictures import save_figure

_TITLES = {
    "tables.csv": "Tables as CSV",
    "tables.tex": "Tables as LaTeX",
    "scores.csv": "Every score, with intervals",
    "predictions.csv": "Each item's prediction",
}


class Shown(NamedTuple):
    """What is on the page: `drawing` is the figure in view, `changed` counts altered labels."""

    findings: Findings
    drawing: Draw | None
    changed: int


class Exports(QWidget):
    def __init__(
        self, session: Session, shown: Callable[[], Shown], failed: Callable[[str], None]
    ) -> None:
        super().__init__()
        self._session, self._shown, self._failed = session, shown, failed
        self.export = button("Export   ", icon="export-variant")
        self.export.setMenu(menu := QMenu(self))
        menu.addAction("Report as HTML\u2026", self._report)
        for name, title in _TITLES.items():
            menu.addAction(f"{title}\u2026", partial(self._text, name))
        menu.addAction("Recipe, without folder names\u2026", self._recipe)
        menu.addAction("Copy the tables", self._copy)
        menu.addSeparator()
        self._figures = [
            menu.addAction(f"This figure as {kind}\u2026", partial(self._figure, kind.lower()))
            for kind in ("PDF", "PNG", "SVG")
        ]
        menu.addSeparator()
        menu.addAction("Everything, into a new folder\u2026", self._everything)
        menu.aboutToShow.connect(self._offer_figure)
        self.use_model = button("Use this model\u2026", self._model, icon="content-save-outline")
        self.setLayout(row(self.export, self.use_model))

    def allow(self, ready: bool) -> None:
        for each in (self.export, self.use_model):
            disable(each, None if ready else "Choose a finished cell of the table first.")

    def _offer_figure(self) -> None:
        for action in self._figures:
            action.setEnabled(bool(self._shown().drawing))

    def _save(
        self,
        name: str,
        write: Callable[[Path, Progress], Any],
        then: Callable[[Path], Any] | None = None,
    ) -> None:
        assert self._session.project
        project = self._session.project.path
        suggested = project.with_name(safe_name(f"{project.stem} {name}"))
        kinds = f"{suggested.suffix[1:]} (*{suggested.suffix})" * bool(Path(name).suffix)
        if not (path := dialogs.pick_new_file(self, "Save as", suggested, kinds)):
            return

        def saved(_: object) -> None:
            self._session.said.emit(f"Saved {path}")
            if then:
                then(path)

        self._session.jobs.start("Saving", partial(write, path), done=saved, failed=self._failed)

    def _report(self) -> None:
        findings, _, changed = self._shown()
        self._save("report.html", lambda path, _: write_text(path, report_html(findings, changed)))

    def _text(self, name: str) -> None:
        outcome = self._shown().findings.outcome
        self._save(name, lambda path, _: write_text(path, TEXTS[name](outcome)))

    def _recipe(self) -> None:
        outcome = self._shown().findings.outcome
        self._save(
            "recipe.toml", lambda path, _: write_text(path, recipe_toml(outcome, path.parent))
        )

    def _copy(self) -> None:
        outcome, data = self._shown().findings.outcome, QMimeData()
        data.setText(tables_tsv(outcome))
        data.setHtml(tables_html(outcome))
        QApplication.clipboard().setMimeData(data)
        self._session.said.emit("Copied. Paste the tables into a document or a spreadsheet.")

    def _figure(self, kind: str) -> None:
        if draw := self._shown().drawing:
            figure = draw(Room())
            self._save(f"{file_stem(figure)}.{kind}", lambda path, _: save_figure(figure, path))

    def _everything(self) -> None:
        findings, _, changed = self._shown()
        self._save("results", lambda path, _: export_all(findings, path, save_figure, changed))

    def _model(self) -> None:
        findings, corpus = self._shown().findings, self._session.corpus

        def train(path: Path, progress: Progress) -> None:
            resources = Resources(progress=progress)
            save_model(model_of(findings.outcome, findings.key, corpus, resources), path)

        name = findings.result.setup.recipe.target + SUFFIX
        self._save(name, train, self._session.choose_model)
