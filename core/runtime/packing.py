"""Store nested plain values and arrays in one safetensors file. Reading one never runs code."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from tenor.core.errors import FileError
from tenor.core.runtime.guard import note_input
from tenor.core.runtime.places import replacing

_ARRAY = "$array"


def _checksum(document: str, arrays: dict[str, np.ndarray]) -> str:
    total = zlib.crc32(document.encode())
    for key in sorted(arrays):
        total = zlib.crc32(arrays[key].tobytes(), total)
    return str(total)


def pack(path: Path, kind: str, version: int, content: dict[str, Any]) -> None:
    arrays: dict[str, np.ndarray] = {}

    def stored(value: np.ndarray) -> dict[str, str]:
        key = str(len(arrays))
        arrays[key] = np.ascontiguousarray(value)
        return {_ARRAY: key}

    document = json.dumps(content, default=stored)
    header = {"kind": f"Tenor {kind}", "version": str(version), "document": document}
    with replacing(path) as scratch:
        scratch.write_bytes(save(arrays, header | {"checksum": _checksum(document, arrays)}))


def unpack(path: Path, kind: str, newest: int) -> dict[str, Any]:
    if not path.is_file():
        raise FileError(path, f"the {kind} was not found")
    note_input(path, rewritable=True)
    try:
        with safe_open(path, "numpy") as file:
            header = file.metadata() or {}
            if header.get("kind") != f"Tenor {kind}":
                raise FileError(path, f"this is not a Tenor {kind}")
            if int(header["version"]) > newest:
                raise FileError(path, f"a newer Tenor made this {kind}; update Tenor to open it")
            arrays = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        if header["checksum"] != _checksum(header["document"], arrays):
            raise FileError(path, f"the {kind} is damaged")

        def restored(value: dict[str, Any]) -> Any:
            return arrays[value[_ARRAY]] if value.keys() == {_ARRAY} else value

        return dict(json.loads(header["document"], object_hook=restored))
    except (SafetensorError, KeyError, ValueError, TypeError) as error:
        raise FileError(path, f"this is damaged, or is not a Tenor {kind}") from error
