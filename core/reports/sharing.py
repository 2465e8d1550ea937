"""What is exported may be published, so it names files without the folders that hold them."""

import os
import re
from pathlib import Path

from tenor.core.errors import Skipped
from tenor.core.experiments.design import Design, moved
from tenor.core.experiments.outcome import Outcome
from tenor.core.formats.names import distinct

# An absolute path, or one that starts by going up. A test corpus's name may stand before it.
_FOLDERS = re.compile(r"(?:^|(?<=/))(?:[\\/]|[A-Za-z]:[\\/]|\.\.[\\/])(?:.*[\\/])?")


class Sharing:
    """Files inside `folder`, where the exports go, keep their path from there."""

    def __init__(self, design: Design, folder: Path | None = None) -> None:
        self._design = design
        self._paths: dict[str, Path] = {}
        moved(design, self._note)
        names = [
            path.relative_to(folder.resolve()).as_posix()
            if folder and path.is_relative_to(folder.resolve())
            else path.name
            for path in self._paths.values()
        ]
        stems = distinct([name.removesuffix(Path(name).suffix) for name in names])
        self._names = {
            place: stem + Path(name).suffix
            for place, stem, name in zip(self._paths, stems, names, strict=True)
        }

    def _note(self, place: str) -> str:
        self._paths[place] = Path(place).expanduser().resolve()
        return place

    def recipe(self) -> str:
        """Return the recipe as TOML."""
        beside = " ".join(", ".join(self._names.values()).split())
        note = f"# This recipe reads, from its own folder: {beside}\n" * bool(beside)
        return note + moved(self._design, self._names.__getitem__).to_toml()

    def text(self, text: str) -> str:
        """Take the folders out of a set's name or a message."""
        for place in sorted(self._names, key=len, reverse=True):
            if Path(place).parent.parts:
                text = text.replace(place, self._names[place])
        for path in self._paths.values():
            if path.parent.name:
                text = text.replace(f"{path.parent}{os.sep}", "")
        return text

    def skipped(self, each: Skipped) -> str:
        return self.text(f"{_FOLDERS.sub('', each.file)}: {each.reason}")


def item_names(outcome: Outcome) -> dict[str, str]:
    """Map each item's name to one without the folders that lead to it from outside its corpus."""
    setups = {id(each.setup): each.setup for each in outcome.results}.values()
    names = list(dict.fromkeys(item.name for setup in setups for item in setup.items))
    return dict(zip(names, distinct([_FOLDERS.sub("", name) for name in names], str), strict=True))
