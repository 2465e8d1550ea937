"""An experiment with each feature set, with nothing cached, and with each classifier."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

from common import DATA, NEMO

from tenor.core import evaluate, extract_features
from tenor.core.features.cache import clear_cache
from tenor.core.features.sets import FEATURE_SETS
from tenor.core.features.spec import FeatureSet
from tenor.core.learning.classifiers.table import CLASSIFIERS
from tenor.core.learning.recipe import Recipe
from timing import plain_features as plain
from timing.job import Job, clip_table, rows_of, table_of

_SMILE = {"emobase": "emobase", "egemaps": "eGeMAPSv02", "compare": "ComParE_2016"}


def _experiment(
    name: str, tables: list[Path], noun: str, choices: dict[str, Any], **more: Any
) -> Job:
    def window(bench: Any, table: Path) -> Callable[[], object]:
        bench.import_folder(table)
        page = bench.window.show_page("Experiment")
        page.form.set_recipe(Recipe(**choices))
        bench.rest(0.5)
        return partial(bench.agreeing, page.run_button.click)

    options = [part for key, value in choices.items() for part in (f"--{key}", value)]
    return Job(
        f"`{name}`",
        f"{len(rows_of(tables[1])):,} {noun}",
        tables,
        api=partial(evaluate, **choices),
        command=lambda table: ["evaluate", table, *options],
        window=window,
        **more,
    )


def _baseline(spec: FeatureSet) -> tuple[str, Callable[[list[str]], object]]:
    family, _, kind = spec.name.partition("-")
    if readers := getattr(spec, "readers", ()):
        title = "transformers" + ", with no training" * spec.fitted
        return title, partial(plain.states, readers[0].weights.repo)
    match family:
        case "whisper":
            return "transformers", partial(plain.whisper, spec.weights.repo)
        case "resnet50":
            return "transformers", partial(plain.resnet, spec.weights.repo)
        case "boaw":
            return "opensmile, scikit-learn", partial(plain.boaw, int(kind))
        case "audeep":
            return "PyTorch", lambda files: plain.audeep(files) / max(len(spec.parts), 1)
        case "words":
            return "scikit-learn, with no classifier", plain.words
        case "mrcg":
            return "SciPy", partial(plain.each_sound, plain.mrcg)
        case "librosa":
            return "librosa", partial(plain.each_sound, plain.librosa_set)
        case "prosody":
            return "Praat", partial(plain.each_sound, plain.prosody)
    return "opensmile", partial(plain.smile, _SMILE[family])


def sets(folder: Path) -> Iterator[Job]:
    said = [
        {"emotion": row["label"], "transcript": row["transcript"]}
        for row in rows_of(DATA / "mosi-text" / "segments.csv")
    ]
    texts = [table_of(own, folder / f"{len(own)}.csv") for own in (said[-50:], said[:500])]
    for spec in FEATURE_SETS.values():
        baseline, script = _baseline(spec)
        if spec.reads == "text":
            tables, noun, column = texts, "texts", "transcript"
        else:
            every = 37 if spec.extra == "deep" else 8
            tables, noun, column = [clip_table(folder, n) for n in (157, every)], "clips", "file"
        yield _experiment(
            spec.name,
            tables,
            noun,
            {"target": "emotion", "features": spec.name, "split": "holdout:0.2"},
            baseline=baseline,
            plain=lambda table, run=script, key=column: run([row[key] for row in rows_of(table)]),
            before=lambda _: clear_cache(),
        )


@cache
def _features(table: Path) -> Any:
    return extract_features(table).values


def _cross_validate(name: str, table: Path) -> None:
    from joblib import parallel_config
    from sklearn import ensemble, linear_model, naive_bayes, neighbors, svm, tree
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    models = {
        "lda": [LinearDiscriminantAnalysis()],
        "svm": [svm.SVC(kernel="linear")],
        "blend": [LinearDiscriminantAnalysis(), linear_model.RidgeClassifier()],
        "logistic": [linear_model.LogisticRegression(max_iter=2000)],
        "rbf-svm": [svm.SVC()],
        "1nn": [neighbors.KNeighborsClassifier(1)],
        "bayes": [naive_bayes.GaussianNB()],
        "tree": [tree.DecisionTreeClassifier()],
        "forest": [ensemble.RandomForestClassifier()],
    }
    y, speakers = ([row[key] for row in rows_of(table)] for key in ("emotion", "speaker"))
    for model in models[name]:
        # The trees use one core each, so their folds run side by side.
        with parallel_config("threading", n_jobs=-1 if name in ("tree", "forest") else 1):
            steps, folds = make_pipeline(StandardScaler(), model), LeaveOneGroupOut()
            cross_val_predict(steps, _features(table), y, groups=speakers, cv=folds)


def classifiers(folder: Path) -> Iterator[Job]:
    for name in CLASSIFIERS:
        yield _experiment(
            name,
            [clip_table(folder, 23), NEMO / "labels.csv"],
            "clips",
            {"target": "emotion", "features": "whisper-base", "classifier": name, "c": 1},
            baseline="scikit-learn" + ", Gaussian" * (name == "bayes"),
            plain=partial(_cross_validate, name),
            before=_features,
        )
