"""The Live page's models: listing, opening, remembering and deleting them."""

from pathlib import Path

from PySide6.QtCore import QObject, QSignalBlocker, Signal
from PySide6.QtWidgets import QWidget

from tenor.core.errors import FileError
from tenor.core.learning.model_file import SUFFIX
from tenor.core.live.library import LiveModel, on_offer
from tenor.gui.jobs import Job
from tenor.gui.live.controls import CardDialog, Controls
from tenor.gui.session import Session
from tenor.gui.widgets import dialogs

_REMEMBERED = 8
_OPENED, _CHOSEN = "live/models", "live/model"


class Shelf(QObject):
    """`chosen` says that the main model may be another."""

    chosen = Signal()
    failed = Signal(str)

    def __init__(self, page: QWidget, session: Session, controls: Controls) -> None:
        super().__init__(page)
        self._page, self._session, self._controls = page, session, controls
        self._listing: Job | None = None
        controls.open_model.clicked.connect(self._ask)
        controls.card.clicked.connect(self._show_card)
        controls.delete_model.clicked.connect(self._ask_delete)
        controls.model.currentIndexChanged.connect(self._changed)
        session.model_chosen.connect(self._open)

    def _setting(self, key: str) -> str:
        return str(self._session.settings.value(key, ""))

    def fill(self) -> None:
        """List the models, unless that is done. Opening a project may have cancelled it."""
        if self._listing is None or self._listing.cancelled:
            others = [Path(line) for line in self._setting(_OPENED).splitlines()]
            self._listing = self._session.jobs.start(
                "", lambda _: on_offer(others), done=self._listed, failed=self.failed.emit
            )

    def _listed(self, found: tuple[list[LiveModel], list[FileError]]) -> None:
        chosen = self._controls.main
        self._controls.offer(found[0])
        self._select(chosen.path if chosen else Path(self._setting(_CHOSEN)))
        self.chosen.emit()
        if found[1]:
            self.failed.emit(" ".join(f"{error}." for error in found[1][:3]))

    def put(self, model: LiveModel) -> None:
        """List a model and make it the main one, without a signal."""
        self._controls.offer([model])
        self._select(model.path)

    def _select(self, path: Path) -> None:
        with QSignalBlocker(self._controls.model):
            self._controls.model.choose(path)
        if main := self._controls.main:
            self._session.settings.setValue(_CHOSEN, str(main.path))

    def _changed(self) -> None:
        self._select(self._controls.model.value())
        self.chosen.emit()

    def _ask(self) -> None:
        if path := dialogs.pick_file(self._page, "Open a model", f"Tenor models (*{SUFFIX})"):
            self._open(path)

    def _open(self, path: Path) -> None:
        def opened(model: LiveModel) -> None:
            paths = dict.fromkeys([str(model.path), *self._setting(_OPENED).splitlines()])
            self._session.settings.setValue(_OPENED, "\n".join(list(paths)[:_REMEMBERED]))
            self.put(model)
            self.chosen.emit()

        self._session.jobs.start(
            "Opening the model",
            lambda _: LiveModel.open(path.absolute()),
            done=opened,
            failed=self.failed.emit,
        )

    def _show_card(self) -> None:
        if main := self._controls.main:
            CardDialog(self._page, main.card()).open()

    def _ask_delete(self) -> None:
        if not (main := self._controls.main):
            return

        def delete() -> None:
            try:
                main.delete()
            except FileError as error:
                self.failed.emit(str(error))
                return
            del self._controls.models[main.path]
            self._controls.offer([])
            self._changed()

        text = (
            f"Delete \u201c{main.name}\u201d, with all that it has learnt of your voice? "
            "This cannot be undone."
        )
        dialogs.confirm(self._page, "Delete the model", text, "Delete", delete, loses=True)
