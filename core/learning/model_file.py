"""The `.tenormodel` file."""

import os
from importlib.resources import files
from pathlib import Path
from typing import Any

from tenor.core.errors import FileError, TenorError
from tenor.core.features.sets import FEATURE_SETS, TABLE_PREFIX, set_named
from tenor.core.features.spec import EncodedSet
from tenor.core.learning.classifiers.machines import MACHINES
from tenor.core.learning.model import Input, Model, Part
from tenor.core.learning.recipe import Cell, Recipe
from tenor.core.learning.reduction import Reduction
from tenor.core.learning.space import Scaler
from tenor.core.runtime.packing import pack, unpack

SUFFIX = ".tenormodel"
FORMAT_VERSION = 2
"""Format 1 had no `plain`."""
_KINDS = {machine: name for name, machine in MACHINES.items()}


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    pack(Path(path), "model", FORMAT_VERSION, _content(model))


def _content(model: Model) -> dict[str, Any]:
    parts = [
        vars(part)
        | {
            "inputs": [_stored(each) for each in part.inputs],
            "reduction": part.reduction and vars(part.reduction),
            "machine": {"kind": _KINDS[type(part.machine)], **vars(part.machine)},
        }
        for part in model.parts
    ]
    changed = {"recipe": model.recipe.to_dict(), "cell": model.cell._asdict(), "parts": parts}
    return vars(model) | changed | {"plain": model.plain and _content(model.plain)}


def _stored(each: Input) -> dict[str, Any]:
    return vars(each) | {
        "version": set_named(each.name).version,
        "scaler": vars(each.scaler),
        "encoder": each.encoder and each.encoder.state(),
    }


def starter_models() -> dict[str, Path]:
    """Return the models that ship with Tenor, by name."""
    folder = Path(str(files("tenor.resources") / "models"))
    return {path.stem: path for path in sorted(folder.glob(f"*{SUFFIX}"))}


def load_model(path: str | os.PathLike[str]) -> Model:
    """Open a model file or, where there is no such file, the starter model of that name."""
    if not Path(path).is_file():
        path = starter_models().get(os.fspath(path), path)
    content = unpack(Path(path), "model", FORMAT_VERSION)
    try:
        return _model(content)
    except TenorError as error:
        raise FileError(path, f"this Tenor cannot run the model. {error}") from error
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise FileError(path, "the model is damaged") from error


def _model(content: dict[str, Any]) -> Model:
    content["parts"] = [_part(each) for each in content["parts"]]
    content["recipe"] = Recipe.from_dict(content["recipe"])
    content["cell"] = Cell(**content["cell"])
    content["plain"] = _model(content["plain"]) if content.get("plain") else None
    return Model(**content)


def _part(part: dict[str, Any]) -> Part:
    part["inputs"] = [_input(**each) for each in part["inputs"]]
    part["reduction"] = part["reduction"] and Reduction(**part["reduction"])
    part["machine"] = MACHINES[part["machine"].pop("kind")](**part["machine"])
    return Part(**part)


def _input(name: str, version: int, weight: float, scaler: Any, encoder: Any, **more: Any) -> Input:
    spec = set_named(name) if name.startswith(TABLE_PREFIX) else FEATURE_SETS.get(name)
    if spec is None or spec.version != version:
        raise TenorError(f"It needs version {version} of the {name} features; update Tenor.")
    restored = None
    if isinstance(spec, EncodedSet):
        spec.require()
        restored = spec.restore(encoder)
    return Input(name, weight, Scaler(**scaler), restored, **more)
