"""The Start page: recent projects, and the ways to open something new."""

from collections import Counter
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QPushButton, QWidget

from tenor.gui import theme
from tenor.gui.session import Session
from tenor.gui.start.opener import Opener
from tenor.gui.widgets.basic import STRETCH, Banner, button, card, column, label, row, tip
from tenor.gui.widgets.page import Page


def _sample(title: str, text: str, opens: QPushButton) -> QFrame:
    return card(
        label(title, "title"), label(text, "muted", wrap=True), STRETCH, row(opens, STRETCH)
    )


class StartPage(Page):
    def __init__(self, session: Session, opener: Opener) -> None:
        super().__init__(session)
        self._opener = opener
        self.banner = Banner()
        self.recent = QListWidget()
        self.recent.setAccessibleName("Recent projects")
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._none_yet = label("Projects that you open are listed here.", "muted", wrap=True)
        self.folder = button(
            "Open a folder\u2026", opener.ask_folder, "primary", "folder-open-outline"
        )
        self.file = button("Open a table, recording or project\u2026", opener.ask_file)
        self.file.setMinimumHeight(self.folder.sizeHint().height())
        self.demo = button("Open the demo", opener.open_demo, icon="play")
        self.emodb = button("Get EmoDB", opener.get_emodb, icon="download")
        self.consultation = button(
            "Demo consultation", opener.open_consultation, icon="forum-outline"
        )
        mark = label()
        mark.setPixmap(theme.icon("waveform", "accent").pixmap(72))
        texts = (
            mark,
            label("Find attitude and emotion in speech", "figure"),
            label("Open a folder of recordings, or drop one on this window."),
            label(
                "Labels can be in a table, in sub-folder names or in file names, or you can add "
                "them here.\nYour recordings stay on this computer, and are never altered.",
                "muted",
                wrap=True,
            ),
        )
        for each in texts:
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        buttons = row(STRETCH, self.folder, self.file, STRETCH)
        welcome = card(self.banner, STRETCH, column(*texts, buttons, spacing=14), STRETCH)
        samples = row(
            _sample(
                "Try an experiment",
                "63 short stories in synthetic speech, with transcripts. Nothing to download. "
                "Scores on it say nothing about real speech.",
                self.demo,
            ),
            _sample(
                "Use real speech",
                "The Berlin database: 535 clips of seven acted emotions by ten speakers. A "
                "download of about 40 MB.",
                self.emodb,
            ),
            _sample(
                "See practice feedback",
                "Two attempts at one consultation, in synthetic speech: a hurried one, and a "
                "better one.",
                self.consultation,
            ),
            spacing=10,
        )
        left = card(
            label("Recent projects", "heading"), self._none_yet, (self.recent, 1), width=250
        )
        self.setLayout(row(left, (column((welcome, 1), samples, spacing=10), 1), spacing=10))
        self.recent.itemClicked.connect(self._open_recent)
        self.recent.itemActivated.connect(self._open_recent)
        opener.failed.connect(self.banner.show_error)

    def main_control(self) -> QWidget:
        return self.folder

    def refresh(self) -> None:
        self.recent.clear()
        paths = self.session.recent()
        names = Counter(path.stem for path in paths)
        for path in paths:
            name = path.stem if names[path.stem] == 1 else f"{path.stem}, in {path.parent.name}"
            item = QListWidgetItem(theme.icon("file-outline", "muted"), name, self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(path))
            item.setToolTip(tip(str(path)))
        self._none_yet.setVisible(not self.recent.count())

    def _open_recent(self, item: QListWidgetItem) -> None:
        self._opener.open(Path(item.data(Qt.ItemDataRole.UserRole)))
