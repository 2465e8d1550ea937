"""The commands that run on single files."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import asdict

from tenor.cli import output
from tenor.cli.progress import progress_bar
from tenor.core import api
from tenor.core.errors import FileError, TenorError


def predict(options: Namespace) -> None:
    """Classify recordings with a saved model."""
    with progress_bar() as progress:
        found, unread = api.predict(
            options.files, options.model, jobs=options.jobs, progress=progress
        )
    if not found:
        if len(unread) == 1:
            raise FileError(unread[0].file, unread[0].reason)
        output.skipped(unread)
        raise TenorError("There is no recording that can be read.")
    output.skipped(unread)
    if options.json:
        output.as_json([{"file": file, **asdict(each)} for file, each in found.items()])
    else:
        output.predictions(found)


def declare(command: Callable[..., ArgumentParser]) -> None:
    add = command(predict).add_argument
    add("files", nargs="+", metavar="FILE", help="recordings, or folders of them")
    add("--model", required=True, metavar="MODEL_OR_NAME", help="a saved or a starter model")
    add("--no-cache", action="store_true", help=SUPPRESS)
