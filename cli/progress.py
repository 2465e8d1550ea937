"""Progress on standard error: a bar in a terminal, and a few plain lines in a log."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tenor.core.runtime.work import Progress

_SECONDS_BETWEEN_LINES = 5


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Ctrl+C also stops the worker threads, at their next report."""
    stopping = threading.Event()

    def interrupt(*_: object) -> None:
        stopping.set()
        raise KeyboardInterrupt

    with (_bar if sys.stderr.isatty() else _lines)() as show:
        lock = threading.Lock()

        def progress(stage: str, done: float, total: float) -> None:
            if stopping.is_set():
                raise KeyboardInterrupt
            with lock:
                show(stage, done, total)

        previous = signal.signal(signal.SIGINT, interrupt)
        try:
            yield progress
        finally:
            signal.signal(signal.SIGINT, previous)


@contextmanager
def _lines() -> Iterator[Progress]:
    began: dict[str, float] = {}

    def show(stage: str, done: float, total: float) -> None:
        now = time.monotonic()
        # A stage is named once it has run for a moment, so quick ones stay silent.
        if now >= began.setdefault(stage, now + 0.5):
            began[stage] = now + _SECONDS_BETWEEN_LINES
            print(f"{stage}: {done / total:.0%}" if total else stage, file=sys.stderr, flush=True)

    yield show


@contextmanager
def _bar() -> Iterator[Progress]:
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
    )
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:

        def show(stage: str, done: float, total: float) -> None:
            if not bar.tasks or bar.tasks[0].description != stage:
                for old in bar.task_ids:
                    bar.remove_task(old)
                bar.add_task(stage, total=total or None)
            bar.update(bar.task_ids[0], completed=done, total=total or None)

        yield show
