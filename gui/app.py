"""Start the window."""

import logging
import os
import signal
import sys
from importlib import import_module
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from tenor.core.errors import explain
from tenor.gui.session import Session
from tenor.gui.window import PAGES, Window


def application() -> QApplication:
    app = QApplication.instance() or QApplication(["tenor"])
    assert isinstance(app, QApplication)
    app.setApplicationName("Tenor")
    app.setStyle("Fusion")
    font = app.font()
    font.setPixelSize(13 if sys.platform in ("win32", "darwin") else 12)
    app.setFont(font)
    # A busy worker must hand the interpreter to the window, and to the sound, quickly.
    # Windows counts in whole milliseconds, and at 0 a waiting thread would spin.
    sys.setswitchinterval(0.001 if sys.platform == "win32" else 0.0002)
    return app


def warm_up(_: object) -> None:
    """Load, while the user is still choosing, what the first recording and the first run need."""
    import numpy as np

    import_module("tenor.core.audio.decode")
    import_module("tenor.core.audio.playback")
    import_module("huggingface_hub.file_download")
    for name in PAGES:
        import_module(f"tenor.gui.{name.lower()}.page")
    import_module("tenor.core.features.mrcg").vector(np.ones(1600, np.float32))


def open_sound(session: Session) -> None:
    """Play nothing, so that the first real sound starts at once, and say if none can."""
    from tenor.core.audio.sound import Sound

    if session.player.sound is None:
        session.play(Sound(), failed=lambda why: session.said.emit(f"{why} Everything else works."))


def run(path: str | None) -> int:
    app = application()
    window = Window()

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        logging.getLogger(__name__).error("Unhandled error", exc_info=(kind, error, trace))
        window.session.failed.emit(explain(error))

    def begin() -> None:
        if path == "demo":
            window.opener.open_demo()
        elif path:
            window.opener.open(Path(path))
        session = window.session
        session.jobs.start(
            "", warm_up, done=lambda _: open_sound(session), failed=session.failed.emit
        )

    sys.excepthook = report
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window.show()
    QTimer.singleShot(50, begin)
    status = app.exec()
    if not window.session.jobs.wait(2):
        os._exit(status)  # Every edit is already stored, so a worker deep in a library can be left.
    return status
