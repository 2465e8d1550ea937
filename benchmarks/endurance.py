"""Whether the window keeps running and keeps its work, with every core overloaded.

python benchmarks/endurance.py plays
python benchmarks/endurance.py clicks [MINUTES [SEED]]

Both need PulseAudio, for a virtual sound card. `clicks` downloads nothing, so it uses only the
models that are there already.
"""

import faulthandler
import logging
import os
import random
import shutil
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from common import ROOT, machine, virtual_microphone

PLAYS = 5000


@contextmanager
def overloaded() -> Iterator[None]:
    """Keep two busy processes on each core. They end with this one, however it ends."""
    code = "import os\nparent = os.getppid()\nwhile os.getppid() == parent: pass"
    count = int(os.environ.get("TENOR_LOAD", 2 * (os.cpu_count() or 1)))
    hogs = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(count)]
    try:
        yield
    finally:
        for each in hogs:
            each.kill()
            each.wait()


def is_audible() -> bool:
    command = ["parec", "--format=float32le", "--rate=16000", "--channels=1", "--latency-msec=20"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as listener:
        heard = np.frombuffer(listener.stdout.read(4 * 8000), np.float32)
        listener.terminate()
    return bool(np.abs(heard).max() > 0.01)


def plays(folder: Path) -> None:
    """Click Play and Stop in the Data page. The second round's device also hangs and aborts."""
    from PySide6.QtCore import Qt
    from PySide6.QtTest import QTest
    from window import Bench

    for faulty in (False, True):
        if faulty:
            fault = folder / "fault"
            os.environ.update(PYTHONPATH=str(ROOT / "tests/audio/faulty"), TENOR_FAULT=str(fault))
        bench, pick, stall, struck = Bench(), random.Random(0), 0.0, 0
        bench.settle(bench.window.opener.open_demo)
        timeline = bench.window.page("Data").timeline
        with overloaded():
            for i in range(2 * PLAYS):
                began = time.perf_counter()
                if i % 2 == 0:
                    timeline.seek(pick.uniform(0, 6))
                QTest.mouseClick(timeline.play_button, Qt.MouseButton.LeftButton)
                clicked = time.perf_counter() - began
                bench.rest(pick.expovariate(100))
                stall = max(stall, clicked, bench.stall)
                if faulty and i % 500 == 250 and not fault.exists():
                    fault.write_text(("hang", "abort")[struck % 2])
                    struck += 1
            timeline.play(1)
            bench.rest(3)
            audible = is_audible()
        device = f"a device whose stop hangs, and which failed {struck} times"
        print(
            f"{PLAYS:,} plays and stops on {device if faulty else 'a sound device'}: longest stall "
            f"{1000 * stall:.0f} ms; sound {'returns' if audible else 'DOES NOT RETURN'}"
        )
        bench.close()
        if not audible:
            sys.exit(1)


def material(folder: Path) -> None:
    """Labelled stories, class folders, and consultations with their transcripts."""
    (folder / "out").mkdir()
    shutil.copytree(ROOT / "resources/demo", folder / "in/stories")
    shutil.copytree(ROOT / "resources/consultation", folder / "in/talks")
    for i, path in enumerate(sorted((ROOT / "resources/demo").glob("*.opus"))[:12]):
        (place := folder / "in/classes" / ("calm", "tense")[i % 2]).mkdir(
            parents=True, exist_ok=True
        )
        shutil.copy(path, place)
    (folder / "in/stories/story-01.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n")
    (folder / "in/classes/calm/empty.wav").touch()


def clicks(folder: Path, minutes: float = 30, seed: float = 0) -> None:
    os.environ["HF_HUB_OFFLINE"] = "1"
    from monkey import Monkey
    from PySide6.QtCore import QTimer
    from window import Bench

    from tenor.core.project.store import Project, read_project
    from tenor.gui.start.opener import Opener

    faults: Counter[str] = Counter()

    def note(error: BaseException | None) -> None:
        faults[text := "".join(traceback.format_exception(error))] += 1
        if faults[text] == 1:
            print(text, flush=True)

    class Log(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.exc_info:
                note(record.exc_info[1])

    sys.excepthook = lambda _, error, __: note(error)
    threading.excepthook = sys.unraisablehook = lambda given: note(given.exc_value)
    logging.getLogger("tenor").addHandler(Log())
    Opener.get_emodb = lambda _: None
    material(folder)
    os.environ["TENOR_HOME"] = str(folder / "home")
    bench = Bench()
    bench.session.failed.disconnect(print)
    bench.settle(bench.window.opener.open_demo)
    monkey, timer = Monkey(bench.window, folder, int(seed)), QTimer(interval=25, singleShot=True)
    end = time.monotonic() + 60 * minutes

    def act() -> None:
        faulthandler.dump_traceback_later(120, exit=True)
        if time.monotonic() < end:
            timer.start()  # First, as an act may wait in a dialog's own loop.
            monkey.act()
        elif modal := bench.app.activeModalWidget():
            modal.close()

    timer.timeout.connect(act)
    with overloaded():
        timer.start()
        bench.until(lambda: time.monotonic() > end + 1)
    faulthandler.cancel_dump_traceback_later()
    bench.session.jobs.cancel_all()
    project = bench.session.editable()
    held, stored = project.corpus, read_project(project.path)
    assert (held.recordings, held.tiers) == (stored.recordings, stored.tiers)
    assert sorted(held.segments) == sorted(stored.segments)
    bench.close()
    for path in (projects := list(folder.glob("**/[!.]*.tenor"))):
        with Project(path) as opened:
            corpus = opened.corpus
            assert all(s.recording in corpus.recordings for s in corpus.segments), path
            assert all(s.tier in {t.name for t in corpus.tiers} for s in corpus.segments), path
    print(
        f"{monkey.done.total():,} acts in {minutes:g} minutes, {dict(monkey.done)}: "
        f"{faults.total()} tracebacks; longest stall {bench.stall:.1f} s; "
        f"{len(projects)} projects open whole"
    )
    sys.exit(bool(faults))


if __name__ == "__main__":
    faulthandler.enable()
    print(machine())
    with tempfile.TemporaryDirectory() as name, virtual_microphone(sound := Path(name)):
        (work := sound / "work").mkdir()
        os.chdir(work)
        os.environ["TENOR_CACHE"] = str(sound / "cache")
        {"plays": plays, "clicks": clicks}[sys.argv[1]](work, *map(float, sys.argv[2:]))
