"""A real window for the benchmarks, which records how long it was ever kept from responding."""

import os
import resource
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

os.environ["TENOR_HOME"] = tempfile.mkdtemp(prefix="tenor-benchmark-")
if not os.environ.get("DISPLAY"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from tenor.gui.app import application, warm_up
from tenor.gui.window import Window


class Bench:
    def __init__(self) -> None:
        self.app, self.window = application(), Window()
        self.session = self.window.session
        self.window.resize(1440, 860)
        self.window.show()
        self.window.activateWindow()
        self.session.jobs.start("", warm_up, failed=print)
        self.session.failed.connect(print)
        self.stall = 0.0
        self.settle()

    def until(
        self, condition: Callable[[], object], after: Callable[[], object] = lambda: None
    ) -> float:
        """Do something, and return the seconds until a condition holds. Sets `stall`."""
        loop, timer = QEventLoop(), QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        began = last = time.perf_counter()
        self.stall = 0.0

        def tick() -> None:
            nonlocal last
            self.stall, last = max(self.stall, time.perf_counter() - last), time.perf_counter()
            if condition():
                loop.quit()

        timer.timeout.connect(tick)
        after()
        timer.start()
        loop.exec()
        timer.stop()
        return time.perf_counter() - began

    def settle(self, after: Callable[[], object] = lambda: None) -> float:
        return self.until(lambda: not self.session.jobs.running(), after)

    def rest(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def focus(self, widget: QWidget) -> None:
        self.until(self.window.isActiveWindow, self.window.activateWindow)
        widget.setFocus()

    def dialog(self) -> QDialog:
        return [each for each in self.window.findChildren(QDialog) if each.isVisible()][-1]

    def import_folder(self, folder: Path) -> float:
        looking = self.settle(lambda: self.window.opener.open(folder))
        stall = self.stall
        importing = self.settle(self.dialog().yes.click)
        self.stall = max(self.stall, stall)
        return looking + importing

    def close(self) -> None:
        self.window.close()
        self.session.jobs.wait(10)


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
