"""The options of the commands that run on a corpus."""

from argparse import SUPPRESS, ArgumentParser
from pathlib import Path
from typing import Any

from tenor.core.experiments.design import AXES, built_in
from tenor.core.learning.metrics import RANKING
from tenor.core.learning.recipe import OPTIONS, Recipe


def _choices(command: ArgumentParser, *, learning: bool) -> None:
    """Offer a recipe's options. One that is not given stays out, so that the recipe's own holds."""
    groups = {
        extracts: command.add_argument_group(title, argument_default=SUPPRESS)
        for extracts, title in ((True, "features"), (False, "learning"))
    }
    for name, default in Recipe().to_dict().items():
        option, how = OPTIONS[name], dict[str, Any]()
        if name == "pick":
            how = {"action": "store_const", "const": "best"}
        elif isinstance(default, bool):
            how = {"action": "store_true"}
        elif isinstance(default, list) or (learning and name in AXES):
            how = {"action": "append", "metavar": option.metavar}
        else:
            how = {"type": type(default), "metavar": option.metavar}
        if learning or option.extracts:
            flag = f"--{name.replace('_', '-')}"
            groups[option.extracts].add_argument(flag, help=option.help, **how)


def _data_options(command: ArgumentParser) -> None:
    add = command.add_argument
    add("data", metavar="DATA", help="a project, a label table, a folder, a recording, or demo")
    add("--pattern", help="read labels from file names: emodb, ravdess, or {speaker}_{emotion}_*")
    add("--no-cache", action="store_true", help="recompute features")
    add("--scheduler", metavar="ADDRESS", help="run on your own Dask cluster")


def _learning_options(command: ArgumentParser) -> None:
    recipes = f"{', '.join(built_in())}, or a recipe of your own; other options override it"
    command.add_argument("--recipe", metavar="NAME_OR_FILE", help=recipes)
    _choices(command, learning=True)
    add = command.add_argument_group("another corpus", argument_default=SUPPRESS).add_argument
    add("--test-on", metavar="DATA", help="train on all of the first corpus, and test on this one")
    add("--test-target", metavar="COLUMN", help="its target, if that has another name")
    mapping = "rename classes, in both corpora; OLD= leaves one out"
    add("--map", action="append", dest="classes", metavar="OLD=NEW", help=mapping)


def _result_options(command: ArgumentParser) -> None:
    add = command.add_argument_group("results").add_argument
    add("--metric", choices=RANKING, default=SUPPRESS, help="what the tables show (default uar)")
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
    _data_options(command)
    _choices(command, learning=False)
    command.add_argument("--out", required=True, metavar="FILE", help=".csv, .arff or .npz")
    command.add_argument("--frames", action="store_true", help="a row for each frame of one file")
