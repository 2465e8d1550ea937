"""An outcome's tables for a paper. They need no package, and each caption stands on its own."""

import re
import unicodedata
from itertools import groupby

from tenor.core.experiments.layout import Grid
from tenor.core.experiments.outcome import Outcome
from tenor.core.learning.metrics import METRICS
from tenor.core.learning.recipe import PICK
from tenor.core.reports.drawing import printable
from tenor.core.reports.sheets import Entry, Sheet, sheets

_SIGNS = {sign: f"\\{sign}" for sign in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "[": "{[}",
    "*": "{*}",
}
_MOST_COLUMNS = 6
_LINE_POINTS, _LETTER_POINTS = 337, 5.2
_COLUMN_POINTS = {True: 43, False: 31}
"""The width of a column of scores, with and without intervals."""

_NEED_T1 = set(
    "\xab\xbb\xd0\xde\xf0\xfe\u0104\u0105\u0110\u0111\u0118\u0119\u012e\u012f\u0172\u0173\u201e"
)
_BEYOND_PDFLATEX = re.compile("[^\0-\u017e\u2010-\u2026\u20ac]|[\u0126\u0127\u0166\u0167]")
_NUMBERED = re.compile(r"^Table \w+: (.)")


def _tex(text: str) -> str:
    return printable(unicodedata.normalize("NFC", text)).translate(str.maketrans(_SIGNS))


def _score(entry: Entry) -> str:
    """The dagger takes no room, so that the digits stay in line."""
    marked = {"leader": r"\textbf{%s}", "level": r"%s\rlap{$^\dagger$}"}
    return marked.get(entry.verdict or "", "%s") % (entry.final or "--")


def _interval(entry: Entry) -> str:
    ends = entry.detail.replace("-", "--") * bool(entry.final)
    return rf"{{\scriptsize {ends}}}" * bool(ends)


def _cell(entry: Entry) -> str:
    if not (ends := _interval(entry)):
        return _score(entry)
    return rf"\begin{{tabular}}[t]{{@{{}}c@{{}}}}{_score(entry)}\\[-3pt]{ends}\end{{tabular}}"


def _heading(name: str, columns: int = 1) -> str:
    """Break a heading that is long for its columns once, near its middle."""
    spaces = [found.start() for found in re.finditer(" ", name)]
    if len(name) <= 8 * columns or not spaces:
        return _tex(name)
    at = min(spaces, key=lambda place: abs(place - len(name) / 2))
    return rf"\shortstack{{{_tex(name[:at])}\\{_tex(name[at + 1 :])}}}"


def _caption(outcome: Outcome, grid: Grid, sheet: Sheet) -> str:
    entries = [each for _, own in sheet.rows for each in own]
    results = {e.key.part: outcome.done[e.key] for e in entries if e.key and e.final}
    tests: dict[str, list[str]] = {}
    for result in results.values():
        target = f"{result.setup.recipe.target} ({len(result.classes)} classes)"
        tests.setdefault(target, []).append(
            f"{result.confusion.total:,} items, {result.setup.description}"
        )
    # LaTeX numbers the tables, so a paper's own numbers are dropped.
    title = _NUMBERED.sub(lambda found: found[1].upper(), grid.title).rstrip(".")
    said = [title + "." * (title[-1] != "?")] if title else []
    for target, own in tests.items():
        said.append(
            f"{METRICS[outcome.design.metric].title} (%) for {target} in {outcome.corpus}: "
            f"{'; '.join(dict.fromkeys(own))}."
        )
    if any(each.key and each.key.cell == PICK for each in entries):
        said.append("The method was chosen again inside each training fold.")
    if any(map(_interval, entries)):
        said.append("Under each score is its 95% interval over speakers.")
    said += dict.fromkeys(note for each in results.values() for note in each.setup.notes)
    return " ".join([*map(_tex, said), *_legend(outcome, entries)])


def _legend(outcome: Outcome, entries: list[Entry]) -> list[str]:
    verdicts, said = {each.verdict for each in entries}, []
    if verdicts - {None}:
        among = " for its target and split" * (len(outcome.parts) > 1)
        among += " in any of these tables" * (
            sum(g.rows != [PICK.title()] for g in outcome.grids) > 1
        )
        said.append(f"Bold marks the best score{among}.")
    test = r"significantly below it (paired t test, Holm's correction, $\alpha = 0.05$)."
    if "level" in verdicts:
        said.append(f"Scores with a dagger are not {test}")
    if "unknown" in verdicts:
        said.append("There were too few speakers to tell which scores are level with it.")
    elif "behind" in verdicts and "level" not in verdicts:
        said.append(f"The others are {test}")
    return said + ["A dash means not run."] * any(e.key and not e.final for e in entries)


def _pages(sheet: Sheet) -> list[Sheet]:
    """Cut a sheet that is too wide for a page, between its groups of columns if that is enough."""
    pages: list[list[int]] = [[]]
    for _, group in groupby(range(len(sheet.columns)), sheet.groups.__getitem__):
        own = list(group)
        for at in range(0, len(own), _MOST_COLUMNS):
            piece = own[at : at + _MOST_COLUMNS]
            if len(pages[-1]) + len(piece) > _MOST_COLUMNS:
                pages.append([])
            pages[-1] += piece
    return [
        Sheet(
            sheet.name,
            sheet.metric,
            [sheet.groups[i] for i in page],
            [sheet.columns[i] for i in page],
            [(name, [entries[i] for i in page]) for name, entries in sheet.rows],
        )
        for page in pages
    ]


def _table(sheet: Sheet, caption: str, label: str) -> str:
    heads = [["Features", *map(_heading, sheet.columns)]]
    if spans := sheet.spans():
        heads.insert(
            0,
            [
                "",
                *(rf"\multicolumn{{{n}}}{{c}}{{{_heading(g, n)}}}" for g, n in spans),
            ],
        )
    columns = zip(*(entries for _, entries in sheet.rows), strict=True)
    room = _LINE_POINTS - sum(_COLUMN_POINTS[any(map(_interval, own))] for own in columns)
    wraps = max(len(name) for name, _ in sheet.rows) * _LETTER_POINTS > room
    body = []
    for name, entries in sheet.rows:
        title = (
            r"\raggedright " + _tex(name).replace(" + ", r"+\allowbreak ") if wraps else _tex(name)
        )
        body.append("\n  & ".join([title, *map(_cell, entries)]) + r" \\\noalign{\smallskip}")
    first = f"p{{{room}pt}}" if wraps else "l"
    lines = [
        r"\begin{table}[htbp]",
        r"\centering\small\setlength{\tabcolsep}{3.5pt}",
        rf"\caption{{{caption}}}\label{{{label}}}\smallskip",
        rf"\begin{{tabular}}{{{first}{'c' * len(sheet.columns)}}}",
        r"\hline\noalign{\smallskip}",
        *(" & ".join(row) + r" \\" for row in heads),
        r"\hline\noalign{\smallskip}",
        *body,
        r"\hline",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines)


def _advice(text: str) -> list[str]:
    """Name the letters of users' names that plain pdfLaTeX would stop at."""
    if foreign := sorted(set(_BEYOND_PDFLATEX.findall(text))):
        return [f"% For {''.join(foreign)}, use LuaLaTeX or XeLaTeX with a font that has them."]
    if accented := sorted(_NEED_T1 & set(text)):
        return [rf"% For {''.join(accented)}, pdfLaTeX needs \usepackage[T1]{{fontenc}}."]
    return []


def tables_latex(outcome: Outcome) -> str:
    tables: list[str] = []
    for grid, sheet in zip(outcome.grids, sheets(outcome), strict=True):
        for page in _pages(sheet):
            if any(each.final for _, entries in page.rows for each in entries):
                label = f"tab:tenor-{len(tables) + 1}"
                tables.append(_table(page, _caption(outcome, grid, page), label))
    return "\n\n".join([*_advice("".join(tables)), *tables]) + "\n"
