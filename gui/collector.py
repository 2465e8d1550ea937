"""Collect Python's cyclic garbage on the window's thread, a little at a time.

Left to itself the collector runs on whichever thread is allocating. There it could destroy a
widget, which Qt forbids, and with a large corpus in memory one pass would stall the window.
"""

import gc

from PySide6.QtCore import QObject, QTimer

from tenor.gui.jobs import Jobs

_TICKS_BETWEEN_FULL_PASSES = 300


class Collector(QObject):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._jobs = jobs
        self._ticks = 0
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._collect)
        self._timer.start()
        gc.disable()

    def _collect(self) -> None:
        self._ticks += 1
        # A full pass is the slow one, so it gives way to a job for a while.
        full = self._ticks > _TICKS_BETWEEN_FULL_PASSES * (10 if self._jobs.running() else 1)
        self._ticks *= not full
        gc.collect(2 if full else 1)

    def keep_what_is_loaded(self) -> None:
        """Spare later passes the records of a project that has just been read."""
        gc.freeze()

    def stop(self) -> None:
        self._timer.stop()
        gc.unfreeze()
        gc.enable()
