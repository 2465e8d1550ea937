"""The commands that run on a corpus: evaluate, features and train."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from tenor.cli import output
from tenor.cli.progress import progress_bar
from tenor.core import api
from tenor.core.features.sets import FEATURE_SETS, sets_in
from tenor.core.formats.feature_files import check_output
from tenor.core.formats.importing import open_data
from tenor.core.learning.choices import AGGREGATES, BALANCES, CLASSIFIERS, FUSIONS
from tenor.core.learning.model_file import save_model
from tenor.core.learning.recipe import DEFAULT_FEATURES, Recipe
from tenor.core.places import check_writable
from tenor.core.work import Progress


def _arguments(options: Namespace, progress: Progress) -> dict[str, Any]:
    """Return what the API's functions on DATA have in common."""
    names = {each.name for each in fields(Recipe)}
    choices = {name: value for name, value in vars(options).items() if name in names}
    for terms in {spec.terms for spec in sets_in(*Recipe(**choices).features)} - {""}:
        output.aside(terms)
    data = open_data(options.data, pattern=options.pattern, progress=progress)
    cache = not options.no_cache
    return {"data": data, "jobs": options.jobs, "cache": cache, "progress": progress, **choices}


def evaluate(options: Namespace) -> None:
    """Cross-validate feature sets and classifiers. Repeat an option to compare its values."""
    with progress_bar() as progress:
        evaluation = api.evaluate(**_arguments(options, progress))
    output.skipped(evaluation.skipped)
    if options.json:
        output.as_json(evaluation.to_dict())
    else:
        output.evaluation(evaluation)


def features(options: Namespace) -> None:
    """Write a table of features, with a row for each item or each frame."""
    check_output(Path(options.out))
    chosen = "+".join(vars(options).get("features", ()))
    with progress_bar() as progress:
        if options.frames:
            table = api.extract_frames(options.data, chosen or DEFAULT_FEATURES, progress=progress)
        else:
            options.features = chosen or ()
            table = api.extract_features(**_arguments(options, progress))
        progress(f"Writing {options.out}", 0, 0)
        table.save(options.out)
    output.skipped(table.skipped)
    rows, columns = table.values.shape
    if options.json:
        left_out = [asdict(each) for each in table.skipped]
        output.as_json({"out": options.out, "rows": rows, "columns": columns, "skipped": left_out})
    else:
        output.line(f"Wrote {rows} rows of {columns} features to {options.out}")


def train(options: Namespace) -> None:
    """Cross-validate one method, train it on all labelled items, and save the model."""
    check_writable(Path(options.out))
    with progress_bar() as progress:
        model, evaluation = api.train(**_arguments(options, progress))
    save_model(model, options.out)
    output.skipped(evaluation.skipped)
    if options.json:
        output.as_json(evaluation.to_dict() | {"out": options.out, "threshold": model.threshold})
    else:
        output.evaluation(evaluation)
        output.line(f'Saved {options.out}. It says "not sure" below {model.threshold:.0%}.')


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names)


def _data_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("data", metavar="DATA", help="a project, a label table, a folder, a recording, or demo")
    add("--pattern", help="read labels from file names: emodb, ravdess, or {speaker}_{emotion}_*")
    add("--no-cache", action="store_true", help="recompute features")
    # A choice that is not given stays out of the options, so that the recipe's default holds.
    add = command.add_argument_group("features", argument_default=SUPPRESS).add_argument
    add("--target", metavar="COLUMN_OR_TIER", help="what to predict (default: the likeliest)")
    add("--features", action="append", metavar="A+B", help=f"from: {_listed(FEATURE_SETS)}")
    add("--chunk", type=float, metavar="SECONDS", help="default 5; 0 keeps clips whole")
    add("--aggregate", action="append", metavar="NAME", help=_listed(AGGREGATES))
    add("--trim", action="store_true", help="drop silence at the edges of each item")
    add("--level", action="store_true", help="bring each item to one level")


def _learning_options(command: ArgumentParser) -> None:
    add = command.add_argument_group("learning", argument_default=SUPPRESS).add_argument
    add("--classifier", action="append", metavar="NAME", help=_listed(CLASSIFIERS))
    add("--fusion", action="append", metavar="NAME", help=_listed(FUSIONS))
    add("--balance", metavar="NAME", help=_listed(BALANCES))
    add("--reduce", metavar="HOW", help="none, best:K or pca:K")
    add(
        "--split",
        metavar="S",
        help="speakers, speakers:K, groups:COLUMN[:K], holdout:0.2, column:NAME or random:K",
    )
    add("--speaker-norm", action="store_true", help="z-score features within each speaker")
    add("--c", type=float, help="fix C for svm, rbf-svm and logistic")
    add("--trees", type=int, metavar="N", help="trees in a forest (default 100)")
    add("--leaf", type=int, metavar="N", help="fewest items in a forest's leaf (default 1)")
    add("--labels", metavar="WHOSE", help="majority, settled, imported, or an annotator")
    add("--transcript", metavar="TIER", help="the tier that linguistic sets read")
    add("--score-suggested", action="store_true", help="score labels accepted from a model too")
    add("--seed", type=int, metavar="N", help="default 0")


def declare(command: Callable[..., ArgumentParser]) -> None:
    for run in (evaluate, train):
        made = command(run)
        _data_options(made)
        _learning_options(made)
    made.add_argument("--out", required=True, metavar="MODEL", help="the file to write")

    made = command(features)
    _data_options(made)
    made.add_argument("--out", required=True, metavar="FILE", help=".csv, .arff or .npz")
    made.add_argument("--frames", action="store_true", help="a row for each frame of one file")
