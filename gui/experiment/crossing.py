"""Choose another corpus to test on, and say which classes stand for which."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from tenor.core.errors import TenorError
from tenor.core.experiments.crossing import class_names, matching_target, new_names
from tenor.core.formats.importing import open_data
from tenor.core.learning.items import targets_of
from tenor.core.project.records import Corpus, folded
from tenor.core.runtime.work import Progress
from tenor.gui.jobs import Job
from tenor.gui.session import Session
from tenor.gui.widgets import dialogs
from tenor.gui.widgets.basic import (
    STRETCH,
    Choice,
    Elided,
    button,
    clear,
    column,
    label,
    row,
    scrolling,
)

_ADVICE = (
    "Each class counts as the name beside it. Give two classes one name to join them, or clear a "
    "name to leave its class out. With a test corpus, only the names that both have are used."
)


def _opened(path: Path, progress: Progress) -> tuple[Corpus, list[str]]:
    corpus = open_data(path, progress=progress)
    if not (targets := targets_of(corpus)):
        raise TenorError(f"{corpus.name} has no column of classes to test on.")
    return corpus, targets


class CrossingDialog(dialogs.Dialog):
    """`then` is given the design's `test_on`, `test_target` and `classes`."""

    def __init__(
        self,
        parent: QWidget,
        session: Session,
        target: str,
        crossing: dict[str, Any],
        then: Callable[[dict[str, Any]], None],
    ) -> None:
        self._session, self._target, self._then = session, target, then
        self._before = {folded(old): new for old, new in crossing.get("classes", {}).items()}
        self._other: Corpus | None = None
        self._path = ""
        self._job: Job | None = None
        self.names: dict[str, QLineEdit] = {}
        self.where, self.test_target = Elided(), Choice("Its target")
        self.folder = button("A folder\u2026", self._ask_folder)
        self.file = button("A table or project\u2026", self._ask_file)
        self.none = button("None", lambda: self._show(None, [], ""))
        self._list = column()
        area = scrolling(self._list)
        area.setMinimumSize(500, 280)
        super().__init__(
            parent,
            "Test corpus and classes",
            "Use",
            self._use,
            row(label("Test on", "muted"), self.folder, self.file, self.none, STRETCH),
            row((self.where, 2), (self.test_target, 1)),
            label(_ADVICE, "muted", wrap=True),
            (area, 1),
        )
        self.test_target.activated.connect(self._list_classes)
        self.finished.connect(lambda: self._job and self._job.cancel())
        self._show(None, [], "")
        if crossing.get("test_on"):
            self._read(Path(crossing["test_on"]), crossing.get("test_target", ""))

    def _ask_folder(self) -> None:
        self._read(dialogs.pick_folder(self, "The corpus to test on"))

    def _ask_file(self) -> None:
        self._read(dialogs.pick_file(self, "The corpus to test on"))

    def _read(self, path: Path | None, tier: str = "") -> None:
        if path:
            self._job = self._session.jobs.start(
                "Reading the test corpus",
                partial(_opened, path),
                done=lambda found: self._show(found[0], found[1], str(path), tier),
                failed=self.banner.show_error,
                replaces=self._job,
            )

    def _show(self, other: Corpus | None, targets: list[str], path: str, tier: str = "") -> None:
        self.banner.clear()
        self._other, self._path = other, path
        self.where.setText(path or "No other corpus: items of this project are held out.")
        self.test_target.offer(targets)
        self.test_target.setVisible(bool(other))
        if other:
            self.test_target.choose(tier or matching_target(other, self._target))
        self._list_classes()

    def _present(self) -> list[tuple[str, list[str]]]:
        sides = [(self._session.corpus, self._target)]
        sides += [(self._other, self.test_target.value())] if self._other else []
        return [(corpus.name, class_names(corpus, tier)) for corpus, tier in sides]

    def _list_classes(self) -> None:
        owners: dict[str, tuple[str, list[str]]] = {}
        for corpus, names in self._present():
            for name in names:
                owners.setdefault(folded(name), (name, []))[1].append(corpus)
        self._before |= {folded(name): edit.text() for name, edit in self.names.items()}
        clear(self._list)
        self.names = {}
        for key, (name, own) in owners.items():
            self.names[name] = edit = QLineEdit(self._before.get(key, name))
            edit.setPlaceholderText("left out")
            edit.setAccessibleName(f"{name} counts as")
            where = "in both" if own[1:] else f"only in {own[0]}" * bool(self._other)
            self._list.addLayout(row((Elided(name), 2), (edit, 3), (Elided(where, "muted"), 2)))
        self._list.addStretch()

    def _use(self) -> None:
        if self._job and self._job.running:
            raise TenorError("The test corpus is still being read.")
        typed = {name: edit.text().strip() for name, edit in self.names.items()}
        classes = {old: new for old, new in typed.items() if old != new}
        tier = self.test_target.value() or ""
        new_names(self._present(), classes)
        self._then({"test_on": self._path, "test_target": tier, "classes": classes})
