"""The one window: a rail of pages, the menus and the status bar."""

from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QActionGroup, QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QStackedWidget, QToolButton

from tenor.gui import theme
from tenor.gui.collector import Collector
from tenor.gui.session import Session
from tenor.gui.start.opener import Opener
from tenor.gui.widgets.basic import STRETCH, column, holding, no_mnemonic, row
from tenor.gui.widgets.dialogs import tell
from tenor.gui.widgets.page import Page
from tenor.gui.widgets.status import StatusBar

PAGES = {
    "Start": "home-outline",
    "Data": "table",
    "Annotate": "waveform",
    "Experiment": "flask-outline",
    "Live": "microphone-outline",
    "Feedback": "forum-outline",
}
"""Each page's name and icon. Page `X` is the class `XPage` in `gui/x/page.py`."""


class Window(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.session = session = Session()
        self._collector = Collector(self)
        self.set_theme(str(session.settings.value("theme", "system")))
        self.opener = Opener(session, self)
        self._pages: dict[str, Page] = {}
        self._stack = QStackedWidget()
        self.rail = {name: self._rail_button(name) for name in PAGES}
        body = row(column(*self.rail.values(), STRETCH, spacing=4), (self._stack, 1), spacing=6)
        body.setContentsMargins(6, 4, 10, 0)
        self.setCentralWidget(holding(body))
        self.status = StatusBar(session)
        self.setStatusBar(self.status)
        self._build_menus()
        self.setAcceptDrops(True)
        self.setWindowIcon(theme.icon("waveform", "accent"))
        self.resize(QSize(1440, 860).boundedTo(self.screen().availableSize()))
        session.page_wanted.connect(self.show_page)
        session.failed.connect(self._show_error)
        session.changed.connect(self._project_changed)
        QApplication.styleHints().colorSchemeChanged.connect(self._system_theme_changed)
        self._project_changed()
        self.show_page("Start")

    def _rail_button(self, name: str) -> QToolButton:
        made = QToolButton()
        made.setCheckable(True)
        made.setAutoExclusive(True)
        made.setText(name)
        made.setObjectName("rail")
        made.setIcon(theme.icon(PAGES[name], "muted", on="accent"))
        made.setIconSize(QSize(24, 24))
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        made.setFixedWidth(76)
        made.clicked.connect(lambda: self.show_page(name))
        return made

    def page(self, name: str) -> Any:
        """Return a page, making it on first use so that the window opens without its libraries."""
        if name not in self._pages:
            kind = getattr(import_module(f"tenor.gui.{name.lower()}.page"), f"{name}Page")
            page = kind(self.session, self.opener) if name == "Start" else kind(self.session)
            self._pages[name] = page
            self._stack.addWidget(page)
        return self._pages[name]

    def show_page(self, name: str) -> Any:
        self._stack.setCurrentWidget(page := self.page(name))
        self.rail[name].setChecked(True)
        page.main_control().setFocus()
        return page

    def _build_menus(self) -> None:
        keys, opener, session = QKeySequence.StandardKey, self.opener, self.session
        menu = self.menuBar().addMenu("&File")
        menu.addAction("Open a &folder\u2026", QKeySequence(keys.Open), opener.ask_folder)
        menu.addAction("&Open a project, table or recording\u2026", "Ctrl+Shift+O", opener.ask_file)
        menu.addSeparator()
        menu.addAction("Feature &cache\u2026", self._ask_about_cache)
        menu.addSeparator()
        menu.addAction("&Quit", "Ctrl+Q", self.close)
        menu = self.menuBar().addMenu("&Edit")
        self._undo = menu.addAction("", QKeySequence(keys.Undo), lambda: session.step_back())
        self._redo = menu.addAction("", lambda: session.step_back(redo=True))
        self._redo.setShortcuts([QKeySequence("Ctrl+Shift+Z"), QKeySequence("Ctrl+Y")])
        menu = self.menuBar().addMenu("&View")
        for number, name in enumerate(PAGES, 1):
            menu.addAction(name, f"Ctrl+{number}", self.rail[name].click)
        menu.addSection("Theme")
        group = QActionGroup(self)
        for mode, title in theme.MODES.items():
            action = group.addAction(menu.addAction(title))
            action.setCheckable(True)
            action.setChecked(mode == self._mode)
            action.triggered.connect(lambda _=False, mode=mode: self.set_theme(mode))
        self.menuBar().addMenu("&Help").addAction("&About Tenor", self._about)

    def set_theme(self, mode: str) -> None:
        self._mode = mode
        self.session.settings.setValue("theme", mode)
        theme.apply(self, mode)

    def _system_theme_changed(self) -> None:
        self.set_theme(self._mode)

    def _project_changed(self) -> None:
        project = self.session.project
        self.setWindowTitle(f"{project.path.stem} \u2013 Tenor" if project else "Tenor")
        for action, verb, changes in (
            (self._undo, "Undo", project.done if project else []),
            (self._redo, "Redo", project.undone if project else []),
        ):
            action.setText(f"&{verb} {no_mnemonic(changes[-1].title) if changes else ''}".strip())
            action.setEnabled(bool(changes))

    def _show_error(self, message: str) -> None:
        tell(self, "Tenor", message)

    def _ask_about_cache(self) -> None:
        from tenor.gui.cache_dialog import ask_about_cache

        ask_about_cache(self, self.session)

    def _about(self) -> None:
        text = (
            f"Tenor {version('tenor')} finds attitude and emotion in speech. It implements Haider "
            "and Luz (2019), and Atmaja, Hamada and Akagi (2020).\n\nMIT licence. Your recordings "
            "stay on this computer."
        )
        tell(self, "About Tenor", text)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        urls = event.mimeData().urls()
        self.opener.open(*(Path(url.toLocalFile()) for url in urls if url.isLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        for page in self._pages.values():
            page.shut_down()
        self.session.close()
        self._collector.stop()
