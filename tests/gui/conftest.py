import threading

import pytest
from driving import Driver
from PySide6.QtWidgets import QApplication

from tenor.gui.app import application
from tenor.gui.window import Window


@pytest.fixture(scope="session")
def qapp():
    return application()


@pytest.fixture
def window(qtbot):
    """A real window at 1280x720. A thread that outlives it fails the test."""
    before = set(threading.enumerate())
    made = Window()
    made.resize(1280, 720)
    made.show()
    qtbot.waitExposed(made)
    made.activateWindow()
    yield made
    made.close()
    # The offscreen clipboard outlives the interpreter, and would crash it freeing Python's data.
    QApplication.clipboard().clear()
    assert made.session.jobs.wait(60)
    made.deleteLater()
    qtbot.waitUntil(lambda: all(t in before or "tqdm" in t.name for t in threading.enumerate()))


@pytest.fixture
def ui(window, qtbot, monkeypatch):
    return Driver(window, qtbot, monkeypatch)
