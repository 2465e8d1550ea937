"""How long a run will take, roughly."""

from collections.abc import Sequence

from tenor.core.audio.chunks import Preparation
from tenor.core.experiments.checks import obstacle
from tenor.core.experiments.cost import audio_seconds, texts_in
from tenor.core.experiments.run import Run
from tenor.core.features.extraction import cached_share
from tenor.core.features.sets import sets_in, sound_sets
from tenor.core.features.spec import TableSource
from tenor.core.features.timing import expected_seconds
from tenor.core.learning.items import items_of, targets_of
from tenor.core.project.records import Corpus
from tenor.core.runtime.work import Progress
from tenor.core.wording import counted, roughly

LONG_SECONDS = 20
"""A run that is expected to take longer is announced."""

_MOST_REASONS = 3
_USUAL_FOLDS = 10


def expected(run: Run) -> float:
    """Return seconds on this machine's cores, less downloads and whatever a stopped run kept."""
    first = run.experiments[0][1]
    spans = [span for item in first.items for span in item.spans]
    seconds = 0.0
    for source in sound_sets(run.sets):
        if not isinstance(source, TableSource):
            share = cached_share(spans, source, first.recipe.preparation)
            seconds += expected_seconds([source], run.audio, 0, 0, share * run.resources.cache)
    return seconds + sum(sum(each.values()) for each in run.costs)


def described(run: Run, seconds: float | None = None) -> str:
    """Say how large a run is, and why any of it cannot run."""
    blocked = len(run.outcome.blocked)
    text = counted(len(run.outcome.keys) - blocked, "cell")
    text += f", {roughly(expected(run) if seconds is None else seconds)}."
    if blocked:
        text += f" {blocked:,} more cannot run:\n\n" + "\n\n".join(
            run.outcome.reasons()[:_MOST_REASONS]
        )
    return text


def set_states(
    corpus: Corpus, target: str | None, names: Sequence[str], how: Preparation, progress: Progress
) -> dict[str, tuple[str, str | None]]:
    """Return, for each set, a word on what using it will take, and why it cannot run if so."""
    items = items_of(corpus, target or next(iter(targets_of(corpus)), None))
    spans = [span for item in items for span in item.spans]
    audio, texts = audio_seconds(corpus, items), texts_in(items)
    states = {}
    for spec in sets_in(*names):
        progress("", 0, 0)
        reason, state = obstacle(spec, items), ""
        if reason:
            state = "not installed" if reason == spec.missing() and spec.extra else "no input"
        elif size := spec.download_size():
            state = f"{size / 1e6:,.0f} MB download"
        elif spec.reads != "table":
            shares = [cached_share(spans, source, how) for source in sound_sets([spec])]
            seconds = expected_seconds([spec], audio, texts, _USUAL_FOLDS, sum(shares))
            state = "cached" if sum(shares) > 0.9 and not spec.fitted else roughly(seconds)
        states[spec.name] = state, reason
    return states
