"""Tenor's Python API. Only the names in `__all__` are public; docs/commands.md describes them.

They load on first use, so that the window opens without the libraries behind them.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tenor.core.api import (
        evaluate,
        extract_features,
        extract_frames,
        predict,
        train,
        transcribe,
    )
    from tenor.core.errors import TenorError
    from tenor.core.formats.importing import open_data
    from tenor.core.learning.model_file import load_model, save_model

__all__ = [
    "TenorError",
    "evaluate",
    "extract_features",
    "extract_frames",
    "load_model",
    "open_data",
    "predict",
    "save_model",
    "train",
    "transcribe",
]
_HOMES = {"TenorError": "errors", "save_model": "learning.model_file"}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'api')}"), name)
