"""Match annotation files to recordings by name, and name the files of an export."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import NamedTuple

from tenor.core.errors import FileError
from tenor.core.formats.annotations.rttm import one_word
from tenor.core.formats.names import distinct, safe_name
from tenor.core.project.records import Recording, folded

# A suffix starts with a letter, since `talk_2` is another recording than `talk`.
_SUFFIX = re.compile(r"[-_. ]+(?=[^\W\d_])")


class Match(NamedTuple):
    """Attributes:
    suffix: what follows the recording's name, such as `doctor` in `visit_doctor.TextGrid`.
    nearness: higher where the file's folders are more like the recording's.
    """

    recording: Recording
    suffix: str = ""
    nearness: tuple[int, ...] = ()


class Matcher:
    """Finds recordings, on disk or not, in any letter case and Unicode form."""

    def __init__(self, recordings: Iterable[Recording]) -> None:
        self._named: dict[str, list[Recording]] = defaultdict(list)
        self._spaceless: dict[str, list[Recording]] = defaultdict(list)
        for recording in recordings:
            for name in {file.stem, file.name} if (file := recording.file) else ():
                self._named[folded(name)].append(recording)
                self._spaceless[one_word(folded(name))].append(recording)

    def exact(self, path: Path, name: str) -> Match | None:
        """Find the recording called `name`; of several, the one nearest to the file `path`.

        Raises:
            FileError: several are equally near.
        """
        found = self._named.get(folded(name)) or self._spaceless.get(one_word(folded(name)), [])
        matches = [Match(each, "", _nearness(path, PurePath(each.path or ""))) for each in found]
        matches.sort(key=lambda match: match.nearness, reverse=True)
        if len(matches) > 1 and matches[0].nearness == matches[1].nearness:
            both = " or ".join(match.recording.name for match in matches[:2])
            raise FileError(path, f"it could belong to {both}; import it for one recording")
        return matches[0] if matches else None

    def of_file(self, path: Path) -> Match:
        """Find the recording with a file's name, or else with the longest start of it."""
        stem = path.stem
        cuts = [(stem[: cut.start()], stem[cut.end() :]) for cut in _SUFFIX.finditer(stem)]
        for name, suffix in ((stem, ""), *reversed(cuts)):
            if match := self.exact(path, name):
                return match._replace(suffix=suffix)
        raise FileError(path, f"no recording is named {stem!r}")


def _nearness(path: Path, media: PurePath) -> tuple[int, ...]:
    ours, theirs = (
        [folded(part) for part in each.parent.parts] for each in (path.absolute(), media)
    )
    pairs = zip(reversed(ours), reversed(theirs), strict=False)
    tail = next((i for i, (a, b) in enumerate(pairs) if a != b), min(len(ours), len(theirs)))
    return ours == theirs, tail, len(set(ours) & set(theirs))


def export_names(recordings: Iterable[Recording]) -> dict[int, str]:
    """Name a file for each recording, less its ending, so that `Matcher` finds the way back.

    Recordings with equal names keep the extension or the folders that tell them apart.
    """
    namesakes: dict[str, dict[int, Path]] = defaultdict(dict)
    for recording in recordings:
        if file := recording.file:
            namesakes[folded(file.stem)][recording.id] = file
    names = {}
    for files in namesakes.values():
        places = {(folded(str(file.parent)), folded(file.name)) for file in files.values()}
        folders = {tuple(map(folded, file.parent.parts)) for file in files.values()}
        depth = 0
        while len({parts[max(len(parts) - depth, 0) :] for parts in folders}) < len(folders):
            depth += 1
        for key, file in files.items():
            last = file.name if len(places) > len(folders) else file.stem
            parts = (*file.parent.parts[max(len(file.parent.parts) - depth, 0) :], last)
            names[key] = "/".join(map(safe_name, parts))
    return dict(zip(names, distinct(list(names.values())), strict=True))
