"""One row of the timing table: the same work by each route, on a small input and a large one."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from common import NEMO


@dataclass(frozen=True)
class Job:
    """A route is None where Tenor offers none. Each takes one of the `inputs`.

    Attributes:
        size: what the large input is.
        command: gives the arguments of `tenor`.
        window: takes a `Bench` too, sets the scene, and returns the action to time.
        plain: the baseline. It may return the share of the input that it did.
        before: is called, untimed, before each try.
    """

    name: str
    size: str
    inputs: Sequence[Any]
    api: Callable[[Any], object] | None = None
    command: Callable[[Any], list[object]] | None = None
    window: Callable[[Any, Any], Callable[[], object]] | None = None
    baseline: str = ""
    plain: Callable[[Any], object] | None = None
    before: Callable[[Any], object] = lambda _: None


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def table_of(rows: Sequence[dict[str, str]], path: Path) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def clip_table(folder: Path, every: int) -> Path:
    """Write a label table of some of nEMO's clips."""
    rows = [row | {"file": str(NEMO / row["file"])} for row in rows_of(NEMO / "labels.csv")]
    return table_of(rows[::every], folder / f"clips-{every}.csv")
