"""The errors that Tenor raises on purpose. Their messages are written for users."""

from dataclasses import dataclass


class TenorError(Exception):
    """Something that the user can put right."""


class FileError(TenorError):
    """A file cannot be used."""

    def __init__(self, file: object, reason: str) -> None:
        super().__init__(f"{file}: {reason}")
        self.file = str(file)
        self.reason = reason

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return type(self), (self.file, self.reason)


class Cancelled(Exception):
    """Raised by a progress callback to stop the work that called it."""


@dataclass(frozen=True)
class Skipped:
    """A file, row or item that was left out, and why."""

    file: str
    reason: str


def explain(error: BaseException) -> str:
    """Return one message for any failure, with no traceback."""
    if isinstance(error, TenorError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return "There is not enough memory for this job."
    return f"Unexpected fault in Tenor ({type(error).__name__}: {error})"
