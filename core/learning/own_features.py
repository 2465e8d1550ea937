"""Join the user's own table of features to recordings, by name."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import PurePosixPath

import numpy as np

from tenor.core.errors import FileError, Skipped
from tenor.core.features.cache import Chunks
from tenor.core.features.extraction import Features
from tenor.core.features.spec import TableSource
from tenor.core.formats.columns import names_media
from tenor.core.formats.feature_reading import read_features
from tenor.core.learning.items import Item
from tenor.core.project.records import Corpus, folded
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.work import Progress

_Name = tuple[str, ...]
"""A file's name without its extension, then its folders from the inside out."""


def _name(text: str) -> _Name:
    path = PurePosixPath(folded(text).replace("\\", "/"))
    last = path.stem if names_media(path.name) or path.suffix == ".txt" else path.name
    return (last, *path.parent.parts[::-1])


def _beginnings(name: _Name) -> list[_Name]:
    """Return the name with all its folders, then with ever fewer."""
    return [name[:length] for length in range(len(name), 0, -1)]


class OwnTable:
    """Several rows with one name are the chunks of that file."""

    def __init__(self, source: TableSource, progress: Progress) -> None:
        if not (files := source.files()):
            raise FileError(source.path, "the feature table was not found")
        tables = [read_features(file, progress) for file in files]
        self.title, self.columns = source.title, tables[0].columns
        self._rows: dict[_Name, list[Floats]] = defaultdict(list)
        for file, table in zip(files, tables, strict=True):
            if table.columns != self.columns:
                raise FileError(file, f"its columns differ from those of {files[0].name}")
            for name, row in zip(map(_name, table.ids), table.values, strict=True):
                self._rows[name].append(row)
        self._listed: dict[_Name, list[_Name]] = defaultdict(list)
        for name in self._rows:
            for each in _beginnings(name):
                self._listed[each].append(name)

    def joined(self, names: Sequence[str]) -> dict[str, Floats | str]:
        """Return each name's rows or the reason why it cannot have any, if the table lists it."""
        asked = {text: _beginnings(_name(text)) for text in names}
        namesakes = Counter(chain.from_iterable(asked.values()))
        found: dict[str, Floats | str] = {}
        for text, own in asked.items():
            if not (shared := next((each for each in own if each in self._listed), None)):
                continue
            best = self._listed[shared][0]
            if best != shared and namesakes[best[: len(shared) + 1]]:
                continue  # The row is more like another file.
            if len(self._listed[shared]) > 1 or namesakes[shared] > 1:
                found[text] = f"{self.title} does not tell it from another file of that name"
            else:
                found[text] = self._checked(np.array(self._rows[best]))
        return found

    def _checked(self, rows: Floats) -> Floats | str:
        if len(bad := np.flatnonzero(~np.isfinite(rows).all(axis=0))):
            return f"{self.title} has no number for it in the column {self.columns[bad[0]]}"
        return rows

    @property
    def absent(self) -> str:
        return f"{self.title} has no row for it"


def table_rows(
    tables: Mapping[str, OwnTable], corpus: Corpus, items: Sequence[Item]
) -> tuple[dict[int, Features], list[Skipped]]:
    """Return the rows of each item that every table covers, by its number, and what is left out.

    An item has the rows of its files or, failing those, the rows under its own name.
    """
    kept: dict[int, Features] = {i: {} for i in range(len(items))}
    skipped = []
    for name, table in tables.items():
        paths = {key: each.path or each.name for key, each in corpus.recordings.items()}
        of_files = table.joined(list(paths.values()))
        of_items = table.joined([item.name for item in items])
        for i in list(kept):
            item = items[i]
            # A whole file's row says nothing of any one segment of it.
            keys = item.recordings if all(span.start is None for span in item.spans) else ()
            own = {corpus.recordings[k].name: of_files.get(paths[k], table.absent) for k in keys}
            if not any(paths[key] in of_files for key in keys):
                own = {item.name: of_items.get(item.name, table.absent)}
            skipped += [Skipped(file, why) for file, why in own.items() if isinstance(why, str)]
            if good := [each for each in own.values() if not isinstance(each, str)]:
                rows = np.vstack(good)
                kept[i][name] = Chunks(np.zeros((len(rows), 2)), rows, "")
            else:
                del kept[i]
        if not kept and skipped:
            raise FileError(
                table.title, f"it fits no item. For {skipped[-1].file}, {skipped[-1].reason}"
            )
    return kept, skipped
