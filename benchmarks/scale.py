"""Ten times the usual size: 50,000 clips, and 261 stories in 7,778 chunks.

python benchmarks/scale.py FOLDER [make] [window] [extract] [experiment] [stories] [long]
    [classifiers] [limits]

FOLDER keeps the corpora (about 3 GB) and their feature cache, so a part can be run again alone.
Each clip is a different stretch of EmoDB, at its own gain and with its own faint noise.
"""

import csv
import os
import resource
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import soundfile
from common import EMODB, TENOR, clips, machine, run, timed

CLIPS, STORIES, CHUNKS = 50_000, 261, 7_778


def make(folder: Path) -> None:
    sounds, random = clips(), np.random.default_rng(0)
    with (EMODB / "labels.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))

    def write(path: Path, sound: np.ndarray, length: int) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        start = random.integers(len(sound) - length + 1)
        piece = sound[start : start + length] * random.uniform(0.4, 0.9)
        soundfile.write(path, piece + 1e-3 * random.random(length, np.float32), 16_000)

    table = [["file", "speaker", "emotion"]]
    for i in range(CLIPS):
        row, name = rows[i % 535], f"{i // 1000}/{i}.wav"
        write(folder / "clips" / name, sounds[i % 535], 16_000)
        table.append([name, f"{row['speaker']}-{i // 2000}", row["emotion"]])
    with (folder / "clips/labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows(table)
    table = [["file", "story", "speaker", "emotion"]]
    for story in range(STORIES):
        kind = rows[2 * story]["speaker"], rows[2 * story]["emotion"]
        own = [s for s, r in zip(sounds, rows, strict=True) if (r["speaker"], r["emotion"]) == kind]
        for chunk in range(story, CHUNKS, STORIES):
            write(folder / "stories" / f"{chunk}.wav", np.concatenate(own * 5), 80_000)
            table.append([f"{chunk}.wav", str(story), *kind])
    with (folder / "stories/labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows(table)


def window(folder: Path) -> None:
    from PySide6.QtGui import QKeySequence
    from PySide6.QtTest import QTest
    from window import Bench, peak_megabytes

    from tenor.core.project.edits import set_values

    bench = Bench()

    def report(what: str, seconds: float) -> None:
        print(f"{what}: {seconds:.2f} s; longest stall {1000 * bench.stall:.0f} ms")

    report("Import of 50,000", bench.import_folder(folder / "clips"))
    path = bench.session.project.path
    bench.settle(bench.window.opener.open_demo)
    data = bench.window.page("Data")
    report(
        "Reopen, until listed",
        bench.until(lambda: data.model.rowCount() == CLIPS, lambda: bench.window.opener.open(path)),
    )
    bench.settle()
    bar = data.table.verticalScrollBar()
    frames = [
        timed(lambda at=at: (bar.setValue(at), data.table.repaint())) for at in range(0, CLIPS, 250)
    ]
    print(f"Scrolling: 95% of frames in {1000 * np.percentile(frames, 95):.1f} ms")
    report("Search", bench.settle(lambda: data.filters.search.setText("123")))
    report("Search cleared", bench.settle(data.filters.search.clear))
    report(
        "Sort",
        bench.settle(
            lambda: data.table.sortByColumn(2, data.table.horizontalHeader().sortIndicatorOrder())
        ),
    )
    everyone = list(bench.session.corpus.recordings)
    edit = partial(bench.session.long_edit, set_values, everyone, "room", "kitchen")
    report("Set a value on all", bench.settle(edit))
    report("Undo that", bench.settle(bench.session.step_back))
    for name in ("Annotate", "Feedback", "Live", "Experiment"):
        report(f"{name} page", bench.settle(bench.window.rail[name].click))
        if name == "Annotate":
            canvas = bench.window.page(name).timeline.canvas
            bench.focus(canvas)
            report(
                "A label key",
                bench.settle(lambda c=canvas: QTest.keySequence(c, QKeySequence("2"))),
            )
    page = bench.window.page("Experiment")
    report("Another theme", bench.settle(lambda: bench.window.set_theme("dark")))
    report("The default experiment", bench.settle(partial(bench.agreeing, page.run_button.click)))
    bench.rest(35)
    report("At rest, with its result", 35)
    bench.until(lambda: page.job.stage == "Cross-validating", page.run_button.click)
    bench.rest(3)
    began = time.perf_counter()
    bench.session.jobs.cancel_all()
    bench.session.jobs.wait(60)
    print(f"Cancel, until the workers stop: {time.perf_counter() - began:.2f} s")
    print(f"Peak memory: {peak_megabytes():.0f} MB")
    bench.close()


def extract(folder: Path) -> None:
    print(
        "Features of 50,000:",
        run([*TENOR, "features", folder / "clips", "--out", folder / "f.npz"]),
    )


def experiment(folder: Path) -> None:
    print("Default experiment on 50,000, cached:", run([*TENOR, "evaluate", folder / "clips"]))


def stories(folder: Path) -> None:
    command = [*TENOR, "evaluate", folder / "stories", "--features", "mrcg"]
    print("261 stories (10.8 h), mrcg:", run(command))
    print("The same, cached:", run(command))
    print("By a vote of the 7,778 chunks:", run([*command, "--aggregate", "vote"]))


def long(folder: Path) -> None:
    everything = np.concatenate(clips())
    with soundfile.SoundFile(path := folder / "long.flac", "w", 16_000, 1) as file:
        for gain in np.linspace(0.5, 0.9, 5):
            file.write(gain * everything)
    command = [*TENOR, "features", path, "--features", "mrcg", "--out", folder / "f.npz"]
    print("One recording of 2 h, mrcg:", run([*command, "--no-cache"]))


def classifiers(folder: Path) -> None:
    for name in ("blend", "logistic", "bayes", "1nn", "svm", "tree", "forest"):
        options = "--split", "holdout:0.1", "--classifier", name
        print(
            f"One fold of {name} on 50,000:", run([*TENOR, "evaluate", folder / "clips", *options])
        )


def limits(folder: Path) -> None:
    """Give it what is past each limit, with its data capped at 1 GB."""
    (folder := folder / "limits").mkdir(exist_ok=True)
    with soundfile.SoundFile(folder / "13 hours.flac", "w", 8000, 1) as file:
        for _ in range(13 * 60):
            file.write(np.zeros(60 * 8000, np.int16))
    (folder / "2 million rows.csv").write_text("file,label\n" + "a.wav,x\n" * 2_000_000)
    (folder / "300 MB.csv").write_text("file,label\n" + f"a.wav,{'x' * 993}\n" * 300_000)
    with zipfile.ZipFile(folder / "2 GB unpacked.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        for i in range(200):
            book.writestr(f"xl/{i}.xml", bytes(10_000_000))
    cap = partial(resource.setrlimit, resource.RLIMIT_DATA, (10**9, 10**9))
    for path in sorted(folder.iterdir()):
        command = [*TENOR, "features", path, "--features", "mrcg", "--out", folder.parent / "f.npz"]
        began = time.perf_counter()
        done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
        print(f"{time.perf_counter() - began:.1f} s: {done.stderr.splitlines()[-1]}")


if __name__ == "__main__":
    parts = {
        each.__name__: each
        for each in (make, extract, experiment, window, stories, long, classifiers, limits)
    }
    place = Path(sys.argv[1]).resolve()
    os.environ["TENOR_CACHE"] = str(place / "cache")
    print(machine(), flush=True)
    # A command would inherit the peak memory of the parts before it.
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        for part in sys.argv[2:] or parts:
            pool.submit(parts[part], place).result()
