"""Export labelled items as WAV files, with a table that Tenor and Nkululeko read."""

import csv
import re
import shutil
import wave
from collections import defaultdict
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tenor.core.audio.sound import Sound
from tenor.core.errors import FileError, Skipped, TenorError
from tenor.core.features.extraction import Span
from tenor.core.formats.annotations.exporting import check_free, make_folder
from tenor.core.formats.columns import FILE, SUGGESTED, is_known
from tenor.core.formats.names import distinct, safe_name
from tenor.core.formats.text import inert
from tenor.core.learning.items import Item, items_of, tier_named
from tenor.core.project.consensus import MAJORITY, mostly_shared, verdicts
from tenor.core.project.records import RECOGNISED, ROLES, SOURCE, TRANSCRIPT, Corpus
from tenor.core.runtime.media import RATE, clock
from tenor.core.runtime.places import replacing
from tenor.core.runtime.work import Check, Progress, cores, in_parallel, quiet

TABLE = "labels.csv"
_STAGE = ".tenor-unfinished"
"""The hidden folder where an export is put together."""


class _Clip(NamedTuple):
    file: str
    item: Item
    span: Span
    recording: int


def export_clips(
    corpus: Corpus, tier: str, folder: Path, progress: Progress = quiet, *, whose: str = MAJORITY
) -> tuple[int, list[Skipped]]:
    """Write what is labelled on a tier as 16 kHz mono clips. Return their number, and the rest.

    No file is overwritten, and an export that fails, is cancelled or is killed leaves no clip
    without its table.

    Args:
        whose: the labels to use where there are several annotators.
    """
    tier = tier_named(corpus, tier)
    items = items_of(corpus, tier, whose=whose)
    if RECOGNISED in corpus.by_tier and tier != RECOGNISED:
        # Recognised words stand in for a missing transcript, but must not pass for a typed one.
        segments = [each for each in corpus.segments if each.tier != RECOGNISED]
        typed = items_of(replace(corpus, segments=segments), tier, whose=whose)
        items = [
            replace(item, values=item.values | {TRANSCRIPT: own.values.get(TRANSCRIPT, ())})
            for item, own in zip(items, typed, strict=True)
        ]
    clips, skipped = _clips(items)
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

    stage = folder / _STAGE
    shutil.rmtree(stage, ignore_errors=True)
    make_folder(stage)
    try:
        cut = partial(_cut, corpus, stage, report)
        with closing(in_parallel(cut, by_file.values(), cores())) as found:
            for made, left_out in found:
                done += 1
                report()
                written += made
                skipped += left_out
        if written:
            _write_table(stage / TABLE, corpus, tier, written)
            for name in (TABLE, *(clip.file for clip in written)):
                (stage / name).rename(folder / name)
    except OSError as error:
        raise FileError(folder, f"cannot be written ({error.strerror})") from error
    finally:
        shutil.rmtree(stage, ignore_errors=True)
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


def _suggested(corpus: Corpus, tier: str, clip: _Clip) -> bool:
    """Say whether a clip's value on another tier rests on an accepted suggestion."""

    def applies(start: float | None, end: float | None) -> bool:
        if start is None or end is None or clip.span.start is None or clip.span.end is None:
            return True
        return mostly_shared((start, end), (clip.span.start, clip.span.end))

    held = corpus.by_tier[tier].get(clip.recording, [])
    accepted = [each for each in held if each.origin == "accepted" and applies(*each[3:5])]
    near = [each for each in held if accepted and applies(*each[3:5])]
    return any(each.suggested for each in verdicts(near))


def _write_table(path: Path, corpus: Corpus, tier: str, clips: list[_Clip]) -> None:
    # One source for all the clips of a recording keeps them on one side of a split.
    sources = {c.recording: c.item.value(SOURCE) for c in reversed(clips) if c.item.value(SOURCE)}
    columns = [(FILE, [clip.file for clip in clips])]
    flags = {}
    for name in dict.fromkeys((tier, *ROLES, *corpus.by_tier)):
        if name == tier:
            cells = [clip.item.label for clip in clips]
        elif name == SOURCE:
            cells = [sources.get(c.recording, corpus.recordings[c.recording].name) for c in clips]
        else:
            cells = [clip.item.value(name) for clip in clips]
        # A tier called `start` or `text` must not be taken for the column of that meaning.
        if any(cells):
            header = f"{name} label" if is_known(name) and name not in ROLES else name
            columns.append((header, cells))
            if name == tier:
                flags[SUGGESTED] = [clip.item.suggested for clip in clips]
            elif any(use[3] == "accepted" for use in corpus.usage.get(name, ())):
                flags[f"{header} {SUGGESTED}"] = [_suggested(corpus, name, clip) for clip in clips]
    columns += [(n, ["yes" if f else "no" for f in own]) for n, own in flags.items() if any(own)]
    headers = distinct([name for name, _ in columns])
    rows = zip(*(cells for _, cells in columns), strict=True)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(map(inert, row) for row in (headers, *rows))
