"""An outcome as files: CSV, LaTeX, figures and the report."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from tenor.core.bench.comparison import score_interval
from tenor.core.bench.design import save_design
from tenor.core.bench.drawing import Figure
from tenor.core.bench.findings import Findings
from tenor.core.bench.layout import Key
from tenor.core.bench.outcome import Outcome
from tenor.core.bench.report import report_html
from tenor.core.bench.sheets import Entry, Sheet, sheets
from tenor.core.formats.annotations.exporting import make_folder
from tenor.core.formats.names import distinct
from tenor.core.formats.text import inert
from tenor.core.learning.recipe import Cell
from tenor.core.places import replacing

_LATEX = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
}


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")


def _csv(rows: Iterable[Sequence[Any]]) -> str:
    def cell(value: Any) -> Any:
        if isinstance(value, float):
            return round(value, 6)
        return inert(value) if isinstance(value, str) else value

    csv.writer(text := io.StringIO()).writerows(map(cell, row) for row in rows)
    return text.getvalue()


def tables_csv(outcome: Outcome) -> str:
    """The tables as they are shown, one under another."""
    rows: list[list[str]] = []
    for sheet in sheets(outcome):
        heads = (f"{g}: {c}" if g else c for g, c in zip(sheet.groups, sheet.columns, strict=True))
        rows += [*[[]] * bool(rows), [sheet.title, *heads]]
        rows += [[name, *(_final(each) for each in entries)] for name, entries in sheet.rows]
    return _csv(rows)


def _final(entry: Entry) -> str:
    """The score of a cell that stopped half way is not a result."""
    return entry.text if entry.value is not None and not entry.detail.startswith("fold") else ""


def _place(outcome: Outcome, key: Key) -> list[str]:
    return [outcome.parts[key.part].target, outcome.parts[key.part].split, *key.cell]


def scores_csv(outcome: Outcome) -> str:
    """A row for each cell, with its intervals and its comparison with the leader."""
    rows: list[list[Any]] = [
        [
            *("target", "split", *Cell._fields, "items", "uar", "uar_low", "uar_high"),
            *("accuracy", "accuracy_low", "accuracy_high", "kappa", "f1"),
            *("verdict", "gap", "gap_low", "gap_high", "p", "p_holm"),
        ]
    ]
    for key, result in outcome.done.items():
        row: list[Any] = [*_place(outcome, key), result.confusion.total]
        for metric in ("uar", "accuracy"):
            row += [getattr(result, metric), *(score_interval(result, metric) or ("", ""))]
        row += [result.kappa, result.confusion.f1]
        if standing := outcome.standings.get(key):
            size, ends, p = standing.gap
            row += [standing.verdict, size, *(ends or ("", "")), p, standing.p]
        rows.append(row + [""] * (len(rows[0]) - len(row)))
    return _csv(rows)


def predictions_csv(outcome: Outcome) -> str:
    """A row for each item under each cell, with the probability of every class."""
    classes = list(dict.fromkeys(name for each in outcome.results for name in each.classes))
    heads = ["item", "speaker", "fold", "label", "predicted", "confidence"]
    rows: list[list[Any]] = [
        [*heads, *(f"p({c})" for c in classes), "target", "split", *Cell._fields]
    ]
    for key, result in outcome.done.items():
        chances = result.probabilities[result.answered].tolist()
        for answer, own in zip(result.predictions(), chances, strict=True):
            by_class = dict(zip(result.classes, own, strict=True))
            rows.append(
                [*map(answer.get, heads), *map(by_class.get, classes), *_place(outcome, key)]
            )
    return _csv(rows)


def _tex(text: str) -> str:
    return "".join(_LATEX.get(sign, sign) if sign.isprintable() else " " for sign in text)


def _tex_entry(entry: Entry) -> str:
    text = _final(entry) or "--"
    return {"leader": rf"\textbf{{{text}}}", "level": rf"{text}$^\dagger$"}.get(
        entry.verdict or "", text
    )


def _tex_table(sheet: Sheet) -> list[str]:
    caption = _tex(sheet.title) + "."
    if any(entry.verdict for _, entries in sheet.rows for entry in entries):
        caption += r" The leader is in bold; $\dagger$ marks scores within noise of it."
    rows = [["Features", *map(_tex, sheet.columns)]]
    if spans := sheet.spans():
        rows.insert(0, ["", *(rf"\multicolumn{{{n}}}{{c}}{{{_tex(name)}}}" for name, n in spans)])
    body = [[_tex(name), *map(_tex_entry, entries)] for name, entries in sheet.rows]
    return [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{caption}}}",
        rf"\begin{{tabular}}{{l{'r' * len(sheet.columns)}}}",
        r"\hline",
        *(" & ".join(row) + r" \\" for row in rows),
        r"\hline",
        *(" & ".join(row) + r" \\" for row in body),
        r"\hline",
        r"\end{tabular}",
        r"\end{table}",
    ]


def tables_latex(outcome: Outcome) -> str:
    """The tables, needing no LaTeX package."""
    return "\n\n".join("\n".join(_tex_table(sheet)) for sheet in sheets(outcome)) + "\n"


TEXTS = {
    "tables.csv": tables_csv,
    "tables.tex": tables_latex,
    "scores.csv": scores_csv,
    "predictions.csv": predictions_csv,
}


def file_stem(figure: Figure) -> str:
    return re.sub(r"\W+", "-", figure.title.lower()).strip("-")[:80]


def export_all(
    findings: Findings,
    folder: Path,
    save_figure: Callable[[Figure, Path], None],
    changed: int = 0,
) -> None:
    """Write every form into a folder. `save_figure` makes PNG files, which takes Qt."""
    outcome, figures = findings.outcome, findings.figures()
    make_folder(folder)
    save_design(outcome.recipe(), folder / "recipe.toml")
    write_text(folder / "report.html", report_html(findings, changed))
    for name, text_of in TEXTS.items():
        write_text(folder / name, text_of(outcome))
    stems = distinct([*map(file_stem, figures)])
    for figure, stem in zip(figures, stems, strict=True):
        write_text(folder / f"{stem}.svg", figure.svg)
    for figure, stem in zip(figures, stems, strict=True):
        save_figure(figure, folder / f"{stem}.png")
