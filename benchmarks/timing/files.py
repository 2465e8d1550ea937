"""Each import and export."""

import tempfile
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from common import NEMO

from tenor.core import evaluate, extract_features, load_model, open_data, save_model, train
from tenor.core.formats.annotations.files import (
    FORMATS,
    Format,
    read_annotations,
    write_annotations,
)
from tenor.core.formats.annotations.model import Cue, FileTier
from tenor.core.learning.clips import export_clips
from timing import plain_files as plain
from timing.job import Job, clip_table, rows_of

_SEGMENTS = 100, 20_000


def _fresh(folder: Path) -> Path:
    return Path(tempfile.mkdtemp(dir=folder))


def _labels(folder: Path) -> Iterator[Job]:
    import openpyxl

    tables = [clip_table(folder, 23), clip_table(folder, 1)]
    for table in tables:
        book, rows = openpyxl.Workbook(), rows_of(table)
        for row in [rows[0], *(each.values() for each in rows)]:
            book.active.append(list(row))
        book.save(table.with_suffix(".xlsx"))
    for suffix in (".csv", ".xlsx"):
        yield Job(
            f"Import labels, {suffix}",
            "1,103 clips",
            [table.with_suffix(suffix) for table in tables],
            api=open_data,
            window=lambda bench, table: partial(
                bench.agreeing, partial(bench.window.opener.open, table)
            ),
            baseline="pandas, audformat",
            plain=plain.read_labels,
        )


@cache
def _tracks(count: int) -> list[FileTier]:
    cues = [Cue(i / 20, (i + 0.5) / 20, f"class{i % 6}") for i in range(count)]
    return [FileTier("mood", "interval", cues)]


def _annotations(folder: Path, kind: Format) -> Iterator[Job]:
    def file(count: int) -> Path:
        return folder / f"talk-{count}{kind.suffixes[0]}"

    def opened(bench: Any, count: int) -> Any:
        bench.import_folder(file(count).with_suffix(".wav"))
        page = bench.window.show_page("Annotate")
        bench.settle()
        return page.exchange

    def exporting(bench: Any, count: int) -> Callable[[], object]:
        exchange = opened(bench, count)
        bench.settle(partial(exchange.import_from, [file(count)]))
        keys = list(bench.session.corpus.recordings)
        return partial(exchange._write, keys, _fresh(folder), kind.name, None)

    for count in _SEGMENTS:
        write_annotations(file(count), _tracks(count))
        write_annotations(folder / f"source-{count}.csv", _tracks(count))
        if not (sound := file(count).with_suffix(".wav")).exists():
            soundfile.write(sound, np.random.default_rng(0).uniform(-0.1, 0.1, 800 * count), 16_000)
    peer, out = plain.PEERS[kind.name], folder / f"out{kind.suffixes[0]}"
    yield Job(
        f"Import {kind.title}",
        "20,000 segments",
        _SEGMENTS,
        api=lambda count: read_annotations(file(count)),
        command=lambda count: ["convert", file(count), folder / "out.csv"],
        window=lambda bench, count: partial(opened(bench, count).import_from, [file(count)]),
        baseline=peer.title,
        plain=lambda count: peer.read(str(file(count))),
    )
    yield Job(
        f"Export {kind.title}",
        "20,000 segments",
        _SEGMENTS,
        api=lambda count: write_annotations(out, _tracks(count)),
        command=lambda count: ["convert", folder / f"source-{count}.csv", out],
        window=exporting,
        baseline=peer.title,
        plain=lambda count: peer.write([cue[:3] for cue in _tracks(count)[0].cues], str(out)),
    )


def _exports(folder: Path) -> Iterator[Job]:
    tables = [clip_table(folder, 23), NEMO / "labels.csv"]
    job = partial(Job, size="1,103 clips", inputs=tables)
    features, trained = cache(extract_features), cache(lambda table: train(table)[0])
    for suffix in (".csv", ".arff", ".npz"):
        out = folder / f"features{suffix}"
        yield job(
            f"Export features, {suffix}",
            api=lambda table, out=out: features(table).save(out),
            command=lambda table, out=out: ["features", table, "--out", out],
            baseline="NumPy" if suffix == ".npz" else "pandas",
            plain=lambda table, out=out: plain.write_features(features(table), out),
            before=features,
        )

    def annotating(bench: Any, table: Path) -> Callable[[], object]:
        bench.import_folder(table)
        page = bench.window.show_page("Annotate")
        bench.settle()
        return partial(bench.picking, _fresh(folder), page.exchange.export_clips)

    yield job(
        "Export labelled clips",
        api=lambda table: export_clips(open_data(table), "emotion", _fresh(folder)),
        window=annotating,
        baseline="librosa, soundfile",
        plain=lambda table: plain.write_clips(table, _fresh(folder)),
    )

    def results(action: str, name: str, bench: Any, table: Path) -> Callable[[], object]:
        bench.import_folder(table)
        bench.settle(partial(bench.agreeing, bench.window.page("Data").run.click))
        exports = bench.window.page("Experiment").results.exports
        return partial(bench.picking, _fresh(folder) / name, getattr(exports, action))

    yield job(
        "Export every table and figure",
        command=lambda table: ["evaluate", table, "--export", _fresh(folder) / "results"],
        window=partial(results, "_everything", "results"),
        before=evaluate,
    )
    model = folder / "a.tenormodel"
    yield job(
        "Train and save a model",
        api=lambda table: save_model(train(table)[0], model),
        command=lambda table: ["train", table, "--out", model],
        window=partial(results, "_model", model.name),
        before=features,
    )
    yield job(
        "Open a model",
        api=lambda _: load_model(model),
        before=lambda table: save_model(trained(table), model),
    )


def files(folder: Path) -> Iterator[Job]:
    yield from _labels(folder)
    for kind in FORMATS.values():
        yield from _annotations(folder, kind)
    yield from _exports(folder)
