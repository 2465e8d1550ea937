"""The commands and their options."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable, Iterable
from importlib.metadata import version

from tenor.cli import commands
from tenor.core.features.sets import FEATURE_SETS
from tenor.core.learning.choices import AGGREGATES, BALANCES, CLASSIFIERS, FUSIONS


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names)


def _data_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("data", metavar="DATA", help="a project, a label table, a folder, a recording, or demo")
    add("--pattern", help="read labels from file names: emodb, ravdess, or {speaker}_{emotion}_*")
    add("--no-cache", action="store_true", help="recompute features")
    # A choice that is not given stays out of the options, so that the recipe's default holds.
    add = command.add_argument_group("features", argument_default=SUPPRESS).add_argument
    add("--target", metavar="COLUMN_OR_TIER", help="what to predict (default: the likeliest)")
    add("--features", action="append", metavar="A+B", help=f"from: {_listed(FEATURE_SETS)}")
    add("--chunk", type=float, metavar="SECONDS", help="default 5; 0 keeps clips whole")
    add("--aggregate", action="append", metavar="NAME", help=_listed(AGGREGATES))
    add("--trim", action="store_true", help="drop silence at the edges of each item")
    add("--level", action="store_true", help="bring each item to one level")


def _learning_options(command: ArgumentParser) -> None:
    add = command.add_argument_group("learning", argument_default=SUPPRESS).add_argument
    add("--classifier", action="append", metavar="NAME", help=_listed(CLASSIFIERS))
    add("--fusion", action="append", metavar="NAME", help=_listed(FUSIONS))
    add("--balance", metavar="NAME", help=_listed(BALANCES))
    add("--reduce", metavar="HOW", help="none, best:K or pca:K")
    add(
        "--split",
        metavar="S",
        help="speakers, speakers:K, groups:COLUMN[:K], holdout:0.2, column:NAME or random:K",
    )
    add("--speaker-norm", action="store_true", help="z-score features within each speaker")
    add("--c", type=float, help="fix C for svm, rbf-svm and logistic")
    add("--trees", type=int, metavar="N", help="trees in a forest (default 100)")
    add("--leaf", type=int, metavar="N", help="fewest items in a forest's leaf (default 1)")
    add("--labels", metavar="WHOSE", help="majority, settled, imported, or an annotator")
    add("--transcript", metavar="TIER", help="the tier that linguistic sets read")
    add("--score-suggested", action="store_true", help="score labels accepted from a model too")
    add("--seed", type=int, metavar="N", help="default 0")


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

    evaluate = command(commands.evaluate)
    _data_options(evaluate)
    _learning_options(evaluate)

    features = command(commands.features)
    _data_options(features)
    features.add_argument("--out", required=True, metavar="FILE", help=".csv, .arff or .npz")
    features.add_argument("--frames", action="store_true", help="a row for each frame of one file")

    train = command(commands.train)
    _data_options(train)
    _learning_options(train)
    train.add_argument("--out", required=True, metavar="MODEL", help="the file to write")

    predict = command(commands.predict)
    predict.add_argument("files", nargs="+", metavar="FILE", help="recordings, or folders of them")
    predict.add_argument("--model", required=True, metavar="MODEL", help="a saved model")
    predict.add_argument("--no-cache", action="store_true", help=SUPPRESS)
    return top
