"""The `tenor` program: open the window, or run one command."""

import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from tenor.core.errors import TenorError, explain
from tenor.core.runtime.guard import one_command


def _has_display() -> bool:
    named = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))
    return named or sys.platform in ("win32", "darwin")


def _run(arguments: list[str]) -> int:
    if not arguments or _is_path(arguments):
        if _has_display():
            from tenor.gui.app import run

            return run(arguments[0] if arguments else None)
        if arguments and arguments != ["demo"]:
            raise TenorError(f"There is no display. Try: tenor evaluate {arguments[0]}")
        print("There is no display, so Tenor runs the demo experiment here.", file=sys.stderr)
        arguments = ["evaluate", "demo"]
    from tenor.cli.parser import parser

    options = parser(arguments[0]).parse_args(arguments)
    with one_command():
        options.command(options)
    return 0


def _is_path(arguments: list[str]) -> bool:
    """A lone word is taken for a command, right or mistyped, unless it names something to open."""
    path = Path(arguments[0])
    named = arguments[0] == "demo" or path.exists() or bool(path.suffix) or len(path.parts) > 1
    return len(arguments) == 1 and named


def main(arguments: Sequence[str] | None = None) -> int:
    """Return the exit status. A failure is one message; TENOR_DEBUG=1 shows its traceback."""
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8")  # Windows would write a file in its code page.
    try:
        return _run(list(sys.argv[1:] if arguments is None else arguments))
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if os.environ.get("TENOR_DEBUG"):
            raise
        print(f"tenor: {explain(error)}", file=sys.stderr)
        return 1
