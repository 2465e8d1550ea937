"""Gather the commands. Each is one thin function, whose docstring is its help."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from importlib.metadata import version

from tenor.cli import experiments, feedback, recordings


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="tenor",
        usage="tenor [PATH]\n       tenor COMMAND ...",
        description="Find attitude and emotion in speech. With no command, the window opens.",
    )
    top.add_argument("--version", action="version", version=f"Tenor {version('tenor')}")
    choices = top.add_subparsers(title="commands", metavar="COMMAND", required=True, prog="tenor")

    def command(run: Callable[[Namespace], None], *, json: bool = True) -> ArgumentParser:
        made = choices.add_parser(run.__name__, help=run.__doc__, description=run.__doc__)
        made.set_defaults(command=run)
        made.add_argument("--jobs", type=int, metavar="N", help="use at most N cores")
        if json:
            made.add_argument("--json", action="store_true", help="print only JSON")
        return made

    for family in (experiments, recordings, feedback):
        family.declare(command)
    return top
