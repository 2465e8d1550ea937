"""One thin function for each command. Its docstring is its help."""

from argparse import Namespace
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from tenor.cli import output
from tenor.cli.progress import progress_bar
from tenor.core import api
from tenor.core.errors import FileError, TenorError
from tenor.core.features.sets import sets_in
from tenor.core.formats.feature_files import check_output
from tenor.core.formats.importing import open_data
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


def predict(options: Namespace) -> None:
    """Classify recordings with a saved model."""
    with progress_bar() as progress:
        found, unread = api.predict(
            options.files, options.model, jobs=options.jobs, progress=progress
        )
    if not found:
        if len(unread) == 1:
            raise FileError(unread[0].file, unread[0].reason)
        output.skipped(unread)
        raise TenorError("There is no recording that can be read.")
    output.skipped(unread)
    if options.json:
        output.as_json([{"file": file, **asdict(each)} for file, each in found.items()])
    else:
        output.predictions(found)
