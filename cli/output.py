"""What the commands print. Users' text is never read as mark-up or as terminal codes."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import Any

from tenor.core.errors import Skipped
from tenor.core.learning.choices import CLASSIFIERS
from tenor.core.learning.model import Prediction
from tenor.core.learning.results import UNSCORED, Evaluation, Result

_MOST_LISTED = 50


def _safe(text: str) -> str:
    shown = "".join(sign if sign.isprintable() else " " for sign in text)
    encoding = sys.stdout.encoding or "utf-8"
    return shown.encode(encoding, "replace").decode(encoding)


def line(text: str = "") -> None:
    print(_safe(text))


def aside(text: str) -> None:
    print(_safe(text), file=sys.stderr)


def as_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def table(rows: Sequence[Sequence[str]], left: int = 1) -> None:
    """Print aligned columns: the first `left` of them to the left, the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = enumerate(zip(row, widths, strict=True))
        line("  ".join(c.ljust(w) if i < left else c.rjust(w) for i, (c, w) in cells).rstrip())


def skipped(files: Sequence[Skipped]) -> None:
    for each in files:
        aside(f"Skipped {each.file}: {each.reason}")


def evaluation(found: Evaluation) -> None:
    setup = found.results[0].setup
    best = max(found.results, key=lambda result: result.uar)
    matrix = best.confusion
    line(f"{setup.recipe.target}: {matrix.total} items, {setup.description}")
    line()
    heads = ["Features", "Classifier", "UAR", "95% interval", "Accuracy", "Kappa", "Macro F1"]
    table([heads, *map(_scores, found.results)], left=2)
    line(f"Chance UAR is {matrix.chance:.1%}, and majority accuracy {matrix.majority:.1%}.")
    line()
    _matrix(best)
    guesses = [each for each in best.predictions() if each["fold"] is None]
    if (best.fold_of == UNSCORED).any():
        line()
        rows = [[g["item"], g["predicted"], f"{g['confidence']:.0%}"] for g in guesses]
        table([["Unlabelled item", "Predicted", "Confidence"], *rows[:_MOST_LISTED]], left=2)
        if rows[_MOST_LISTED:]:
            line(f"and {len(rows) - _MOST_LISTED} more, which --json lists.")
    for note in setup.notes:
        line(f"Note: {note}")


def _scores(result: Result) -> list[str]:
    return [
        result.cell.row_title(),
        CLASSIFIERS[result.cell.classifier],
        f"{result.uar:.1%}",
        "{:.1%} to {:.1%}".format(*result.interval) if result.interval else "one group",
        f"{result.accuracy:.1%}",
        f"{result.kappa:.3f}",
        f"{result.confusion.f1:.1%}",
    ]


def _matrix(result: Result) -> None:
    matrix = result.confusion
    line(f"{result.cell.title()} (rows are true classes)")
    rows = [
        [name, *map(str, counts), f"{recall:.0%}"]
        for name, counts, recall in zip(result.classes, matrix.counts, matrix.recall, strict=True)
    ]
    precision = ["precision", *(f"{each:.0%}" for each in matrix.precision), ""]
    table([["", *result.classes, "recall"], *rows, precision])


def predictions(found: Mapping[str, Prediction]) -> None:
    rows = [
        [file, each.status, each.label or "", f"{each.confidence:.0%}" if each.label else ""]
        for file, each in found.items()
    ]
    table([["File", "Status", "Best guess", "Confidence"], *rows], left=3)
