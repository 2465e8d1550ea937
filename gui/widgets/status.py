"""The status bar: what is open, and the progress of the newest job."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QStatusBar

from tenor.core.wording import counted, roughly
from tenor.gui.session import Session
from tenor.gui.widgets.basic import Elided, button, holding, label, row


class StatusBar(QStatusBar):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setSizeGripEnabled(False)
        self.setContentsMargins(8, 0, 10, 0)
        self._session = session
        self.summary = Elided(role="muted")
        self.stage = label(role="muted")
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(180)
        self._bar.setAccessibleName("Progress")
        self.cancel = button("Cancel", self._cancel, "link")
        self._job = holding(row(self.stage, self._bar, self.cancel))
        self.addWidget(self.summary, 1)
        self._hint = label(role="muted")
        self.addPermanentWidget(self._hint)
        self.addPermanentWidget(self._job)
        session.hinted.connect(self._hint.setText)
        self._job.hide()
        self.setFixedHeight(28)
        self._poll = QTimer(self, interval=100)
        self._poll.timeout.connect(self._show_job)
        self._fade = QTimer(self, interval=8000, singleShot=True)
        self._fade.timeout.connect(self._show_project)
        session.jobs.started.connect(self._watch)
        session.changed.connect(self._show_project)
        session.said.connect(self._say)

    def _watch(self) -> None:
        if not self._poll.isActive():
            self._poll.start()

    def _say(self, text: str) -> None:
        self.summary.setText(text)
        self._fade.start()

    def _show_project(self) -> None:
        corpus = self._session.corpus
        kind = "synthetic recording" if corpus.synthetic else "recording"
        text = f"{corpus.name}: {counted(len(corpus.recordings), kind)}. All edits are saved."
        self.summary.setText(text if self._session.project else "")

    def _show_job(self) -> None:
        running = self._session.jobs.running()
        shown = [job for job in running if job.shown]
        self._job.setVisible(bool(shown))
        self._hint.setVisible(not shown)
        if not running:
            self._poll.stop()
        if shown:
            job = shown[-1]
            left = job.seconds_left()
            self.stage.setText(job.stage[:80] + (f", {roughly(left)} left" if left else ""))
            self._bar.setMaximum(1000 if job.share else 0)
            self._bar.setValue(round(1000 * job.share))

    def _cancel(self) -> None:
        for job in [job for job in self._session.jobs.running() if job.shown][-1:]:
            job.cancel()
        self._show_job()
