"""Collect Python's cyclic garbage on the window's thread, a little at a time.

Left to itself the collector runs on whichever thread is allocating. There it could destroy a
widget, which Qt forbids, and with a large corpus in memory one pass would stall the window.
"""

import gc

from PySide6.QtCore import QObject, QTimer

_TICKS_BETWEEN_FULL_PASSES = 300
_MOST_OBJECTS_IN_A_PASS = 60_000


class Collector(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._ticks = self._objects = 0
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._collect)
        self._timer.start()
        gc.disable()
        gc.freeze()

    def _collect(self) -> None:
        self._ticks += 1
        # Counted as they come: listing them would disturb a tuple that a job is still filling.
        self._objects += gc.get_count()[0]
        if self._objects > _MOST_OBJECTS_IN_A_PASS:
            # So many are a library or a corpus. Once frozen, an object is freed only by its count
            # of references, so nothing that holds sound or features may be part of a cycle.
            gc.freeze()
            self._objects = 0
        gc.collect(1 if self._ticks % _TICKS_BETWEEN_FULL_PASSES else 2)

    def stop(self) -> None:
        self._timer.stop()
        gc.unfreeze()
        gc.enable()
