"""An outcome as files: CSV, LaTeX, figures and the report."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from html import escape
from pathlib import Path
from typing import Any

from tenor.core.experiments.layout import Key
from tenor.core.experiments.outcome import Outcome
from tenor.core.formats.annotations.exporting import make_folder
from tenor.core.formats.names import distinct
from tenor.core.formats.text import inert
from tenor.core.learning.recipe import Cell
from tenor.core.reports.drawing import Figure
from tenor.core.reports.findings import Findings
from tenor.core.reports.latex import tables_latex
from tenor.core.reports.report import report_html
from tenor.core.reports.sharing import Sharing, item_names
from tenor.core.reports.sheets import sheets_as_rows
from tenor.core.runtime.places import check_writable, replacing


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def _csv(rows: Iterable[Sequence[Any]], delimiter: str = ",") -> str:
    def cell(value: Any) -> Any:
        if isinstance(value, float):
            return round(value, 6)
        return inert(value) if isinstance(value, str) else value

    csv.writer(text := io.StringIO(), delimiter=delimiter).writerows(map(cell, row) for row in rows)
    return text.getvalue()


def tables_csv(outcome: Outcome) -> str:
    return _csv(sheets_as_rows(outcome))


def tables_tsv(outcome: Outcome) -> str:
    return _csv(sheets_as_rows(outcome), "\t")


def tables_html(outcome: Outcome) -> str:
    """The same rows, in the form that a word processor pastes as a table."""
    rows = ("".join(f"<td>{escape(inert(c))}</td>" for c in row) for row in sheets_as_rows(outcome))
    return f"<meta charset='utf-8'><table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"


def _places(outcome: Outcome) -> dict[Key, list[str]]:
    shared, parts = Sharing(outcome.design).text, outcome.parts
    return {
        key: [parts[key.part].target, parts[key.part].split, *map(shared, key.cell)]
        for key in outcome.done
    }


def scores_csv(outcome: Outcome) -> str:
    """A row for each cell, with its intervals and its comparison with the leader."""
    rows: list[list[Any]] = [
        [
            *("target", "split", *Cell._fields, "items", "uar", "uar_low", "uar_high"),
            *("accuracy", "accuracy_low", "accuracy_high", "kappa", "f1"),
            *("verdict", "gap", "gap_low", "gap_high", "p", "p_holm"),
        ]
    ]
    for key, place in _places(outcome).items():
        result = outcome.done[key]
        row: list[Any] = [*place, result.confusion.total]
        for metric in ("uar", "accuracy"):
            row += [getattr(result, metric), *(result.interval_of(metric) or ("", ""))]
        row += [result.kappa, result.confusion.f1]
        if standing := outcome.standings.get(key):
            size, ends, p = standing.gap
            # A very small p-value must not round to zero.
            tests = ["" if each is None else f"{each:.6g}" for each in (p, standing.p)]
            row += [standing.verdict, size, *(ends or ("", "")), *tests]
        rows.append(row + [""] * (len(rows[0]) - len(row)))
    return _csv(rows)


def predictions_csv(outcome: Outcome) -> str:
    """A row for each item under each cell, with the probability of every class."""
    classes = list(dict.fromkeys(name for each in outcome.results for name in each.classes))
    heads = ["item", "speaker", "fold", "label", "predicted", "confidence"]
    names = item_names(outcome)
    rows: list[list[Any]] = [
        [*heads, *(f"p({c})" for c in classes), "target", "split", *Cell._fields]
    ]
    for key, place in _places(outcome).items():
        result = outcome.done[key]
        chances = result.probabilities[result.answered].tolist()
        for answer, own in zip(result.predictions(), chances, strict=True):
            answer["item"] = names[answer["item"]]
            by_class = dict(zip(result.classes, own, strict=True))
            rows.append([*map(answer.get, heads), *map(by_class.get, classes), *place])
    return _csv(rows)


def recipe_toml(outcome: Outcome, folder: Path | None = None) -> str:
    return Sharing(outcome.recipe(), folder).recipe()


TEXTS = {
    "tables.csv": tables_csv,
    "tables.tex": tables_latex,
    "scores.csv": scores_csv,
    "predictions.csv": predictions_csv,
}


def file_stem(figure: Figure) -> str:
    return re.sub(r"\W+", "-", figure.title.lower()).strip("-")[:80]


def check_export(folder: Path, figures: Iterable[str] = ()) -> None:
    """Make the folder, and refuse the whole export if one of its files may not be written."""
    make_folder(folder)
    for name in ("recipe.toml", "report.html", *TEXTS, *figures):
        check_writable(folder / name)


def export_all(
    findings: Findings,
    folder: Path,
    save_figure: Callable[[Figure, Path], None],
    changed: int = 0,
) -> None:
    """Write every form into a folder. `save_figure` makes PNG and PDF files, which takes Qt."""
    outcome, figures = findings.outcome, findings.figures()
    stems = distinct([*map(file_stem, figures)])
    check_export(folder, (f"{stem}.{kind}" for stem in stems for kind in ("svg", "png", "pdf")))
    write_text(folder / "recipe.toml", recipe_toml(outcome, folder))
    write_text(folder / "report.html", report_html(findings, changed))
    for name, text_of in TEXTS.items():
        write_text(folder / name, text_of(outcome))
    for figure, stem in zip(figures, stems, strict=True):
        write_text(folder / f"{stem}.svg", figure.svg)
    for figure, stem in zip(figures, stems, strict=True):
        for kind in ("png", "pdf"):
            save_figure(figure, folder / f"{stem}.{kind}")
