"""What the commands print. Users' text is never read as mark-up or as terminal codes."""

import json
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tenor.core.errors import Skipped
from tenor.core.reports.drawing import printable

if TYPE_CHECKING:
    from tenor.core.learning.model import Prediction


def _safe(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    return printable(text).encode(encoding, "replace").decode(encoding)


def line(text: str = "") -> None:
    print(_safe(text))


def aside(text: str) -> None:
    print(_safe(text), file=sys.stderr)


def as_json(value: Any) -> None:
    print(json.dumps(value, allow_nan=False))


def table(rows: Sequence[Sequence[str]], left: int = 1) -> None:
    """Print aligned columns: the first `left` of them to the left, the others to the right."""
    from rich.cells import cell_len

    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        pads = (" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True))
        cells = enumerate(zip(row, pads, strict=True))
        line("  ".join(c + pad if i < left else pad + c for i, (c, pad) in cells).rstrip())


def skipped(files: Sequence[Skipped]) -> None:
    for each in files:
        aside(f"Skipped {each.file}: {each.reason}")


def predictions(found: Mapping[str, "Prediction"]) -> None:
    rows = [
        [file, each.status, each.label or "", f"{each.confidence:.0%}" if each.label else ""]
        for file, each in found.items()
    ]
    table([["File", "Status", "Best guess", "Confidence"], *rows], left=3)
