"""Find out, before any long work, whether an experiment can run, and what a reader should know."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tenor.core.errors import TenorError
from tenor.core.features.spec import FeatureSet
from tenor.core.learning.items import Item, targets_of, tier_named
from tenor.core.learning.recipe import DEFAULT_FEATURES, DEMO_FEATURES, Recipe
from tenor.core.learning.splits import Fold, Plan, Split, plan_folds
from tenor.core.project.consensus import MAJORITY, SETTLED, voices_on
from tenor.core.project.records import SPEAKER, TRANSCRIPT, Corpus, folded
from tenor.core.project.schemes import MOST_CLASSES, classes_of, natural
from tenor.core.runtime.arrays import Ints


def default_features(corpus: Corpus) -> str:
    if corpus.synthetic:
        return DEMO_FEATURES
    return DEFAULT_FEATURES if any(each.path for each in corpus.recordings.values()) else "words"


def completed(recipe: Recipe, corpus: Corpus) -> Recipe:
    """Fill in the choices that depend on the data, and spell tiers as the corpus does."""
    if not recipe.target and not targets_of(corpus):
        raise TenorError(
            f"{corpus.name} has nothing to predict: no column or tier holds two classes or more."
        )
    target = tier_named(corpus, recipe.target or targets_of(corpus)[0])
    if recipe.labels not in (MAJORITY, SETTLED):
        voices = voices_on(corpus, target)
        if folded(recipe.labels) not in map(folded, voices):
            known = ", ".join(sorted({MAJORITY, SETTLED, *voices} - {""}))
            raise TenorError(f"{target} has no labels by {recipe.labels!r}. Choose from: {known}.")
    words = recipe.transcript
    return replace(
        recipe,
        target=target,
        features=recipe.features or [default_features(corpus)],
        transcript=words if words == TRANSCRIPT else tier_named(corpus, words),
    )


def obstacle(spec: FeatureSet, items: Sequence[Item]) -> str | None:
    """Say why a set cannot run on these items, if it cannot."""
    if spec.reads == "text":
        if not any(item.values.get(TRANSCRIPT) for item in items):
            return f"{spec.name} reads transcripts, and these items have none."
    elif spec.reads == "sound" and not any(item.spans for item in items):
        return f"{spec.name} reads sound, and these items have no recordings."
    return spec.missing()


def numbered(corpus: Corpus, target: str, items: Sequence[Item]) -> tuple[list[str], Ints]:
    """Return the classes that the items have, and each item's class number or -1."""
    order = {folded(each.name): i for i, each in enumerate(classes_of(corpus, target))}
    used = {item.label for item in items} - {""}
    classes = sorted(used, key=lambda name: (order.get(folded(name), len(order)), natural(name)))
    if len(classes) < 2:
        found = f"only one class, {classes[0]!r}" if classes else "no labels"
        raise TenorError(f"{target} has {found}. An experiment needs two classes or more.")
    if len(classes) > MOST_CLASSES:
        raise TenorError(
            f"{target} has {len(classes)} different values, over the limit of {MOST_CLASSES} "
            "classes. Choose a column of classes, or group these values into a few."
        )
    number = {name: i for i, name in enumerate(classes)}
    return classes, np.array([number.get(item.label, -1) for item in items])


def checked_plan(
    corpus: Corpus,
    recipe: Recipe,
    items: Sequence[Item],
    sounds: Sequence[Sequence[str]],
) -> tuple[list[str], Ints, Plan]:
    """Return the classes, the items' class numbers, and folds that can all be trained."""
    classes, y = numbered(corpus, recipe.target, items)
    split = Split.parse(recipe.split)
    if split.column:
        split = replace(split, column=tier_named(corpus, split.column))
    if recipe.speaker_norm and not all(item.values.get(SPEAKER) for item in items):
        raise TenorError("Speaker normalisation needs the speaker of every item.")
    plan = plan_folds(split, items, y, sounds, recipe.seed)
    notes = [*plan.notes, *_item_notes(recipe, items)]
    counts = np.array([recipe.score_suggested or not item.suggested for item in items])
    folds = [Fold(f.train, f.test[counts[f.test]], f.inner) for f in plan.folds]
    folds = [each for each in folds if each.test.size]
    if not folds:
        raise TenorError("Every held-out label was accepted from a model, so none can be scored.")
    unlearnt: set[int] = set()
    for each in folds:
        known = set(y[each.train].tolist())
        if len(known) < 2:
            raise TenorError(
                f"With {plan.description}, one fold would have "
                + (f"only {classes[known.pop()]!r}" if known else "nothing")
                + " to learn from. Add items of each class from other speakers."
            )
        unlearnt |= set(y[each.test].tolist()) - known
    if unlearnt:
        names = ", ".join(repr(classes[label]) for label in sorted(unlearnt))
        if len(unlearnt) == len(classes):
            raise TenorError(
                "No class occurs on both sides of the split: each belongs to one speaker or "
                "group, so none can be learnt and then tested."
            )
        notes.append(
            f"Only one speaker or fold has {names}: held out, it cannot be learnt, and its "
            "recall of 0 lowers the UAR."
        )
    return classes, y, replace(plan, folds=folds, notes=notes)


def _item_notes(recipe: Recipe, items: Sequence[Item]) -> list[str]:
    notes = []
    if recipe.speaker_norm:
        notes.append("Speaker normalisation was on: it uses a sample of each test speaker's voice.")
    if disputed := sum(item.disputed for item in items):
        notes.append(f"{disputed} items have no label because their annotators disagree.")
    if suggested := sum(item.suggested for item in items):
        fate = "are scored" if recipe.score_suggested else "train the model but are not scored"
        notes.append(f"{suggested} labels that were accepted from a model's suggestion {fate}.")
    return notes
