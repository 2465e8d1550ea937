"""The commands that run on a corpus: evaluate, features and train."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from tenor.cli import options as declared
from tenor.cli import output, scores
from tenor.cli.progress import progress_bar
from tenor.core import api
from tenor.core.errors import TenorError
from tenor.core.experiments.design import Design, load_design, save_design
from tenor.core.experiments.expected import LONG_SECONDS, expected
from tenor.core.experiments.run import Run
from tenor.core.features.extraction import Resources
from tenor.core.features.sets import sets_in
from tenor.core.features.spec import FeatureSet
from tenor.core.formats.feature_files import check_output
from tenor.core.formats.importing import open_data
from tenor.core.learning.items import tier_named
from tenor.core.learning.model_file import save_model
from tenor.core.learning.recipe import DEFAULT_FEATURES, Recipe
from tenor.core.reports.drawing import Figure
from tenor.core.reports.exports import check_export, export_all, write_text
from tenor.core.reports.findings import investigate
from tenor.core.reports.report import report_html
from tenor.core.runtime.places import check_writable
from tenor.core.runtime.work import Progress
from tenor.core.wording import roughly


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
    if blocked := len(run.outcome.blocked):
        output.aside(f"{blocked:,} of the {len(run.outcome.keys):,} cells cannot run.")
        for reason in run.outcome.reasons():
            output.aside(reason)
    if (seconds := expected(run)) > LONG_SECONDS:
        output.aside(f"This should take {roughly(seconds)}. If stopped, run it again to resume.")
    return run


def evaluate(options: Namespace) -> None:
    """Cross-validate feature sets and classifiers. Repeat an option to compare its values."""
    with progress_bar() as progress:
        run = _planned(options, progress)
        for path in filter(None, (options.report, options.save_recipe)):
            check_writable(path)
        if options.export:
            check_export(options.export)
        by = [tier_named(run.corpus, name) for name in options.by]
        outcome = run.finish()
        findings = investigate(run, by, curve=options.curve, bands=options.bands)
    output.skipped(outcome.skipped)
    if options.json:
        doubted = {"mistakes": findings.mistakes()} if options.mistakes else {}
        output.as_json(outcome.to_dict() | findings.to_dict() | doubted)
    else:
        scores.evaluation(outcome)
        scores.findings(findings, mistakes=options.mistakes)
    if options.save_recipe:
        save_design(outcome.recipe(), options.save_recipe)
    if options.report:
        write_text(options.report, report_html(findings))
    if options.export:
        export_all(findings, options.export, _save_picture)


def _save_picture(figure: Figure, path: Path) -> None:
    """Qt loads last, so a server without its system libraries still gets the other files."""
    try:
        from tenor.gui.widgets.pictures import save_figure
    except ImportError as error:
        raise TenorError(
            f"All but the PNG and PDF files were written: Qt cannot load ({error})."
        ) from None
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
            data = open_data(options.data, pattern=options.pattern, progress=progress)
            check_output(Path(options.out))
            table = api.extract_features(
                data,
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
    with progress_bar() as progress:
        run = _planned(options, progress)
        check_writable(Path(options.out))
        model, evaluation = api.trained(run)
    save_model(model, options.out)
    output.skipped(evaluation.skipped)
    if options.json:
        output.as_json(evaluation.to_dict() | {"out": options.out, "threshold": model.threshold})
    else:
        scores.evaluation(evaluation)
        output.line(f'Saved {options.out}. It says "not sure" below {model.threshold:.0%}.')


def declare(command: Callable[..., ArgumentParser]) -> None:
    declared.evaluate(command(evaluate))
    declared.train(command(train))
    declared.features(command(features))
