"""Gather the commands. Each is one thin function, whose docstring heads its own help."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from importlib import import_module

_COMMANDS = {
    "evaluate": ("experiments", "cross-validate feature sets and classifiers"),
    "train": ("experiments", "train a model, and save it"),
    "features": ("experiments", "write a table of features"),
    "predict": ("recordings", "classify recordings with a saved model"),
    "transcribe": ("recordings", "turn speech into timed text"),
    "convert": ("recordings", "write an annotation file in another format"),
    "feedback": ("feedback", "give practice feedback on a consultation or a talk"),
}


def parser(wanted: str) -> ArgumentParser:
    """Only the module of the `wanted` command is loaded, so no other slows its start."""
    top = ArgumentParser(
        prog="tenor",
        usage="tenor [PATH]\n       tenor COMMAND ...",
        description="Find attitude and emotion in speech. With no command, the window opens.",
    )
    choices = top.add_subparsers(title="commands", metavar="COMMAND", required=True, prog="tenor")
    parsers = {name: choices.add_parser(name, help=text) for name, (_, text) in _COMMANDS.items()}

    def command(run: Callable[[Namespace], None]) -> ArgumentParser:
        made = parsers[run.__name__]
        made.description = run.__doc__
        made.set_defaults(command=run)
        made.add_argument("--jobs", type=int, metavar="N", help="use at most N cores")
        made.add_argument("--json", action="store_true", help="print only JSON")
        return made

    if wanted in _COMMANDS:
        import_module(f"tenor.cli.{_COMMANDS[wanted][0]}").declare(command)
    else:
        from importlib.metadata import version

        top.add_argument("--version", action="version", version=f"Tenor {version('tenor')}")
    return top
