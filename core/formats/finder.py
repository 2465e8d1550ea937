"""Find media files: all those in a folder, or the one that a table names."""

import os
import unicodedata
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from tenor.core.errors import FileError
from tenor.core.project.records import Corpus, Recording, same_length
from tenor.core.runtime.media import SUFFIXES, is_media
from tenor.core.runtime.work import Progress, quiet

MOST_FILES = 1_000_000
_SYSTEM_FOLDERS = {"__macosx", "$recycle.bin", "system volume information"}


def files_under(folder: Path, progress: Progress = quiet) -> list[Path]:
    """List a folder's files in order, following links once and leaving out hidden ones."""
    found: list[Path] = []
    seen = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        here = Path(parent)
        if (real := here.resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(n for n in folders if n[0] != "." and n.lower() not in _SYSTEM_FOLDERS)
        found += [here / name for name in sorted(names) if not name.startswith(".")]
        if len(found) > MOST_FILES:
            raise FileError(folder, f"more than the limit of {MOST_FILES:,} files")
        progress(f"Looking through {folder.name}", len(found), 0)
    return found


def _parts(name: str) -> tuple[str, ...]:
    loose = unicodedata.normalize("NFC", name).casefold().replace("\\", "/")
    return tuple(part for part in loose.split("/") if part not in ("", ".", ".."))


def _bare(parts: tuple[str, ...]) -> tuple[str, ...]:
    stem, dot, suffix = parts[-1].rpartition(".")
    return (*parts[:-1], stem) if dot + suffix in SUFFIXES else parts


class Finder:
    """Matches names to the media under a folder, in any case, Unicode form or kind of slash."""

    def __init__(self, folder: Path, progress: Progress = quiet) -> None:
        self.folder = folder
        self._progress = progress

    @cached_property
    def media(self) -> list[Path]:
        return [path for path in files_under(self.folder, self._progress) if is_media(path)]

    @cached_property
    def _index(self) -> tuple[dict[tuple[str, ...], list[Path]], ...]:
        """Index the files by their whole relative path, and by each tail of it."""
        whole, tails = defaultdict(list), defaultdict(list)
        depth = len(self.folder.parts)
        for path in self.media:
            parts = _bare(_parts("/".join(path.parts[depth:])))
            whole[parts].append(path)
            for i in range(1, len(parts)):
                tails[parts[i:]].append(path)
        return whole, tails

    def find(self, name: str) -> Path:
        """Return the file of that name. Folders may be added or left off in front, never changed.

        Raises:
            FileError: no file fits, or several do.
        """
        direct = self.folder / name.replace("\\", "/")
        if os.path.isfile(direct):  # noqa: PTH113 (Path.is_file raises on an overlong name)
            return direct.resolve() if ".." in direct.parts else direct
        if not (typed := _parts(name)):
            raise FileError(name, "the file was not found")
        whole, tails = self._index
        parts = _bare(typed)
        shorter = (whole.get(parts[i:]) for i in range(1, min(len(parts), 99)))
        options = whole.get(parts), tails.get(parts), *shorter
        found = next(filter(None, options), [])
        found = [path for path in found if _parts(path.name) == typed[-1:]] or found
        if len(found) > 1:
            both = " or ".join(path.relative_to(self.folder).as_posix() for path in found[:2])
            raise FileError(name, f"this could be {both}; give its folder and extension")
        if not found:
            raise FileError(name, "the file was not found")
        return found[0]


def find_moved(corpus: Corpus, folder: Path, progress: Progress = quiet) -> dict[int, Path]:
    """Look under a folder for the recordings whose files have gone: by name and length."""
    from tenor.core.audio.decode import probe, stated_length

    def fits(recording: Recording, path: Path) -> bool:
        # Formats 1 and 2 stored the length that the header states.
        with suppress(FileError):
            lengths = (recording._replace(seconds=each(path)) for each in (probe, stated_length))
            return any(each.seconds and same_length(recording, each) for each in lengths)
        return not recording.seconds

    finder = Finder(folder, progress)
    claims = defaultdict(list)
    for recording in corpus.recordings.values():
        if recording.file and not recording.file.is_file():
            for name in (recording.file.as_posix(), recording.name):
                try:
                    claims[finder.find(name)].append(recording.id)
                    break
                except FileError:
                    continue
    found = {}
    for done, (path, ids) in enumerate(claims.items()):
        progress("Checking lengths", done, len(claims))
        if len(fitting := [key for key in ids if fits(corpus.recordings[key], path)]) == 1:
            found[fitting[0]] = path
    return found
