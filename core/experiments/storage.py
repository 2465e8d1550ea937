"""Keep outcomes: in a project's history, and in the cache while a run is unfinished."""

import io
import json
import re
import shutil
import time
import zipfile
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from tenor.core.errors import Skipped, TenorError
from tenor.core.experiments.design import Design
from tenor.core.experiments.layout import Grid, Key
from tenor.core.experiments.outcome import Outcome
from tenor.core.experiments.results import Result, Setup
from tenor.core.experiments.stored_items import restored, stored
from tenor.core.learning.items import Item
from tenor.core.learning.metrics import METRICS
from tenor.core.learning.recipe import Cell, Recipe
from tenor.core.project.records import Recording
from tenor.core.project.store import Project
from tenor.core.runtime.places import cache_folder, replacing

FORMAT_VERSION = 2
"""Format 1 held each item's words and paths, inside the document."""

_RUN, _SUMMARY = "run", "run summary"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError)
_CHECKPOINT_DAYS = 30


def _key(pair: Any) -> Key:
    return Key(pair[0], Cell(*pair[1]))


def _array(text: str) -> Any:
    return np.frombuffer(text.encode(), np.uint8)


def to_bytes(outcome: Outcome) -> bytes:
    """Return a zip of one JSON document, each setup's items, and each result's arrays.

    The items are JSON lines: one call for them all would keep every other thread waiting.
    """
    setups = {id(each.setup): each.setup for each in outcome.found.values()}
    document = {
        "version": FORMAT_VERSION,
        "design": outcome.design.to_dict(),
        "parts": [part.to_dict() for part in outcome.parts],
        "grids": [vars(grid) for grid in outcome.grids],
        "blocked": list(outcome.blocked.items()),
        "skipped": [vars(each) for each in outcome.skipped],
        "plain": {name: getattr(outcome, name) for name in ("corpus", "began", "seen", "versions")},
        "setups": [
            vars(setup) | {"recipe": setup.recipe.to_dict(), "items": []}
            for setup in setups.values()
        ],
        "results": [
            [key, list(setups).index(id(each.setup)), each.choices]
            for key, each in outcome.found.items()
        ],
    }
    text = json.dumps(document, default=lambda value: value.tolist())
    arrays: dict[str, Any] = {"document": _array(text)}
    for i, setup in enumerate(setups.values()):
        arrays[f"items{i}"] = _array("\n".join(json.dumps(row) for row in stored(setup.items)))
    for i, result in enumerate(outcome.found.values()):
        arrays |= {f"scores{i}": result.scores, f"folds{i}": result.fold_of}
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


def from_bytes(data: bytes) -> Outcome:
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            return _outcome(json.loads(arrays["document"].tobytes()), arrays)
    except _DAMAGE as error:
        raise TenorError("This stored run is damaged.") from error


def _outcome(document: dict[str, Any], arrays: Any) -> Outcome:
    if document["version"] > FORMAT_VERSION:
        raise TenorError("A newer Tenor stored this run; update Tenor to open it.")
    setups = []
    for i, each in enumerate(document["setups"]):
        if document["version"] > 1:
            each["items"] = map(json.loads, arrays[f"items{i}"].tobytes().splitlines())
        each["recipe"] = Recipe.from_dict(each["recipe"])
        each["items"] = restored(each["items"])
        each["truth"], each["units"] = np.array(each["truth"]), np.array(each["units"])
        setups.append(Setup(**each))
    for grid in document["grids"]:
        grid["keys"] = [[key and _key(key) for key in row] for row in grid["keys"]]
    found = {
        _key(key): Result(
            setups[setup], _key(key).cell, arrays[f"scores{i}"], arrays[f"folds{i}"], tuple(choices)
        )
        for i, (key, setup, choices) in enumerate(document["results"])
    }
    return Outcome(
        design=Design.from_dict(document["design"]),
        parts=[Recipe.from_dict(part) for part in document["parts"]],
        grids=[Grid(**grid) for grid in document["grids"]],
        found=found,
        blocked={_key(key): reason for key, reason in document["blocked"]},
        skipped=[Skipped(**each) for each in document["skipped"]],
        **document["plain"],
    )


class Checkpoint:
    """An unfinished run. It is only ever a saving: if it fails, the cells run again."""

    def __init__(self, fingerprint: str) -> None:
        self._path = cache_folder() / "runs" / f"{fingerprint}.npz"

    def load(self) -> Outcome | None:
        with suppress(OSError, TenorError):
            return from_bytes(self._path.read_bytes())
        return None

    def save(self, outcome: Outcome) -> None:
        with suppress(OSError, TenorError):
            self._path.parent.mkdir(exist_ok=True)
            with replacing(self._path) as scratch:
                scratch.write_bytes(to_bytes(outcome))
            for old in self._path.parent.iterdir():
                if old.stat().st_mtime < time.time() - _CHECKPOINT_DAYS * 86_400:
                    old.unlink()

    def drop(self) -> None:
        with suppress(OSError):
            self._path.unlink(missing_ok=True)


def _blank(outcome: Outcome, recording: Recording) -> bool:
    """Alter a run that was just loaded, and say whether it knew the recording."""
    names: dict[str, str] = {}

    def renamed(name: str) -> str:
        return names.setdefault(name, f"(deleted {recording.id}.{len(names) + 1})")

    def is_own(name: str) -> bool:
        """A segment is named by its recording and its times."""
        return name in names or bool(
            re.fullmatch(rf"{re.escape(recording.name)}( [\d:.-]+)?", name)
        )

    for setup in {id(each.setup): each.setup for each in outcome.found.values()}.values():
        for i, item in enumerate(setup.items):
            if recording.id in item.recordings:
                setup.items[i] = Item(renamed(item.name), item.label, (), (0,), {})
    for labels in outcome.seen.values():
        for name in [*filter(is_own, labels)]:
            labels[renamed(name)] = labels.pop(name)
    skipped = len(outcome.skipped)
    outcome.skipped[:] = [each for each in outcome.skipped if not is_own(each.file)]
    return bool(names) or len(outcome.skipped) < skipped


class Past(NamedTuple):
    """A line of the history. `began` names the run."""

    began: str
    title: str
    target: str
    score: str
    cells: str


class History:
    """The runs kept in a project."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def add(self, outcome: Outcome, resumed: str = "") -> None:
        """Keep a run, unless none of its cells finished, in place of the one that it resumed."""
        if not (key := outcome.headline()):
            return
        past = Past(
            began=outcome.began,
            title=outcome.title,
            target=", ".join(dict.fromkeys(part.target for part in outcome.parts)),
            score=f"{outcome.score(key):.1%} {METRICS[outcome.design.metric].title}",
            cells=f"{len(outcome.done)} of {len(outcome.keys)}",
        )
        self._project.put_document(_RUN, past.began, to_bytes(outcome))
        self._project.put_document(_SUMMARY, past.began, json.dumps(past._asdict()).encode())
        if resumed:
            self.drop(resumed)

    def runs(self) -> list[Past]:
        """List the runs, the newest first."""
        found = []
        for began in sorted(self._project.documents(_SUMMARY), reverse=True):
            try:
                line = json.loads(self._project.document(_SUMMARY, began) or b"")
                found.append(Past(*(str(line[name]) for name in Past._fields)))
            except _DAMAGE:
                found.append(Past(began, "Unreadable run", "", "", ""))
        return found

    def load(self, began: str) -> Outcome:
        return from_bytes(self._project.document(_RUN, began) or b"")

    def latest(self) -> Outcome | None:
        """Return the newest run, ready to show."""
        began = max(self._project.documents(_SUMMARY), default="")
        return self.load(began).ready() if began else None

    def erase(self, recording: Recording) -> None:
        """Blank a recording's name, words and values in every run. The scores stay as they were."""
        for began in self._project.documents(_RUN):
            try:
                outcome = self.load(began)
            except TenorError:
                continue  # A run that cannot be read must not keep a recording from being deleted.
            if _blank(outcome, recording):
                self._project.put_document(_RUN, began, to_bytes(outcome))
        # Unfinished runs hold their items too.
        shutil.rmtree(cache_folder() / "runs", ignore_errors=True)

    def drop(self, *runs: str) -> None:
        for began in runs:
            for kind in (_SUMMARY, _RUN):
                self._project.drop_document(kind, began)
