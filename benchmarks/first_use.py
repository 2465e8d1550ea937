"""How long the window stalls when a feature is the first to load its libraries and models.

python benchmarks/first_use.py [--only TEXT] [--write]

Each row is a new process with an empty cache, so the networks' graphs are built too. The models
must be on disk. It needs Linux and PulseAudio.
"""

import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from common import DATA, machine, publish, table_options, virtual_microphone
from timing.job import clip_table

from tenor.core.learning.classifiers.table import CLASSIFIERS

Steps = Iterator[Callable[[], object]]
"""A scene does what a user would, a step at a time. Every step's stall counts."""

SOUND_SETS = "whisper-base", "librosa", "compare", "boaw-125", "resnet50", "audeep-30"
TEXT_SETS = "sentence", "blatt-pos"
CALL = DATA / "conversations" / "phone_call.flac"


def _opening(bench: Any, path: Path, page: str) -> Steps:
    yield partial(bench.agreeing, partial(bench.window.opener.open, path))
    yield bench.window.rail[page].click


def running(bench: Any, folder: Path, *, demo: bool = False, **choices: Any) -> Steps:
    from tenor.core.learning.recipe import Recipe

    if demo:
        yield bench.window.opener.open_demo
        yield bench.window.rail["Experiment"].click
    else:
        yield from _opening(bench, clip_table(folder, 53), "Experiment")
    page = bench.window.page("Experiment")
    usual = {"target": "valence" if demo else "emotion", "features": "mrcg", "split": "holdout:0.2"}
    yield partial(page.form.set_recipe, Recipe(**usual | choices))
    yield partial(bench.agreeing, page.run_button.click)
    assert page.result().finished


def results(bench: Any, folder: Path) -> Steps:
    yield from running(bench, folder, features=("mrcg", "prosody"))
    shown = bench.window.page("Experiment").results
    for tab in range(shown.tabs.count()):
        yield partial(shown.tabs.setCurrentIndex, tab)
    yield partial(bench.picking, folder / "results", shown.exports._everything)
    yield partial(bench.picking, folder / "a.tenormodel", shown.exports.use_model.click)


def mapping(bench: Any, folder: Path) -> Steps:
    yield from _opening(bench, clip_table(folder, 8), "Data")
    page = bench.window.page("Data")
    yield partial(page.tabs.setCurrentIndex, 1)
    yield page.map.draw.click


def annotating(bench: Any, folder: Path) -> Steps:
    yield from _opening(bench, CALL, "Annotate")
    page = bench.window.page("Annotate")
    yield page.timeline.toggle
    yield partial(bench.agreeing, page.transcribe.click)
    assert bench.session.corpus.segments


def importing(bench: Any, folder: Path) -> Steps:
    yield from _opening(bench, folder / "talk.wav", "Annotate")
    page = bench.window.page("Annotate")
    yield partial(page.exchange.import_from, [folder / "talk.csv"])
    yield page.desk.next_waiting
    yield partial(page.desk.step, 1)
    yield partial(page.desk.label, "class3")
    yield bench.session.step_back
    yield partial(bench.after, 0.3)
    assert len(bench.session.corpus.segments) == 20_000
    yield bench.window.rail["Data"].click
    yield partial(bench.window.page("Data").select, [0])
    yield partial(bench.after, 1)
    yield bench.window.rail["Experiment"].click
    yield partial(bench.after, 1)


def suggesting(bench: Any, folder: Path) -> Steps:
    yield from _opening(bench, clip_table(folder, 23), "Annotate")
    page = bench.window.page("Annotate")
    yield page.suggestions.on.click
    yield partial(bench.after, 0.3)
    yield partial(bench.agreeing, page.cut.click)


def listening(bench: Any, folder: Path) -> Steps:
    yield bench.window.rail["Live"].click
    page = bench.window.page("Live")
    for control in (page.controls.listen, page.controls.captions, page.controls.record):
        yield control.click
        yield partial(bench.after, 1)
    assert page.rig.stream
    yield page.controls.listen.click


def reviewing(bench: Any, folder: Path) -> Steps:
    yield bench.window.page("Start").consultation.click
    view = bench.window.page("Feedback").view
    for tab in range(view.tabs.count()):
        yield partial(view.tabs.setCurrentIndex, tab)
    yield partial(bench.picking, folder / "report.html", view.report.click)
    yield partial(bench.picking, folder / "report.pdf", view.pdf.click)
    assert (folder / "report.pdf").exists()


def analysing(bench: Any, folder: Path) -> Steps:
    yield bench.window.rail["Feedback"].click
    page = bench.window.page("Feedback")
    yield partial(page.open_files, [CALL])
    yield partial(page.view._model_chosen, "arousal")
    assert page.desk.review.ribbon


def theming(bench: Any, folder: Path) -> Steps:
    yield bench.window.opener.open_demo
    for each in bench.window.rail.values():
        yield each.click
    yield partial(bench.window.set_theme, "dark")
    for each in bench.window.rail.values():
        yield each.click


SCENES: dict[str, Callable[[Any, Path], Steps]] = {
    **{f"Run `{name}`": partial(running, features=name) for name in SOUND_SETS},
    **{f"Run `{name}`": partial(running, demo=True, features=name) for name in TEXT_SETS},
    "Run every classifier, with SMOTE and PCA": partial(
        running, classifier=tuple(CLASSIFIERS), balance="smote", reduce="pca:5"
    ),
    "Open each tab of a result, export it, and save its model": results,
    "Draw the map": mapping,
    "Play and transcribe": annotating,
    "Import 20,000 segments onto one recording, label one, and open other pages": importing,
    "Suggest labels, and cut": suggesting,
    "Listen, caption and record": listening,
    "Open the demo review, and save its reports": reviewing,
    "Analyse a call": analysing,
    "Open every page, and change the theme": theming,
}


def make_inputs(folder: Path) -> None:
    soundfile.write(folder / "talk.wav", np.random.default_rng(0).random(16_000_000) - 0.5, 16_000)
    rows = (f"mood,{i / 20},{(i + 0.5) / 20},class{i % 6}\n" for i in range(20_000))
    (folder / "talk.csv").write_text("tier,start,end,text\n" + "".join(rows))


def longest_stall(name: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TENOR_CACHE"] = str(Path(folder, "cache"))
        make_inputs(Path(folder))
        bench = import_module("window").Bench()
        stalls = [bench.stall]
        for step in SCENES[name](bench, Path(folder)):
            bench.settle(step)
            stalls.append(bench.stall)
        bench.close()
    return max(stalls)


def main() -> None:
    options = table_options(__doc__).parse_args()
    print(machine())
    names = [name for name in SCENES if options.only.lower() in name.lower()]
    with (
        tempfile.TemporaryDirectory() as folder,
        virtual_microphone(Path(folder)),
        ProcessPoolExecutor(1, max_tasks_per_child=1) as pool,
    ):
        stalls = sorted(zip(pool.map(longest_stall, names), names, strict=True), reverse=True)
    rows = [(name, f"{1000 * stall:.0f}") for stall, name in stalls]
    publish("first use", ("", "Longest stall, ms"), rows, options.write)


if __name__ == "__main__":
    main()
