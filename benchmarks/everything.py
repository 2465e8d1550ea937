"""Time each feature set, classifier, import, export and page, on a small and a large input.

python benchmarks/everything.py [sets] [classifiers] [files] [window]

Each table is printed in Markdown. Where there is a baseline, the row with the least lead is first.
Small is the demo (63 stories); large is nEMO (1,103 clips), which nothing was tuned on for speed.
"""

import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

import numpy as np
from common import NEMO, TENOR, clips, machine, run, timed

from tenor.core import evaluate, extract_features, open_data
from tenor.core.features.sets import FEATURE_SETS
from tenor.core.features.spec import SoundSet
from tenor.core.learning.choices import CLASSIFIERS
from tenor.core.work import blas_threads, quiet


def table(heads: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    lines = [
        list(heads),
        *([f"{c:.2f}" if isinstance(c, float) else str(c) for c in r] for r in rows),
    ]
    lines.insert(1, ["---"] * len(lines[0]))
    print("", *(f"| {' | '.join(line)} |" for line in lines), sep="\n", flush=True)


def speed(vector: Callable[[np.ndarray], object], sounds: list[np.ndarray]) -> int:
    return round(sum(map(len, sounds)) / 16_000 / timed(lambda: [*map(vector, sounds)]))


def sets() -> None:
    short = clips(NEMO, every=60)
    joined = np.concatenate(clips(NEMO, every=30))
    long = list(joined[: 10 * 80_000].reshape(10, -1))
    rows = []
    with blas_threads(1):
        for spec in FEATURE_SETS.values():
            if isinstance(spec, SoundSet):
                (vector := spec.load(quiet).vector)(short[0])
                rows.append([f"`{spec.name}`", speed(vector, short), speed(vector, long)])
    table(
        ["Seconds of audio a second, one core", "Short clips", "5 s chunks"],
        sorted(rows, key=lambda r: r[1]),
    )


def classifiers() -> None:
    from sklearn import (
        discriminant_analysis,
        ensemble,
        linear_model,
        naive_bayes,
        neighbors,
        svm,
        tree,
    )
    from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    warnings.simplefilter("ignore")
    plain = {
        "lda": discriminant_analysis.LinearDiscriminantAnalysis(),
        "svm": svm.SVC(kernel="linear"),
        "blend": linear_model.RidgeClassifier(),
        "logistic": linear_model.LogisticRegression(max_iter=2000),
        "rbf-svm": svm.SVC(),
        "1nn": neighbors.KNeighborsClassifier(1),
        "bayes": naive_bayes.GaussianNB(),
        "tree": tree.DecisionTreeClassifier(),
        "forest": ensemble.RandomForestClassifier(),
    }
    corpus = open_data(NEMO)
    x = extract_features(corpus).values
    y, speakers = (
        [own[0].text for own in corpus.by_tier[t].values()] for t in ("emotion", "speaker")
    )
    rows = []
    for name in CLASSIFIERS:
        small = partial(evaluate, "demo", features="mrcg", classifier=name, c=1)
        small()
        ours = timed(partial(evaluate, corpus, classifier=name, c=1))
        command = run([*TENOR, "evaluate", NEMO, "--classifier", name, "--c", 1]).seconds
        model = make_pipeline(StandardScaler(), plain[name])
        theirs = timed(
            partial(
                cross_val_predict,
                model,
                x,
                y,
                groups=speakers,
                cv=LeaveOneGroupOut(),
                n_jobs=-1 if name in ("tree", "forest") else None,
            )
        )
        rows.append([f"`{name}`", timed(small), ours, command, theirs, theirs / ours])
    heads = [
        "Cross-validation, s",
        "API, small",
        "API, large",
        "Command, large",
        "scikit-learn, large",
        "Lead",
    ]
    table(heads, sorted(rows, key=lambda row: row[-1]))


def files() -> None:
    from tenor.core.formats.annotations.files import FORMATS, read_annotations, write_annotations
    from tenor.core.formats.annotations.model import Cue, Track

    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for each in FORMATS.values():
            path, row = Path(folder, f"a{each.suffixes[0]}"), [each.title]
            for count in (100, 20_000):
                tracks = [
                    Track(
                        "mood", "interval", [Cue(i, i + 0.5, f"class{i % 6}") for i in range(count)]
                    )
                ]
                row += [
                    timed(partial(write_annotations, path, tracks)),
                    timed(partial(read_annotations, path)),
                ]
            rows.append([*row, run([*TENOR, "convert", path, Path(folder, "b.csv")]).seconds])
        table(
            [
                "Annotation files, s",
                "Write 100",
                "Read 100",
                "Write 20,000",
                "Read 20,000",
                "`convert` 20,000",
            ],
            rows,
        )
        inputs = {"demo": {"data": "demo", "features": "mrcg"}, NEMO: {"data": NEMO}}
        tables = [extract_features(**each) for each in inputs.values()]
        rows = [["Open the labels", *(timed(partial(open_data, data)) for data in inputs)]]
        for suffix in (".npz", ".csv", ".arff"):
            rows.append(
                [
                    f"Write features as {suffix}",
                    *(timed(partial(t.save, Path(folder, f"f{suffix}"))) for t in tables),
                ]
            )
        table(["API, s", "Small", "Large"], rows)


def window() -> None:
    from window import Bench

    from tenor.gui.window import PAGES

    columns = []
    for corpus in (None, NEMO):
        bench = Bench()
        opening = (
            bench.import_folder(corpus) if corpus else bench.settle(bench.window.opener.open_demo)
        )
        times = {"Import, and the Data page": (opening, bench.stall)}
        for name in list(PAGES)[2:]:
            times[f"{name} page"] = bench.settle(bench.window.rail[name].click), bench.stall
        times["Default experiment, cached"] = (
            bench.settle(bench.window.page("Data").run.click),
            bench.stall,
        )
        columns.append(
            {what: f"{s:.2f} s ({1000 * stall:.0f} ms)" for what, (s, stall) in times.items()}
        )
        bench.close()
    table(
        ["Window (longest stall)", "Small", "Large"],
        ([k, *(c[k] for c in columns)] for k in columns[0]),
    )


if __name__ == "__main__":
    parts = {each.__name__: each for each in (sets, classifiers, files, window)}
    print(machine())
    for part in sys.argv[1:] or parts:
        parts[part]()
