"""The lock that keeps a project to one window. It lies beside the project, for everyone to see."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from tenor.core.errors import FileError
from tenor.core.project.records import folded


class Lock:
    """The system lets go of it when its process ends, so a crash leaves no project locked."""

    def __init__(self, project: Path) -> None:
        real = project.resolve()
        # On macOS and Windows, names that differ in letter case or Unicode form are one file.
        name = hashlib.sha256(os.fsencode(folded(real.name))).hexdigest()[:16]
        self._path = real.with_name(f".tenor-{name}.lock")
        self._lock = FileLock(self._path, thread_local=False)
        self.held = True
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise FileError(project, "the project is open in another Tenor window") from None
        except OSError as error:
            # Where no file can be made, SQLite can make no journal, and so writes nothing either.
            if self._path.exists() and os.access(real.parent, os.W_OK):
                cause = f"its lock, {self._path.name}, is another user's ({error.strerror})"
                raise FileError(project, cause) from error

    def release(self) -> None:
        if self._lock.is_locked:
            with suppress(OSError):  # Windows deletes it only after the release.
                self._path.unlink()
            self._lock.release()
        self.held = False
