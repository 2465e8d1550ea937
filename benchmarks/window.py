"""A real window for the benchmarks, which records how long it was ever kept from responding."""

import os
import resource
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

os.environ["TENOR_HOME"] = tempfile.mkdtemp(prefix="tenor-benchmark-")
if not os.environ.get("DISPLAY"):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from tenor.core.runtime.places import home_folder
from tenor.gui.app import application, open_sound, warm_up
from tenor.gui.widgets import dialogs
from tenor.gui.window import Window


class Bench:
    def __init__(self) -> None:
        self.app, self._agree = application(), False
        self._open()

    def reopen(self, *, forget: bool = True) -> None:
        """Start again with a new window and, if it is to `forget` them, no projects."""
        self.close()
        self.window.deleteLater()
        if forget:
            shutil.rmtree(home_folder())
        self._open()

    def _open(self) -> None:
        self.window = Window()
        self.session = self.window.session
        self.window.resize(1440, 860)
        self.window.show()
        self.window.activateWindow()
        self.session.jobs.start("", warm_up, failed=print)
        self.session.failed.connect(print)
        self.stall = 0.0
        self.settle()
        starting = self.stall
        self.until(lambda: self.session.player.position() is None, lambda: open_sound(self.session))
        self.stall = max(starting, self.stall)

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
        """Do something, and return the seconds until no job is left."""

        def idle() -> bool:
            if self._agree and not self.session.jobs.running() and (asked := self._dialogs()):
                asked[-1].accept()
            return not self.session.jobs.running()

        seconds, self._agree = self.until(idle, after), False
        return seconds

    def agreeing(self, action: Callable[[], object]) -> None:
        """Inside `settle`, do something and say yes to what it asks."""
        self._agree = True
        action()

    def picking(self, path: Path, action: Callable[[], object]) -> None:
        """Do something, and give this path where it asks for one."""
        questions = dict.fromkeys(("pick_file", "pick_folder", "pick_new_file"), lambda *_: path)
        with patch.multiple(dialogs, **questions):
            action()

    def after(self, seconds: float) -> None:
        """Inside `settle`, wait at least this long."""
        self.session.jobs.start("", lambda _: time.sleep(seconds), failed=print)

    def rest(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def focus(self, widget: QWidget) -> None:
        self.until(self.window.isActiveWindow, self.window.activateWindow)
        widget.setFocus()

    def _dialogs(self) -> list[QDialog]:
        return [each for each in self.window.findChildren(QDialog) if each.isVisible()]

    def import_folder(self, path: Path) -> float:
        return self.settle(lambda: self.agreeing(lambda: self.window.opener.open(path)))

    def close(self) -> None:
        self.window.close()
        self.session.jobs.wait(10)


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
