"""Export labelled items as WAV files, with a table that Tenor and Nkululeko read."""

import csv
import re
import wave
from collections import defaultdict
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tenor.core.audio.media import RATE, clock
from tenor.core.audio.sound import Sound
from tenor.core.errors import FileError, Skipped, TenorError
from tenor.core.features.extraction import Span
from tenor.core.formats.annotations.exporting import check_free, make_folder
from tenor.core.formats.columns import FILE, is_known
from tenor.core.formats.names import distinct, safe_name
from tenor.core.formats.text import inert
from tenor.core.learning.items import Item, items_of, tier_named
from tenor.core.places import replacing
from tenor.core.project.consensus import MAJORITY
from tenor.core.project.records import ROLES, SOURCE, Corpus
from tenor.core.work import Check, Progress, cores, in_parallel, quiet

TABLE = "labels.csv"


class _Clip(NamedTuple):
    file: str
    item: Item
    span: Span
    recording: int


def export_clips(
    corpus: Corpus, tier: str, folder: Path, progress: Progress = quiet, *, whose: str = MAJORITY
) -> tuple[int, list[Skipped]]:
    """Write what is labelled on a tier as 16 kHz mono clips. Return their number, and the rest.

    No file is overwritten, and an export that fails or is cancelled leaves no clips behind.

    Args:
        whose: the labels to use where there are several annotators.
    """
    tier = tier_named(corpus, tier)
    clips, skipped = _clips(items_of(corpus, tier, whose=whose))
    if not clips:
        raise TenorError(f"No sound has a label on {tier!r} yet, so there is nothing to export.")
    check_free(folder / name for name in (TABLE, *(clip.file for clip in clips)))
    make_folder(folder)
    by_file = defaultdict(list)
    for clip in clips:
        by_file[clip.span.path].append(clip)
    written: list[_Clip] = []
    done = 0

    def report() -> None:
        progress("Writing clips", done, len(by_file))

    with ExitStack() as undo:
        for clip in clips:
            undo.callback((folder / clip.file).unlink, missing_ok=True)
        cut = partial(_cut, corpus, folder, report)
        with closing(in_parallel(cut, by_file.values(), cores())) as found:
            for made, left_out in found:
                done += 1
                report()
                written += made
                skipped += left_out
        if written:
            _write_table(folder / TABLE, corpus, tier, written)
        undo.pop_all()
    return len(written), skipped


def _cut(
    corpus: Corpus, folder: Path, check: Check, clips: list[_Clip]
) -> tuple[list[_Clip], list[Skipped]]:
    """Write the clips of one recording."""
    try:
        sound = Sound.load(clips[0].span.path, lambda *_: check())
    except FileError as error:
        return [], [Skipped(corpus.recordings[clips[0].recording].name, error.reason)]
    written, skipped = [], []
    for clip in clips:
        check()
        start = round((clip.span.start or 0) * RATE)
        stop = len(sound) if clip.span.end is None else round(clip.span.end * RATE)
        if start < min(stop, len(sound)):
            _write_wav(folder / clip.file, sound, start, stop)
            written.append(clip)
        else:
            reason = f"it holds no sound; the recording ends at {clock(sound.seconds)}"
            skipped.append(Skipped(clip.item.name, reason))
    return written, skipped


def _clips(items: list[Item]) -> tuple[list[_Clip], list[Skipped]]:
    clips, skipped = [], []
    for item in items:
        if item.disputed:
            skipped.append(Skipped(item.name, "the annotators disagree on its label"))
        elif item.label and not item.spans:
            skipped.append(Skipped(item.name, "it is a text without sound"))
        elif item.label:
            for span, key in zip(item.spans, item.recordings, strict=False):
                # Plain names survive shells, spreadsheets and other tools' tables.
                name = re.sub(r"[^\w.-]+|^-", "_", safe_name(span.path.stem))
                if span.start is not None and span.end is not None:
                    name += f"_{round(span.start * 1000):07}-{round(span.end * 1000):07}"
                clips.append(_Clip(name, item, span, key))
    names = distinct([clip.file for clip in clips])
    return [c._replace(file=f"{n}.wav") for c, n in zip(clips, names, strict=True)], skipped


def _write_wav(path: Path, sound: Sound, start: int, stop: int) -> None:
    """Write 16-bit samples. A clip that peaks above full scale is turned down to fit."""
    peak = max(float(np.abs(block).max()) for block in sound.blocks(start, stop))
    gain = 32768 / max(peak, 1.0)
    with replacing(path) as scratch, scratch.open("wb") as file, wave.open(file, "wb") as wav:
        wav.setparams((1, 2, RATE, 0, "NONE", ""))
        for block in sound.blocks(start, stop):
            wav.writeframes(np.rint(block * gain).clip(-32768, 32767).astype(np.int16).tobytes())


def _write_table(path: Path, corpus: Corpus, tier: str, clips: list[_Clip]) -> None:
    # One source for all the clips of a recording keeps them on one side of a split.
    sources = {c.recording: c.item.value(SOURCE) for c in reversed(clips) if c.item.value(SOURCE)}
    columns = [(FILE, [clip.file for clip in clips])]
    for name in dict.fromkeys((tier, *ROLES, *corpus.by_tier)):
        if name == tier:
            cells = [clip.item.label for clip in clips]
        elif name == SOURCE:
            cells = [sources.get(c.recording, corpus.recordings[c.recording].name) for c in clips]
        else:
            cells = [clip.item.value(name) for clip in clips]
        # A tier called `start` or `text` must not be taken for the column of that meaning.
        if any(cells):
            columns.append(
                (f"{name} label" if is_known(name) and name not in ROLES else name, cells)
            )
    if any(clip.item.suggested for clip in clips):
        columns.append(("suggested", ["yes" if clip.item.suggested else "no" for clip in clips]))
    headers = distinct([name for name, _ in columns])
    rows = zip(*(cells for _, cells in columns), strict=True)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(map(inert, row) for row in (headers, *rows))
