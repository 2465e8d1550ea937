"""The commands that run on a corpus: evaluate, features and train."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from tenor.cli import output
from tenor.cli.progress import progress_bar
from tenor.core import api
from tenor.core.bench.design import METRICS, Design, built_in, load_design, save_design
from tenor.core.bench.drawing import Figure
from tenor.core.bench.expected import LONG_SECONDS, expected
from tenor.core.bench.exports import export_all, write_text
from tenor.core.bench.findings import investigate
from tenor.core.bench.report import report_html
from tenor.core.bench.run import Run
from tenor.core.errors import TenorError
from tenor.core.features.extraction import Resources
from tenor.core.features.sets import FEATURE_SETS, sets_in
from tenor.core.features.spec import FeatureSet
from tenor.core.formats.annotations.exporting import make_folder
from tenor.core.formats.feature_files import check_output
from tenor.core.formats.importing import open_data
from tenor.core.learning.choices import AGGREGATES, BALANCES, CLASSIFIERS, FUSIONS
from tenor.core.learning.items import tier_named
from tenor.core.learning.model_file import save_model
from tenor.core.learning.recipe import DEFAULT_FEATURES, Recipe
from tenor.core.learning.splits import FORMS
from tenor.core.places import check_writable
from tenor.core.wording import roughly
from tenor.core.work import Progress


def _choices(options: Namespace) -> dict[str, Any]:
    names = {each.name for each in (*fields(Recipe), *fields(Design))}
    choices = {name: value for name, value in vars(options).items() if name in names}
    if "classes" in choices:
        pairs = [each.partition("=") for text in choices["classes"] for each in text.split(",")]
        if bad := [old for old, sign, _ in pairs if not (sign and old.strip())]:
            raise TenorError(f"--map takes OLD=NEW, or OLD= to leave a class out, not {bad[0]!r}.")
        choices["classes"] = {old.strip(): new.strip() for old, _, new in pairs}
    return choices


def _state_terms(sets: Iterable[FeatureSet]) -> None:
    for terms in {spec.terms for spec in sets} - {""}:
        output.aside(terms)


def _planned(options: Namespace, progress: Progress) -> Run:
    """Check a run, and say what it will take."""
    design = load_design(options.recipe) if options.recipe else Design()
    design = design.changed(**_choices(options))
    data = open_data(options.data, pattern=options.pattern, progress=progress)
    run = Run(
        data, design, Resources(options.jobs, not options.no_cache, progress, options.scheduler)
    )
    _state_terms(run.sets)
    if (seconds := expected(run)) > LONG_SECONDS:
        output.aside(f"This should take {roughly(seconds)}. If stopped, run it again to resume.")
    return run


def evaluate(options: Namespace) -> None:
    """Cross-validate feature sets and classifiers. Repeat an option to compare its values."""
    for path in filter(None, (options.report, options.save_recipe)):
        check_writable(path)
    if options.export:
        make_folder(options.export)
    with progress_bar() as progress:
        run = _planned(options, progress)
        by = [tier_named(run.corpus, name) for name in options.by]
        outcome = run.finish()
        findings = investigate(run, by, curve=options.curve, bands=options.bands)
    output.skipped(outcome.skipped)
    if options.json:
        doubted = {"mistakes": findings.mistakes()} if options.mistakes else {}
        output.as_json(outcome.to_dict() | findings.to_dict() | doubted)
    else:
        output.evaluation(outcome)
        output.findings(findings, mistakes=options.mistakes)
    if options.save_recipe:
        save_design(outcome.recipe(), options.save_recipe)
    if options.report:
        write_text(options.report, report_html(findings))
    if options.export:
        export_all(findings, options.export, _save_png)


def _save_png(figure: Figure, path: Path) -> None:
    """Qt loads last, so a server without its system libraries still gets the other files."""
    try:
        from tenor.gui.experiment.pictures import save_figure
    except ImportError as error:
        raise TenorError(f"All but the PNG files were written: Qt cannot load ({error}).") from None
    save_figure(figure, path)


def features(options: Namespace) -> None:
    """Write a table of features, with a row for each item or each frame."""
    check_output(Path(options.out))
    chosen = "+".join(vars(options).get("features", ()))
    with progress_bar() as progress:
        if options.frames:
            table = api.extract_frames(options.data, chosen or DEFAULT_FEATURES, progress=progress)
        else:
            choices: dict[str, Any] = _choices(options) | {"features": chosen or ()}
            _state_terms(sets_in(*Recipe(**choices).features))
            table = api.extract_features(
                open_data(options.data, pattern=options.pattern, progress=progress),
                jobs=options.jobs,
                cache=not options.no_cache,
                scheduler=options.scheduler,
                progress=progress,
                **choices,
            )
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
    """Cross-validate a method, or pick one; train it on all labelled items; save the model."""
    check_writable(Path(options.out))
    with progress_bar() as progress:
        model, evaluation = api.trained(_planned(options, progress))
    save_model(model, options.out)
    output.skipped(evaluation.skipped)
    if options.json:
        output.as_json(evaluation.to_dict() | {"out": options.out, "threshold": model.threshold})
    else:
        output.evaluation(evaluation)
        output.line(f'Saved {options.out}. It says "not sure" below {model.threshold:.0%}.')


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names)


def _data_options(command: ArgumentParser, targets: str = "append") -> None:
    add = command.add_argument
    add("data", metavar="DATA", help="a project, a label table, a folder, a recording, or demo")
    add("--pattern", help="read labels from file names: emodb, ravdess, or {speaker}_{emotion}_*")
    add("--no-cache", action="store_true", help="recompute features")
    add("--scheduler", metavar="ADDRESS", help="run on your own Dask cluster")
    # A choice that is not given stays out of the options, so that the recipe's default holds.
    add = command.add_argument_group("features", argument_default=SUPPRESS).add_argument
    add("--target", action=targets, metavar="COLUMN_OR_TIER", help="default: the likeliest")
    sets = f"from: {_listed(FEATURE_SETS)}, or table:FILE for a CSV or ARFF table of your own"
    add("--features", action="append", metavar="A+B", help=sets)
    add("--chunk", type=float, metavar="SECONDS", help="default 5; 0 keeps clips whole")
    add("--aggregate", action="append", metavar="NAME", help=_listed(AGGREGATES))
    add("--trim", action="store_true", help="drop silence at the edges of each item")
    add("--level", action="store_true", help="bring each item to one level")


def _learning_options(command: ArgumentParser) -> None:
    recipes = f"{_listed(built_in())}, or a recipe of your own; other options override it"
    command.add_argument("--recipe", metavar="NAME_OR_FILE", help=recipes)
    add = command.add_argument_group("learning", argument_default=SUPPRESS).add_argument
    add("--classifier", action="append", metavar="NAME", help=_listed(CLASSIFIERS))
    add("--fusion", action="append", metavar="NAME", help=_listed(FUSIONS))
    add("--balance", metavar="NAME", help=_listed(BALANCES))
    add("--reduce", metavar="HOW", help="none, best:K or pca:K")
    add("--layers", action="append", metavar="WHICH", help="of Whisper: all or upper")
    add("--split", action="append", metavar="S", help=FORMS)
    picking = "also score picking the winner, inside each training fold"
    add("--pick", action="store_const", const="best", help=picking)
    add("--test-on", metavar="DATA", help="train on all of the first corpus, and test on this one")
    add("--test-target", metavar="COLUMN", help="its target, if that has another name")
    mapping = "rename classes, in both corpora; OLD= leaves one out"
    add("--map", action="append", dest="classes", metavar="OLD=NEW", help=mapping)
    add("--speaker-norm", action="store_true", help="z-score features within each speaker")
    add("--c", type=float, help="fix C for svm, rbf-svm and logistic")
    add("--trees", type=int, metavar="N", help="trees in a forest (default 100)")
    add("--leaf", type=int, metavar="N", help="fewest items in a forest's leaf (default 1)")
    add("--labels", metavar="WHOSE", help="majority, settled, imported, or an annotator")
    add("--transcript", metavar="TIER", help="the tier that linguistic sets read")
    add("--score-suggested", action="store_true", help="score labels accepted from a model too")
    add("--seed", type=int, metavar="N", help="default 0")


def _result_options(command: ArgumentParser) -> None:
    add = command.add_argument_group("results").add_argument
    add("--metric", choices=METRICS, default=SUPPRESS, help="what the tables show (default uar)")
    add("--by", action="append", default=[], metavar="COLUMN", help="break the best score down")
    add(
        "--venn", action="store_true", default=SUPPRESS, help="which items the best three got right"
    )
    add("--mistakes", action="store_true", help="list the labels that are likely to be wrong")
    add("--curve", action="store_true", help="draw the best method's learning curve")
    add("--bands", action="store_true", help="score each band and resolution of mrcg")
    add("--report", type=Path, metavar="FILE", help="write one self-contained HTML file")
    add("--export", type=Path, metavar="FOLDER", help="write tables, predictions, figures and more")
    add("--save-recipe", type=Path, metavar="FILE", help="write these choices as a TOML file")


def declare(command: Callable[..., ArgumentParser]) -> None:
    scoring, training = command(evaluate), command(train)
    for made in (scoring, training):
        _data_options(made)
        _learning_options(made)
    _result_options(scoring)
    training.add_argument("--out", required=True, metavar="MODEL", help="the file to write")

    made = command(features)
    _data_options(made, targets="store")
    made.add_argument("--out", required=True, metavar="FILE", help=".csv, .arff or .npz")
    made.add_argument("--frames", action="store_true", help="a row for each frame of one file")
