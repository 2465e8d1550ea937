"""The first opening of each page, until all that it shows has arrived."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from common import NEMO

from tenor.gui.window import PAGES
from timing.job import Job, clip_table


def _opening(name: str, bench: Any, table: Path) -> Callable[[], object]:
    bench.import_folder(table)
    project = bench.session.project.path
    bench.reopen(forget=False)
    if name == "Data":
        return partial(bench.window.opener.open, project)
    bench.settle(partial(bench.window.opener.open, project))
    return bench.window.rail[name].click


def pages(folder: Path) -> Iterator[Job]:
    tables = [clip_table(folder, 23), NEMO / "labels.csv"]
    for name in PAGES:
        yield Job(f"{name} page", "1,103 clips", tables, window=partial(_opening, name))
