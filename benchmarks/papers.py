"""Both papers on EmoDB: their tables, their time, and the SVM cells against plain scikit-learn.

python benchmarks/papers.py [svm] [haider] [atmaja] [--data EMODB] [--stories FOLDER]
"""

import argparse
import csv
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
import soundfile
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from tenor.cli import scores
from tenor.core import evaluate, open_data
from tenor.core.audio.sound import Sound
from tenor.core.experiments.design import load_design
from tenor.core.experiments.expected import expected
from tenor.core.experiments.run import Run
from tenor.core.features.extraction import Resources
from tenor.core.learning.items import items_of
from tenor.core.reports.findings import investigate

CLIPS_IN_A_STORY = 5
# Valence and arousal are read off the acted emotion; nobody rated these stories.
LEVELS = {
    "anger": "LH", "boredom": "ML", "disgust": "LM", "fear": "LH", "happiness": "HH",
    "neutral": "MM", "sadness": "LL",
}  # fmt: skip


def svm(emodb: Path) -> None:
    """The twelve cells at one C, on one core each way, from features in memory."""
    design = load_design("haider2019").changed(classifier="svm", c=0.001, split="random:10")
    ((_, experiment),) = Run(open_data(emodb), design, Resources(jobs=1)).experiments
    study, ours = experiment.study, []
    for _ in range(3):
        experiment.results = {}
        began = time.process_time()
        results = experiment.evaluate()
        ours.append(time.process_time() - began)
    equal, began = [], time.process_time()
    with threadpool_limits(1):
        for result in results:
            x = np.hstack([study.dataset.rows(n, "mean") for n in result.cell.features.split("+")])
            for fold in study.plan.folds:
                model = make_pipeline(StandardScaler(), SVC(kernel="linear", C=0.001))
                model.fit(x[fold.train], study.y[fold.train])
                equal += list(model.predict(x[fold.test]) == result.predicted[fold.test])
    theirs, median = time.process_time() - began, float(np.median(ours))
    print(
        f"{len(results)} SVM cells: {median:.2f} s of CPU (first {ours[0]:.2f} s), scikit-learn "
        f"{theirs:.1f} s: {theirs / median:.0f}x, with {np.mean(equal):.2%} of predictions equal"
    )


def haider(emodb: Path) -> None:
    evaluate(emodb, features=["emobase", "egemaps", "compare", "mrcg"], chunk=0)
    began, used = time.perf_counter(), time.process_time()
    run = Run(open_data(emodb), load_design("haider2019"))
    print(f"haider2019, features cached: expected {expected(run):.0f} s")
    waiting = {key.cell.classifier for key in run.outcome.keys}
    for outcome in run.steps():
        left = {key.cell.classifier for key in outcome.keys if key not in outcome.done}
        for name in sorted(waiting - left):
            seconds = f"{time.perf_counter() - began:.0f} s, {time.process_time() - used:.0f} s"
            print(f"  the {name} columns were full after {seconds} of CPU", flush=True)
        waiting = left
    scores.evaluation(run.outcome)
    scores.findings(investigate(run), mistakes=False)


def write_stories(emodb: Path, folder: Path) -> None:
    """Join each speaker's clips of one emotion into stories of about five clips."""
    clips = defaultdict(list)
    for item in items_of(open_data(emodb), "emotion"):
        clips[item.value("speaker"), item.label].append(item)
    rows = [["file", "speaker", "valence", "arousal", "transcript"]]
    folder.mkdir(parents=True, exist_ok=True)
    for (speaker, emotion), own in clips.items():
        count = max(round(len(own) / CLIPS_IN_A_STORY), 1)
        for number in range(count):
            story, name = own[number::count], f"{speaker}-{emotion}-{number + 1}.wav"
            samples = np.concatenate([Sound.load(item.spans[0].path).read() for item in story])
            soundfile.write(folder / name, samples, 16_000, "FLOAT")
            text = " ".join(item.value("transcript") for item in story)
            rows.append([name, speaker, *LEVELS[emotion], text])
    with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


def atmaja(emodb: Path, stories: Path) -> None:
    write_stories(emodb, stories)
    for data in (stories, "demo"):
        began, used = time.perf_counter(), time.process_time()
        run = Run(open_data(data), load_design("atmaja2020"))
        print(f"atmaja2020 on {data}: expected {expected(run):.0f} s", flush=True)
        scores.evaluation(outcome := run.finish())
        seconds = f"{time.perf_counter() - began:.0f} s, {time.process_time() - used:.0f} s of CPU"
        print(f"{len(outcome.done)} of {len(outcome.keys)} cells in {seconds}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["svm", "haider", "atmaja"])
    parser.add_argument(
        "--data", type=Path, default=Path(__file__).parents[2] / "shared/data/emodb"
    )
    parser.add_argument("--stories", type=Path, help="keep the joined stories in this folder")
    options = parser.parse_args()
    if "svm" in options.parts:
        svm(options.data)
    if "haider" in options.parts:
        haider(options.data)
    if "atmaja" in options.parts:
        with tempfile.TemporaryDirectory() as scratch:
            atmaja(options.data, options.stories or Path(scratch))
