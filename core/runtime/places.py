"""Where Tenor keeps its files, and how it writes them safely."""

import os
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs

from tenor.core.errors import FileError
from tenor.core.runtime.guard import check_replaceable


def _folder(variable: str, default: Path) -> Path:
    folder = Path(os.environ.get(variable) or default)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def cache_folder() -> Path:
    """Return the folder of things that can be computed again."""
    return _folder("TENOR_CACHE", platformdirs.user_cache_path("tenor", appauthor=False))


def home_folder() -> Path:
    """Return the folder of settings, downloaded corpora and, by default, projects."""
    return _folder("TENOR_HOME", platformdirs.user_data_path("tenor", appauthor=False))


def install_command(extra: str) -> str:
    """Return the command that, run in Tenor's folder, adds an extra.

    It can end up in a report, so it names no folder but the `.venv` of `scripts/run.py`.
    """
    own = Path(*Path(sys.executable).parts[-3:-1], "pip")
    return f'{own if own.parts[0] == ".venv" else "pip"} install ".[{extra}]"'


def check_writable(path: Path) -> None:
    """Refuse an output path that cannot be a file, or that `check_replaceable` keeps."""
    if path.is_dir():
        raise FileError(path, "this is a folder; give the name of a file")
    if not path.absolute().parent.is_dir():
        raise FileError(path, "its folder does not exist")
    check_replaceable(path)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only once it is written whole."""
    check_writable(path)
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    except OSError as error:
        # Windows says only "Access is denied" of a file that, say, Excel has open.
        held = isinstance(error, PermissionError) and os.path.exists(path)  # noqa: PTH110 (never raises)
        advice = "; if another program has it open, close it there" * held
        raise FileError(path, f"cannot be written ({error.strerror or error}){advice}") from error
    finally:
        scratch.unlink(missing_ok=True)
