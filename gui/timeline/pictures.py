"""The recordings that were read last, so that going back to one, or on to the next, is instant."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from tenor.core.audio.sound import Sound
from tenor.core.display.picture import Picture
from tenor.core.runtime.work import Progress
from tenor.gui.jobs import Job, Jobs

_MOST_KEPT = 12
_MOST_SECONDS = 1800


class Pictures(QObject):
    grew = Signal(object)
    failed = Signal(object, str)

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self._kept: dict[Path, tuple[Picture, Job]] = {}
        self._last: tuple[Path, Sound] | None = None

    def get(self, path: Path, seconds: float = 0) -> Picture:
        """Return a file's picture at once. It fills in as `grew` is emitted."""
        kept = self._kept.pop(path, None)
        if not kept or not (kept[0].complete or kept[1].running):
            kept = self._load(path, seconds)
        # The one before stays, however long: it may be on screen while this one is read ahead.
        for old in list(self._kept)[:-1]:
            held = sum(picture.seconds for picture, _ in self._kept.values())
            if len(self._kept) >= _MOST_KEPT or held > _MOST_SECONDS:
                self._kept.pop(old)[1].cancel()
        self._kept[path] = kept
        return kept[0]

    def forget(self, path: Path) -> None:
        self._last = None
        if kept := self._kept.pop(path, None):
            kept[1].cancel()

    def _load(self, path: Path, seconds: float) -> tuple[Picture, Job]:
        picture = Picture(seconds)

        def read(progress: Progress) -> Iterator[None]:
            for ready in picture.load(path):
                progress(f"Reading {path.name}", ready, picture.seconds)
                yield

        return picture, self._jobs.start(
            f"Reading {path.name}" if seconds > 60 else "",
            read,
            stepped=lambda _: self.grew.emit(picture),
            done=lambda _: self.grew.emit(picture),
            failed=lambda message: self.failed.emit(picture, message),
        )

    def sound(self, path: Path, progress: Progress) -> Sound:
        """Return a file's whole sound. Call it from a job."""
        if (kept := self._kept.get(path)) and kept[0].complete:
            return kept[0].sound
        if not (last := self._last) or last[0] != path:
            last = self._last = path, Sound.load(path, progress)
        return last[1]
