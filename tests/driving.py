"""Drive the window as a user would: by clicks and keys."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QDialog, QFileDialog

LEFT = Qt.MouseButton.LeftButton


class Driver:
    def __init__(self, window, qtbot, monkeypatch):
        self.window, self.session = window, window.session
        self._qtbot, self._monkeypatch = qtbot, monkeypatch

    def until(self, condition, seconds=120):
        self._qtbot.waitUntil(lambda: bool(condition()), timeout=1000 * seconds)

    def settle(self):
        """Wait until no job is running, nor any that one of them started."""
        self.until(lambda: not self.session.jobs.running())

    def click(self, widget, at=None):
        assert widget.isVisible() and widget.isEnabled()
        if at is None:
            at = QPoint(min(8, widget.width() // 2), widget.height() // 2)
        QTest.mouseClick(widget, LEFT, pos=at)
        self._let_edit_end()

    def _let_edit_end(self):
        if editing := self.session._editing:
            self.until(lambda: not editing[0].running)

    def drag(self, widget, start, end):
        QTest.mousePress(widget, LEFT, pos=start)
        QTest.mouseMove(widget, (start + end) / 2)
        QTest.mouseMove(widget, end)
        QTest.mouseRelease(widget, LEFT, pos=end)

    def press(self, *keys):
        """Press keys such as "Ctrl+Z" wherever the focus is."""
        if not QApplication.activeWindow():
            self.window.activateWindow()
            self.until(QApplication.activeWindow)
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(key))
            self._let_edit_end()

    def type(self, widget, text):
        widget.setFocus()
        QTest.keyClicks(widget, text)

    def choose(self, box, title):
        """Pick an entry of a drop-down list with the arrow keys."""
        wanted = box.findText(title)
        assert wanted >= 0, [box.itemText(i) for i in range(box.count())]
        for _ in range(abs(steps := wanted - box.currentIndex())):
            QTest.keyClick(box, Qt.Key.Key_Down if steps > 0 else Qt.Key.Key_Up)

    def page(self, name):
        self.click(self.window.rail[name])
        self.settle()
        return self.window.page(name)

    def dialog(self):
        """Wait for a dialog, and for what it is reading."""

        def shown():
            return [each for each in self.window.findChildren(QDialog) if each.isVisible()]

        self.until(shown)
        self.settle()
        return shown()[-1]

    def answer(self, title):
        """Click a button of the open dialog."""
        buttons = self.dialog().findChildren(QAbstractButton)
        self.click(next(each for each in buttons if each.text().replace("&", "") == title))

    def will_pick(self, *paths):
        """Answer the next of the system's own file dialogs."""
        names = [str(path) for path in paths]
        answers = {
            "getExistingDirectory": names[0],
            "getOpenFileName": (names[0], ""),
            "getOpenFileNames": (names, ""),
            "getSaveFileName": (names[0], ""),
        }
        for name, answer in answers.items():
            self._monkeypatch.setattr(QFileDialog, name, lambda *_, a=answer, **__: a)

    def open_demo(self):
        self.click(self.page("Start").demo)
        self.settle()

    def open_folder(self, folder):
        """Open a folder, and import it as the dialog proposes."""
        self.will_pick(folder)
        self.click(self.page("Start").folder)
        self.answer("Import")
        self.settle()
