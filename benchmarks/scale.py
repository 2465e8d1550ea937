"""Ten times the usual size: 50,000 clips, and 261 stories in 7,778 chunks.

python benchmarks/scale.py FOLDER [make] [window] [extract] [experiment] [stories] [long]

FOLDER keeps the corpora (about 3 GB) and their feature cache, so a part can be run again alone.
Each clip is a different stretch of EmoDB, at its own gain and with its own faint noise.
"""

import csv
import os
import sys
import time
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
    for name in ("Annotate", "Experiment"):
        report(f"{name} page", bench.settle(bench.window.rail[name].click))
        if name == "Annotate":
            canvas = bench.window.page(name).timeline.canvas
            bench.focus(canvas)
            report(
                "A label key",
                bench.settle(lambda c=canvas: QTest.keySequence(c, QKeySequence("2"))),
            )
    page = bench.window.page("Experiment")
    page.run_button.click()
    bench.rest(12)
    report("Running", 12)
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


if __name__ == "__main__":
    parts = {each.__name__: each for each in (make, extract, experiment, window, stories, long)}
    place = Path(sys.argv[1]).resolve()
    os.environ["TENOR_CACHE"] = str(place / "cache")
    print(machine())
    for part in sys.argv[2:] or parts:
        parts[part](place)
