"""The options of the commands that run on a corpus."""

from argparse import SUPPRESS, ArgumentParser
from collections.abc import Iterable
from pathlib import Path

from tenor.core.experiments.design import METRICS, built_in
from tenor.core.features.sets import FEATURE_SETS
from tenor.core.learning.choices import AGGREGATES, BALANCES, CLASSIFIERS, FUSIONS
from tenor.core.learning.splits import FORMS


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names)


def _data_options(command: ArgumentParser, targets: str = "append") -> None:
    add = command.add_argument
    add("data", metavar="DATA", help="a project, a label table, a folder, a recording, or demo")
    add("--pattern", help="read labels from file names: emodb, ravdess, or {speaker}_{emotion}_*")
    add("--no-cache", action="store_true", help="recompute features")
    add("--scheduler", metavar="ADDRESS", help="run on your own Dask cluster")
    # A choice that is not given stays out of the options, so that the recipe's default holds.
    add = command.add_argument_group("features", argument_default=SUPPRESS).add_argument
    add("--target", action=targets, metavar="COLUMN_OR_TIER", help="default: the likeliest")
    sets = f"from: {_listed(FEATURE_SETS)}, or table:FILE for a CSV or ARFF table of your own"
    add("--features", action="append", metavar="A+B", help=sets)
    add("--chunk", type=float, metavar="SECONDS", help="default 5; 0 keeps clips whole")
    add("--aggregate", action="append", metavar="NAME", help=_listed(AGGREGATES))
    add("--trim", action="store_true", help="drop silence at the edges of each item")
    add("--level", action="store_true", help="bring each item to one level")


def _learning_options(command: ArgumentParser) -> None:
    recipes = f"{_listed(built_in())}, or a recipe of your own; other options override it"
    command.add_argument("--recipe", metavar="NAME_OR_FILE", help=recipes)
    add = command.add_argument_group("learning", argument_default=SUPPRESS).add_argument
    add("--classifier", action="append", metavar="NAME", help=_listed(CLASSIFIERS))
    add("--fusion", action="append", metavar="NAME", help=_listed(FUSIONS))
    add("--balance", metavar="NAME", help=_listed(BALANCES))
    add("--reduce", metavar="HOW", help="none, best:K or pca:K")
    add("--layers", action="append", metavar="WHICH", help="of Whisper: all or upper")
    add("--split", action="append", metavar="S", help=FORMS)
    picking = "also score picking the winner, inside each training fold"
    add("--pick", action="store_const", const="best", help=picking)
    add("--test-on", metavar="DATA", help="train on all of the first corpus, and test on this one")
    add("--test-target", metavar="COLUMN", help="its target, if that has another name")
    mapping = "rename classes, in both corpora; OLD= leaves one out"
    add("--map", action="append", dest="classes", metavar="OLD=NEW", help=mapping)
    add("--speaker-norm", action="store_true", help="z-score features within each speaker")
    add("--c", type=float, help="fix C for svm, rbf-svm and logistic")
    add("--trees", type=int, metavar="N", help="trees in a forest (default 100)")
    add("--leaf", type=int, metavar="N", help="fewest items in a forest's leaf (default 1)")
    add("--labels", metavar="WHOSE", help="majority, settled, imported, or an annotator")
    add("--transcript", metavar="TIER", help="the tier that linguistic sets read")
    add("--score-suggested", action="store_true", help="score labels accepted from a model too")
    add("--seed", type=int, metavar="N", help="default 0")


def _result_options(command: ArgumentParser) -> None:
    add = command.add_argument_group("results").add_argument
    add("--metric", choices=METRICS, default=SUPPRESS, help="what the tables show (default uar)")
    add("--by", action="append", default=[], metavar="COLUMN", help="break the best score down")
    add(
        "--venn", action="store_true", default=SUPPRESS, help="which items the best three got right"
    )
    add("--mistakes", action="store_true", help="list the labels that are likely to be wrong")
    add("--curve", action="store_true", help="draw the best method's learning curve")
    add("--bands", action="store_true", help="score each band and resolution of mrcg")
    add("--report", type=Path, metavar="FILE", help="write one self-contained HTML file")
    add("--export", type=Path, metavar="FOLDER", help="write tables, predictions, figures and more")
    add("--save-recipe", type=Path, metavar="FILE", help="write these choices as a TOML file")


def evaluate(command: ArgumentParser) -> None:
    _data_options(command)
    _learning_options(command)
    _result_options(command)


def train(command: ArgumentParser) -> None:
    _data_options(command)
    _learning_options(command)
    command.add_argument("--out", required=True, metavar="MODEL", help="the file to write")


def features(command: ArgumentParser) -> None:
    _data_options(command, targets="store")
    command.add_argument("--out", required=True, metavar="FILE", help=".csv, .arff or .npz")
    command.add_argument("--frames", action="store_true", help="a row for each frame of one file")
