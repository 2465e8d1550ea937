"""Annotating: an hour of speech, a label key, and suggestions.

python benchmarks/annotation.py [hour] [key] [refit] [order]

`key` needs PulseAudio, for a virtual sound card.
"""

import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
import soxr
from common import EMODB, NEMO, clips, machine, timed, virtual_microphone

from tenor.core import open_data
from tenor.core.project.records import Segment


def hour() -> None:
    from PySide6.QtGui import QKeySequence
    from PySide6.QtTest import QTest
    from window import Bench, peak_megabytes

    from tenor.core.annotation import tiers
    from tenor.core.project.schemes import BUILT_IN

    with tempfile.TemporaryDirectory() as folder:
        with soundfile.SoundFile(Path(folder, "hour.flac"), "w", 44_100, 2) as file:
            sample = clips(every=8)
            while file.frames < 3600 * 44_100:
                for clip in sample:
                    file.write(np.outer(soxr.resample(clip, 16_000, 44_100), [0.8, 0.6]))
        soundfile.write(Path(folder, "a.wav"), sample[0], 16_000)
        bench = Bench()
        bench.import_folder(Path(folder))
        page, project = bench.window.show_page("Annotate"), bench.session.project
        key, names = list(project.corpus.recordings)[1], BUILT_IN["attitude"]
        tiers.add_tier(project, "attitude", "attitude")
        labels = [
            Segment(
                project.new_id(),
                key,
                "attitude",
                0.72 * i,
                0.72 * i + 0.6,
                names[i % 6] * (i % 9 > 0),
                "",
                "person",
            )
            for i in range(5000)
        ]
        project.edit("", add=labels)
        bench.settle(bench.session.changed.emit)
        timeline, canvas = page.timeline, page.timeline.canvas
        bench.session.pictures.forget(Path(folder, "hour.flac"))  # It may have been read ahead.
        first = bench.until(lambda: timeline.picture.peak > 0.01, lambda: page.desk.open(key))
        whole = first + bench.until(lambda: timeline.picture.complete)
        print(f"An hour, 44.1 kHz stereo FLAC: first picture {first:.2f} s, whole {whole:.1f} s")
        random, frames = np.random.default_rng(0), []
        for length in np.geomspace(1, 3600, 60):
            start = random.uniform(0, 3600 - length)
            canvas.show_span(start, start + length)
            for _ in range(10):
                frames.append(timed(lambda: (canvas.pan(0.02), canvas.repaint())))
        print(f"Pan and zoom: 95% of frames in {1000 * np.percentile(frames, 95):.1f} ms")
        bench.focus(page)
        page.desk.open(key)
        keys = [timed(lambda: QTest.keySequence(canvas, QKeySequence("1"))) for _ in range(20)]
        print(f"A label key: {1000 * np.median(keys):.0f} ms; peak {peak_megabytes():.0f} MB")
        bench.close()


def key() -> None:
    """Clips alternate between a loud and a quiet tone, so the recording shows when each starts."""
    from PySide6.QtGui import QKeySequence
    from PySide6.QtTest import QTest
    from window import Bench

    from tenor.core.annotation import tiers

    heard: list[tuple[float, float]] = []
    command = ["parec", "--format=float32le", "--rate=16000", "--channels=1", "--latency-msec=5"]
    with (
        tempfile.TemporaryDirectory() as folder,
        tempfile.TemporaryDirectory() as runtime,
        virtual_microphone(Path(runtime)),
        subprocess.Popen(command, stdout=subprocess.PIPE) as listener,
    ):

        def listen() -> None:
            while len(block := listener.stdout.read(320)) == 320:
                heard.append((time.perf_counter(), np.abs(np.frombuffer(block, np.float32)).max()))

        (reader := threading.Thread(target=listen, daemon=True)).start()
        for i in range(41):
            tone = (0.1, 0.6)[i % 2] * np.sin(np.arange(32_000) * (0.3 + i / 1000))
            soundfile.write(Path(folder, f"{i:02}.wav"), tone, 16_000)
        bench = Bench()
        bench.import_folder(Path(folder))
        bench.session.edit(tiers.add_tier, "attitude", "attitude")
        page, delays = bench.window.show_page("Annotate"), []
        bench.focus(page)
        page.timeline.toggle()
        for i in range(1, 41):
            bench.rest(0.7)
            pressed = time.perf_counter()
            QTest.keySequence(page.timeline.canvas, QKeySequence("1"))
            bench.rest(0.3)
            wanted = (0.1, 0.6)[i % 2]
            delays.append(
                next(t for t, peak in heard if t > pressed and abs(peak - wanted) < 0.02) - pressed
            )
        listener.terminate()
        reader.join()
        bench.close()
    median, high = 1000 * np.percentile(delays, [50, 95])
    print(f"From a label key to the next sound: median {median:.0f} ms, 95% {high:.0f} ms")


def refit() -> None:
    from tenor.core.annotation.board import Board
    from tenor.core.annotation.suggestions import Suggester
    from tenor.core.runtime.work import quiet

    corpus = open_data(NEMO)
    labels = [each for each in corpus.segments if each.tier == "emotion"][:1000]
    corpus, suggester = replace(corpus, segments=labels), Suggester("whisper-base")
    suggester.suggest(Board(corpus, "emotion"), quiet)
    seconds = timed(lambda: suggester.suggest(Board(corpus, "emotion"), quiet), 5)
    print(f"Refit at 1,000 labels: {seconds:.2f} s")


def order() -> None:
    """Label each fold's training speakers a few clips at a time, and score its held-out speaker."""
    from tenor.core.annotation.suggestions import FEWEST_LABELS, margins
    from tenor.core.experiments.experiment import Experiment
    from tenor.core.learning.calibration import softmax
    from tenor.core.learning.fitting import Fitter
    from tenor.core.learning.fold import Training
    from tenor.core.learning.recipe import Recipe
    from tenor.core.learning.scores import Confusion
    from tenor.core.learning.splits import Fold

    for folder, most in ((EMODB, 350), (NEMO, 600)):
        experiment = Experiment(open_data(folder), Recipe())
        full, study, (cell,) = (
            experiment.evaluate()[0].uar,
            experiment.study,
            experiment.cells,
        )
        sizes = [FEWEST_LABELS, *range(10, 200, 10), *range(200, most + 1, 25)]
        for name in ("suggested", "random"):
            curves = []
            for seed in range(3):
                predicted = np.zeros((len(sizes), len(study.y)), int)
                for fold in study.plan.folds:
                    queue = np.random.default_rng(seed).permutation(fold.train)
                    for step, size in enumerate(sizes):
                        waiting = queue[size:] if name == "suggested" else queue[:0]
                        asked = np.r_[fold.test, waiting]
                        fitter = Fitter(Training(study, Fold(queue[:size], asked), lambda: None))
                        fitted = fitter.fit(cell)
                        scores = fitter.scores(fitted, asked)
                        predicted[step, fold.test] = scores[: len(fold.test)].argmax(axis=1)
                        if len(waiting):
                            heat = fitter.winner([cell])[1].temperature
                            leads = margins(softmax(scores[len(fold.test) :], heat))
                            queue[size:] = waiting[np.argsort(leads, kind="stable")]
                curves.append(
                    [Confusion.of(study.y, row, len(study.classes)).uar for row in predicted]
                )
            enough = [
                n
                for n, uar in zip(sizes, np.mean(curves, axis=0), strict=True)
                if uar >= full - 0.03
            ]
            needed = enough[0] if enough else f"over {most}"
            print(
                f"{folder.name}, {name} order: {needed} labels come within 3 points of {full:.1%}"
            )


if __name__ == "__main__":
    parts = {each.__name__: each for each in (hour, key, refit, order)}
    if len(chosen := sys.argv[1:] or list(parts)) > 1:
        print(machine())
        for part in chosen:
            subprocess.run([sys.executable, __file__, part], check=True)
    else:
        parts[chosen[0]]()
