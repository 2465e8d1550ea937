"""Each import and export, by the library that one would script it with."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import audformat
import numpy as np
import pandas as pd
import pympi
import pysubs2
import soundfile
from praatio import textgrid

from timing.job import rows_of
from timing.plain_features import RATE, each_sound

Cues = Sequence[tuple[float, float, str]]


class Peer(NamedTuple):
    title: str
    read: Callable[[str], object]
    write: Callable[[Cues, str], object]


def _write_textgrid(cues: Cues, path: str) -> None:
    grid = textgrid.Textgrid()
    grid.addTier(textgrid.IntervalTier("mood", cues))
    grid.save(path, "long_textgrid", includeBlankSpaces=True)


def _write_elan(cues: Cues, path: str) -> None:
    document = pympi.Eaf()
    document.add_tier("mood")
    for start, end, text in cues:
        document.add_annotation("mood", round(1000 * start), round(1000 * end), text)
    document.to_file(path)


def _write_subtitles(cues: Cues, path: str) -> None:
    file = pysubs2.SSAFile()
    file.events = [pysubs2.SSAEvent(round(1000 * a), round(1000 * b), text) for a, b, text in cues]
    file.save(path)


def _table(separator: str) -> Peer:
    """The rows are taken out of the frame, as an annotation tool must."""
    return Peer(
        "pandas",
        lambda path: list(pd.read_csv(path, sep=separator).itertuples(index=False)),
        lambda cues, path: pd.DataFrame(cues).to_csv(path, sep=separator, index=False),
    )


PEERS = {
    "textgrid": Peer("pympi to read, praatio to write", pympi.TextGrid, _write_textgrid),
    "elan": Peer(
        "pympi", lambda path: pympi.Eaf(path).get_annotation_data_for_tier("mood"), _write_elan
    ),
    "srt": Peer("pysubs2", pysubs2.load, _write_subtitles),
    "webvtt": Peer("pysubs2", pysubs2.load, _write_subtitles),
    "audacity": _table("\t"),
    "rttm": _table(" "),
    "csv": _table(","),
}


def read_labels(path: Path) -> None:
    frame = (pd.read_csv if path.suffix == ".csv" else pd.read_excel)(path)
    database = audformat.Database("labels")
    database["files"] = table = audformat.Table(audformat.filewise_index(frame.pop("file")))
    for name, values in frame.items():
        table[name] = audformat.Column()
        table[name].set(values.to_numpy())
    assert all(Path(file).is_file() for file in database.files)


def write_features(table: Any, path: Path) -> None:
    if path.suffix == ".npz":
        np.savez(path, values=table.values, columns=table.columns, ids=table.ids)
    else:
        pd.DataFrame(table.values, table.ids, table.columns).to_csv(path)


def write_clips(table: Path, folder: Path) -> None:
    files = [str(table.parent / row["file"]) for row in rows_of(table)]
    for number, samples in enumerate(each_sound(np.asarray, files)):
        soundfile.write(folder / f"{number}.wav", samples, RATE)
