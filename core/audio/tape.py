"""The sound files that Tenor records, and where it keeps them."""

import re
import wave
from contextlib import suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Literal

import numpy as np

from tenor.core.errors import FileError
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import LONGEST_HOURS, RATE

_OWN_PLACE = re.compile(
    r"[^/]* recordings/(?:Practice|Live|Lesson) \d{4}-\d\d-\d\d \d\d\.\d\d\.\d\d.*\.wav"
)


def tape_path(project: Path, kind: Literal["Practice", "Live", "Lesson"]) -> Path:
    """Return a free path for a recording that starts now, in a folder beside the project."""
    folder = project.with_name(f"{project.stem} recordings")
    name = f"{kind} {datetime.now():%Y-%m-%d %H.%M.%S}"
    paths = (folder / f"{name}{f' {n}' * (n > 1)}.wav" for n in count(1))
    return next(path for path in paths if not path.exists())


def is_tape(project: Path, file: Path) -> bool:
    """Say whether Tenor recorded a file, by its place and its name."""
    beside = file.is_relative_to(project.parent)
    return beside and bool(_OWN_PLACE.fullmatch(file.relative_to(project.parent).as_posix()))


class Tape:
    """A new 16-bit WAV file that is whole after every write, so a crash loses nothing.

    Attributes:
        start: the sample of the stream at which it begins.
    """

    def __init__(self, path: Path, start: int = 0) -> None:
        self.path, self.start, self.length = path, start, 0
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._file = path.open("xb")
        except OSError as error:
            raise FileError(path, f"cannot be written ({error.strerror})") from error
        self._wav = wave.open(self._file, "wb")  # noqa: SIM115
        self._wav.setparams((1, 2, RATE, 0, "NONE", ""))

    @property
    def seconds(self) -> float:
        return self.length / RATE

    def write(self, samples: Floats) -> None:
        if self.length + len(samples) > LONGEST_HOURS * 3600 * RATE:
            raise FileError(self.path, f"it has reached the limit of {LONGEST_HOURS} hours")
        try:
            self._wav.writeframes(np.rint(samples * 32768).clip(-32768, 32767).astype("h").data)
            self._file.flush()
        except OSError as error:
            raise FileError(self.path, f"cannot be written ({error.strerror})") from error
        self.length += len(samples)

    def close(self) -> None:
        # On a full disk these fail as the last write did, which has been reported.
        for each in (self._wav, self._file):
            with suppress(OSError):
                each.close()
