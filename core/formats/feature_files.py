"""Tables of features, written as CSV, ARFF or NumPy's `.npz`."""

import csv
import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from tenor.core.errors import FileError, Skipped
from tenor.core.formats.text import inert
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.places import check_writable, replacing


@dataclass(frozen=True)
class FeatureTable:
    """`values` has a row for each of `ids`, and a column for each of `columns`."""

    values: Floats
    columns: list[str]
    ids: list[str]
    skipped: list[Skipped] = field(default_factory=list)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the format that the file's extension names."""
        path = Path(path)
        check_output(path)
        with replacing(path) as scratch:
            if path.suffix.lower() == ".npz":
                with scratch.open("wb") as binary:
                    np.savez(binary, values=self.values, columns=self.columns, ids=self.ids)
                return
            with scratch.open("w", encoding="utf-8", newline="") as file:
                if path.suffix.lower() == ".csv":
                    csv.writer(file, lineterminator="\n").writerow(
                        ["id", *map(inert, self.columns)]
                    )
                    names = [_csv_cell(inert(name)) for name in self.ids]
                else:
                    file.write("@relation tenor\n\n@attribute id string\n")
                    file.writelines(f"@attribute {_arff_text(c)} numeric\n" for c in self.columns)
                    file.write("\n@data\n")
                    names = [_arff_text(name) for name in self.ids]
                # Nine digits give back the same float32.
                numbers = ",%.9g" * len(self.columns) + "\n"
                for name, row in zip(names, self.values, strict=True):
                    file.write(name + numbers % tuple(row.tolist()))


def check_output(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".arff", ".npz"):
        raise FileError(path, "features are written as .csv, .arff or .npz")
    check_writable(path)


def _csv_cell(text: str) -> str:
    return '"' + text.replace('"', '""') + '"' if set(text) & set(',"\r\n') else text


def _arff_text(text: str) -> str:
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'").replace("\n", "\\n") + "'"
