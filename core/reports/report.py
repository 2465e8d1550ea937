"""One HTML file that holds a whole run, and the methods paragraph in it."""

from importlib.resources import files

import numpy as np

from tenor.core.experiments.layout import part_title
from tenor.core.experiments.outcome import Outcome
from tenor.core.features.sets import sets_in, sound_sets
from tenor.core.learning.choices import AGGREGATES, BALANCES, BY_CHUNK, FUSIONS
from tenor.core.learning.classifiers.table import CLASSIFIERS
from tenor.core.learning.recipe import OPTIONS, PICK, Cell, Recipe
from tenor.core.reports.findings import Findings
from tenor.core.reports.sharing import Sharing, item_names
from tenor.core.reports.sheets import interval_text, ranking, sheets, standing_text
from tenor.core.wording import joined

_MOST_MISTAKES = 30


def _features(recipe: Recipe, cells: list[Cell]) -> list[str]:
    sets = sets_in(*(cell.features for cell in cells))
    said = [f"The features were {joined(spec.title for spec in sets)}."]
    if sound_sets(sets):
        steps = ["mixed to 16 kHz mono"]
        steps += [f"cut into chunks of {recipe.chunk:g} s"] * bool(recipe.chunk)
        said.append(f"Sound was {joined(steps)}.")
        if recipe.chunk or any(cell.aggregate in BY_CHUNK for cell in cells):
            ways = joined((AGGREGATES[cell.aggregate].described for cell in cells), "or")
            said.append(f"An item's chunks were combined by {ways}.")
    if any(cell.layers == "upper" for cell in cells):
        said.append("Methods marked as upper layers left out the lowest layers of Whisper.")
    if fused := [cell for cell in cells if len(sets_in(cell.features)) > 1]:
        ways = joined((FUSIONS[cell.fusion].described for cell in fused), "or")
        said.append(f"Sets were fused by {ways}.")
    said += [o.described for name, o in OPTIONS.items() if o.described and getattr(recipe, name)]
    said.append("Scaling, and any fitted feature set, was fitted on each training fold alone.")
    if recipe.reduce != "none":
        kind, _, count = recipe.reduce.partition(":")
        kept = "columns with the best F score" if kind == "best" else "leading principal components"
        said.append(f"The {count} {kept} in the training rows were kept.")
    return said


def _learning(recipe: Recipe, cells: list[Cell]) -> list[str]:
    names = [cell.classifier for cell in cells]
    titles = (CLASSIFIERS[name].described.format(**vars(recipe)) for name in names)
    said = [f"Items were classified by {joined(titles, 'or')}.", BALANCES[recipe.balance].described]
    grids = {
        CLASSIFIERS[name].title: CLASSIFIERS[name].grid
        for name in names
        if CLASSIFIERS[name].grid[1:]
    }
    if grids and recipe.c:
        said.append(f"C was fixed at {recipe.c:g}.")
    elif grids:
        spans = (f"{own[0]:g} to {own[-1]:g} ({name})" for name, own in grids.items())
        said.append(f"C was chosen within the training items of each fold, from {joined(spans)}.")
    if recipe.pick != "none":
        rule = "" if recipe.pick == "best" else ", the first standing unless clearly beaten"
        said.append(
            f"For the honest score, the best of these {len(cells)} methods was chosen anew on the "
            f"inner folds of each training fold{rule}."
        )
    return said


def methods_paragraph(outcome: Outcome) -> str:
    """Describe what ran. A step that holds for only some of the parts names them."""
    opening: list[str] = []
    steps: dict[str, list[int]] = {}
    parts = [part for part in range(len(outcome.parts)) if outcome.headline(part)]
    for part in parts:
        keys = [key for key in outcome.done if key.part == part]
        result, recipe = outcome.done[keys[0]], outcome.parts[part]
        counts = np.bincount(result.setup.truth[result.setup.truth >= 0])
        classes = "; ".join(
            f"{name}, {n:,}" for name, n in zip(result.classes, counts, strict=False)
        )
        opening += [
            f"We predicted {recipe.target} in {outcome.corpus}. The classes and their items"
            f"{', in both corpora,' * bool(outcome.design.test_on)} were: {classes}.",
            f"For {recipe.target}, scores were pooled over {result.confusion.total:,} held-out "
            f"items ({result.setup.description}; seed {recipe.seed}).",
        ]
        if cells := [key.cell for key in keys if key.cell != PICK]:
            for step in (*_features(recipe, cells), *_learning(recipe, cells)):
                steps.setdefault(step, []).append(part)
    said = list(dict.fromkeys(opening))
    for step, own in steps.items():
        where = "; ".join(part_title(outcome.parts, part) for part in own)
        said.append(step if own == parts or not where else f"{step[:-1]} ({where}).")
    said += outcome.notes()
    said.append(
        "UAR is the unweighted average recall. The 95% intervals are Wilson's, with Student's t "
        "and a variance from the jackknife over whole speakers, or over recordings where speakers "
        "are unknown."
    )
    if outcome.standings:
        said.append(
            "Each method was compared with the best-scoring one by a paired, two-sided t test, "
            "whose standard error came from the same jackknife, with "
            "Holm's correction at the 5% level."
        )
    return " ".join([*said, f"We used Tenor {outcome.versions.get('tenor', '')}".strip() + "."])


def report_html(findings: Findings, changed: int = 0) -> str:
    """The page loads nothing and runs no script. `changed` counts labels altered since the run."""
    from jinja2 import Environment, StrictUndefined

    template = (files("tenor.resources") / "templates" / "experiment.html").read_text("utf-8")
    outcome, key = findings.outcome, findings.key
    sharing, (heads, *mistakes) = Sharing(outcome.recipe()), findings.mistake_rows()
    names = item_names(outcome)
    parts = [part for part in range(len(outcome.parts)) if outcome.headline(part)]
    return (
        Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
        .from_string(template)
        .render(
            outcome=outcome,
            best=findings.result,
            best_title=outcome.title_of(key),
            best_standing=standing_text(outcome, key),
            best_interval=interval_text(findings.result),
            changed=changed,
            sheets=sheets(outcome),
            rankings=[(part_title(outcome.parts, i), ranking(outcome, i)) for i in parts],
            figures=findings.figures(),
            mistakes=[heads, *([names[item], *rest] for item, *rest in mistakes[:_MOST_MISTAKES])],
            doubted=len(mistakes),
            reasons=[*map(sharing.text, outcome.reasons())],
            skipped=[*map(sharing.skipped, outcome.skipped)],
            methods=methods_paragraph(outcome),
            recipe=sharing.recipe(),
        )
    )
