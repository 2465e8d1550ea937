"""Time each feature set, classifier, import, export and page, by every route, beside a baseline.

python benchmarks/everything.py [sets] [classifiers] [files] [pages] [--only TEXT] [--write]

Each part gives a Markdown table, whose row with the least lead is first. `--write` also puts the
tables into docs/benchmarks.md. Each route runs in a process of its own.
"""

import os
import tempfile
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path
from time import perf_counter
from typing import Any

from common import TENOR, machine, publish, run, table_options
from timing.job import Job

PARTS = {"sets": "methods", "classifiers": "methods", "files": "files", "pages": "pages"}
ROUTES = {"plain": "Baseline's", "api": "Python", "command": "Command", "window": "Window"}
_QUICK_SECONDS, _TRIES = 0.7, 3


def jobs(part: str, folder: Path, only: str) -> Iterator[Job]:
    listed = getattr(import_module(f"timing.{PARTS[part]}"), part)(folder)
    return (job for job in listed if only.lower() in job.name.lower())


def _once(job: Job, route: str, given: Any, bench: Any) -> tuple[float, float]:
    """Return the seconds, and the longest stall of the window."""
    job.before(given)
    work = getattr(job, route)
    if route == "command":
        return run([*TENOR, *work(given)]).seconds, 0
    if route == "window":
        bench.reopen()
        return bench.settle(work(bench, given)), bench.stall
    began = perf_counter()
    share = work(given)
    return (perf_counter() - began) / (share if isinstance(share, float) else 1), 0


def measure(part: str, folder: Path, only: str, route: str) -> dict[str, list[tuple[float, float]]]:
    """Take the median of three tries of what is quick, after one try that loads the libraries."""
    warnings.simplefilter("ignore")
    bench, found = import_module("window").Bench() if route == "window" else None, {}
    for job in jobs(part, folder, only):
        if getattr(job, route):
            once = partial(_once, job, route, bench=bench)
            if route != "command":
                once(job.inputs[0])
            found[job.name] = []
            for given in job.inputs:
                tries = [once(given)]
                tries += [once(given) for _ in range(_TRIES - 1) if tries[0][0] < _QUICK_SECONDS]
                found[job.name].append(sorted(tries)[len(tries) // 2])
    if bench:
        bench.close()
    return found


def _figure(value: float) -> str:
    return f"{float(f'{max(value, 0.001):.2g}'):g}"


def table(part: str, folder: Path, only: str) -> tuple[list[str], list[list[str]]]:
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as pool:
        found = dict(
            zip(ROUTES, pool.map(partial(measure, part, folder, only), ROUTES), strict=True)
        )
    rows = []
    for job in jobs(part, folder, only):
        times = {route: own[job.name] for route, own in found.items() if job.name in own}
        cells = {"": job.name, "Large input": job.size}
        cells |= {ROUTES[r]: "; ".join(_figure(s) for s, _ in own) for r, own in times.items()}
        stall = max(stall for _, stall in times.get("window", [(0, 0)]))
        lead = times["plain"][1][0] / times["api"][1][0] if job.plain else 0
        cells |= {"Stall, ms": f"{1000 * stall:.0f}"} if stall else {}
        cells |= {"Baseline": job.baseline, "Lead": f"{_figure(lead)}x"} if lead else {}
        rows.append(((lead or float("inf"), -stall), cells))
    heads = ["", "Large input", "Python", "Command", "Window", "Stall, ms"]
    heads += ["Baseline", ROUTES["plain"], "Lead"]
    heads = [head for head in heads if any(head in cells for _, cells in rows)]
    ranked = (cells for _, cells in sorted(rows, key=lambda row: row[0]))
    return heads, [[cells.get(head, "") for head in heads] for cells in ranked]


def main() -> None:
    parser = table_options(__doc__)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    options = parser.parse_args()
    print(machine())
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TENOR_CACHE"] = str(Path(folder, "cache"))
        for part in options.parts:
            publish(part, *table(part, Path(folder), options.only), options.write)


if __name__ == "__main__":
    main()
