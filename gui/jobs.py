"""Long work runs on its own thread, and reports on the window's."""

import inspect
import logging
import threading
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from tenor.core.errors import Cancelled, TenorError, explain
from tenor.core.runtime.work import Downloading, Progress

Work = Callable[[Progress], Any]
"""Returns a value, or is a generator whose every yield is a step."""


class Job(QObject):
    """After `cancel()` a job emits `ended` at once, and then nothing more.

    Attributes:
        title: what the status bar says until the work names a stage. With none, the job shows
            only while it downloads.
    """

    stepped = Signal(object)
    done = Signal(object)
    failed = Signal(str)
    ended = Signal()
    _crossed = Signal(str, object)

    def __init__(self, title: str, work: Work) -> None:
        super().__init__()
        self.title = title
        self.running = True
        self.cancelled = False
        self.stage, self.share = title, 0.0
        self._began = time.monotonic(), 0.0
        self._crossed.connect(self._arrive, Qt.ConnectionType.QueuedConnection)
        self.worker = threading.Thread(target=self._run, args=(work,), daemon=True)

    @property
    def shown(self) -> bool:
        return self.running and bool(self.title or isinstance(self.stage, Downloading))

    def seconds_left(self) -> float | None:
        began, first_share = self._began
        elapsed, gained = time.monotonic() - began, self.share - first_share
        return elapsed * (1 - self.share) / gained if gained > 0 and elapsed > 1 else None

    def cancel(self) -> None:
        if self.running:
            self.running, self.cancelled = False, True
            self.ended.emit()

    def _progress(self, stage: str, done: float, total: float) -> None:
        if self.cancelled:
            raise Cancelled
        share = min(done / total, 1) if total else 0.0
        if stage != self.stage:
            self._began = time.monotonic(), share
        self.stage, self.share = stage, share

    def _run(self, work: Work) -> None:
        try:
            result = work(self._progress)
            if inspect.isgenerator(result):
                with closing(result) as steps:
                    for step in steps:
                        if self.cancelled:
                            return
                        self._crossed.emit("stepped", [step])
                result = None
            self._crossed.emit("done", [result])
        except Cancelled:
            pass
        except Exception as error:
            if not isinstance(error, TenorError | OSError):
                logging.getLogger(__name__).exception("A job failed")
            self._crossed.emit("failed", [explain(error)])

    def _arrive(self, signal: str, value: list[Any]) -> None:
        if self.running:
            self.running = signal == "stepped"
            getattr(self, signal).emit(value[0])
            if signal != "stepped":
                self.ended.emit()


class Jobs(QObject):
    """Every job of one window."""

    started = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._jobs: list[Job] = []
        self._closed = False

    def start(
        self,
        title: str,
        work: Work,
        *,
        failed: Callable[[str], Any],
        done: Callable[[Any], Any] | None = None,
        stepped: Callable[[Any], Any] | None = None,
        replaces: Job | None = None,
    ) -> Job:
        """Start work, cancelling the job that it `replaces`. The callbacks run in the window."""
        if replaces:
            replaces.cancel()
        job = Job(title, work)
        for signal, slot in ((job.failed, failed), (job.done, done), (job.stepped, stepped)):
            if slot:
                signal.connect(slot)
        self._jobs = [*(each for each in self._jobs if each.running or each.worker.is_alive()), job]
        if self._closed:
            job.cancel()
        job.worker.start()
        self.started.emit()
        return job

    def running(self) -> list[Job]:
        return [job for job in self._jobs if job.running]

    def cancel_all(self) -> None:
        for job in self.running():
            job.cancel()

    def close(self) -> None:
        """Cancel every job, and any that a late timer might still start."""
        self._closed = True
        self.cancel_all()

    def wait(self, seconds: float) -> bool:
        """Wait for the workers to stop, and say whether they all did."""
        deadline = time.monotonic() + seconds
        for job in self._jobs:
            job.worker.join(max(deadline - time.monotonic(), 0))
        return not any(job.worker.is_alive() for job in self._jobs)
