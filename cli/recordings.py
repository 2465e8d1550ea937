"""The commands that run on single files."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path

from tenor import core
from tenor.cli import output
from tenor.cli.progress import progress_bar
from tenor.core.errors import FileError, TenorError
from tenor.core.runtime.media import clock


def predict(options: Namespace) -> None:
    """Classify recordings with a saved model."""
    model = core.load_model(options.model)
    if model.plain and not options.voice:
        output.aside(
            "With no --voice, the model answers without speaker normalisation. Its held-out UAR "
            f"is then {model.plain.score['uar']:.1%}, against {model.score['uar']:.1%}."
        )
    with progress_bar() as progress:
        found, unread = core.predict(
            options.files, model, voice=options.voice, jobs=options.jobs, progress=progress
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


def transcribe(options: Namespace) -> None:
    """Turn a recording's speech into timed text, on this machine."""
    with progress_bar() as progress:
        phrases = core.transcribe(
            options.file, options.model, options.language, jobs=options.jobs, progress=progress
        )
    if options.json:
        output.as_json([each._asdict() for each in phrases])
    elif not phrases:
        output.aside("No speech was found.")
    else:
        output.table([[clock(a, 2), clock(b, 2), text] for a, b, text in phrases], left=3)


def convert(options: Namespace) -> None:
    """Write an annotation file in another format, which its extension names."""
    from tenor.core.formats.annotations.files import convert as convert_file

    notes = convert_file(options.source, options.target)
    for note in notes:
        output.aside(note)
    if options.json:
        output.as_json({"out": str(options.target), "notes": notes})


def declare(command: Callable[..., ArgumentParser]) -> None:
    add = command(predict).add_argument
    add("files", nargs="+", metavar="FILE", help="recordings, or folders of them")
    add("--model", required=True, metavar="MODEL_OR_NAME", help="a saved or a starter model")
    sample = "a fair sample of the speaker, for a model trained with --speaker-norm; repeatable"
    add("--voice", action="append", default=[], metavar="FILE_OR_FOLDER", help=sample)
    add("--no-cache", action="store_true", help=SUPPRESS)

    add = command(transcribe).add_argument
    add("file", metavar="FILE")
    add("--model", default="whisper-base", help="whisper-base, whisper-small, or a folder")
    add("--language", default="", help="a code such as de; detected if not given")
    add("--no-cache", action="store_true", help=SUPPRESS)

    add = command(convert).add_argument
    add("source", metavar="IN", type=Path, help=".TextGrid, .eaf, .txt, .srt, .vtt, .rttm or .csv")
    add("target", metavar="OUT", type=Path)
