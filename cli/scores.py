"""What `evaluate` and `train` print."""

from tenor.cli.output import line, table
from tenor.core.experiments.layout import Key
from tenor.core.experiments.outcome import Outcome
from tenor.core.experiments.results import UNSCORED, Result
from tenor.core.learning.recipe import PICK
from tenor.core.reports.findings import Findings
from tenor.core.reports.sheets import LEGEND, Sheet, ranking, sheets, standing_text

_MOST_LISTED = 50
_MOST_RANKED = 10


def evaluation(found: Outcome) -> None:
    key = found.headline()
    assert key
    best = found.done[key]
    if len(found.keys) > 1:
        for sheet in sheets(found):
            _sheet(sheet)
        if any(each.verdict == "leader" for each in found.standings.values()):
            line(LEGEND)
            line()
    for part in range(len(found.parts)):
        if top := found.headline(part):
            _ranking(found, top)
    _matrix(best, found.title_of(key))
    if (best.fold_of == UNSCORED).any():
        guesses = [each for each in best.predictions() if each["fold"] is None]
        line()
        rows = [[g["item"], g["predicted"], f"{g['confidence']:.0%}"] for g in guesses]
        table([["Unlabelled item", "Predicted", "Confidence"], *rows[:_MOST_LISTED]], left=2)
        if rows[_MOST_LISTED:]:
            line(f"and {len(rows) - _MOST_LISTED} more, which --json lists.")
    for note in found.notes():
        line(f"Note: {note}")
    for reason in found.reasons():
        line(f"Not run: {reason}")


def _sheet(sheet: Sheet) -> None:
    line(sheet.title)
    # The mark hangs to the right, so that the digits stay in line.
    rows = [[name, *(e.marked.ljust(len(e.text) + 1) for e in own)] for name, own in sheet.rows]
    rows.insert(0, ["", *(f"{name} " for name in sheet.columns)])
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    heading, at = " " * widths[0], 1
    for name, count in sheet.spans():
        room = sum(widths[at : at + count]) - 2
        rows[0][at] = rows[0][at].rjust(widths[at] - 2 + max(len(name) - room, 0))
        heading += f" {name} ".center(room, "-") if len(name) + 4 <= room else name.rjust(room)
        heading, at = f"{heading}  ", at + count
    if sheet.spans():
        line(heading.rstrip())
    table(rows)
    line()


def _ranking(found: Outcome, top: Key) -> None:
    matrix, setup = found.done[top].confusion, found.done[top].setup
    line(f"{setup.recipe.target}: {matrix.total} items, {setup.description}")
    rows = ranking(found, top.part)
    table(rows[: _MOST_RANKED + 1])
    if more := len(rows[_MOST_RANKED + 1 :]):
        line(f"and {more} more, which --json, --report and --export list.")
    line(f"Chance UAR is {matrix.chance:.1%}, and majority accuracy {matrix.majority:.1%}.")
    if top.cell == PICK:
        line(standing_text(found, top))
    line()


def findings(found: Findings, *, mistakes: bool) -> None:
    for title, rows in found.tables(mistakes=mistakes):
        line()
        line(title)
        table(rows)


def _matrix(result: Result, title: str) -> None:
    matrix = result.confusion
    line(f"{title} (rows are true classes)")
    rows = [
        [name, *map(str, counts), f"{recall:.0%}"]
        for name, counts, recall in zip(result.classes, matrix.counts, matrix.recall, strict=True)
    ]
    precision = ["precision", *(f"{each:.0%}" for each in matrix.precision), ""]
    table([["", *result.classes, "recall"], *rows, precision])
