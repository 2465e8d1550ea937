"""Train the starter models, and the prior that "Teach it my voice" uses, on EmoDB alone.

    python scripts/train_starters.py EMODB_FOLDER
    python benchmarks/starters.py DATA_FOLDER --cards

The folder holds the clips and a `labels.csv` with `file`, `speaker` and `emotion`. Each clip is
also heard in noise and in other rooms; its copies always stay on its speaker's side of a split.
The first run takes about four minutes of one core, and caches its features.
"""

import argparse
import csv
import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.optimize import brentq

from tenor.core.audio.sound import Sound
from tenor.core.features.extraction import Extraction, Resources, Span
from tenor.core.features.sets import sets_in, sound_sets
from tenor.core.learning.calibration import fit_temperature, softmax
from tenor.core.learning.classifiers.machines import Linear
from tenor.core.learning.model import Model
from tenor.core.learning.model_file import SUFFIX, save_model
from tenor.core.learning.space import Scaler
from tenor.core.live import conditions, voices
from tenor.core.live.linear import (
    Trained,
    discriminant,
    held_out_result,
    linear_model,
    recipe_for,
    scores_of,
)
from tenor.core.project.schemes import LEVELS, coloured
from tenor.core.runtime.arrays import Floats, Ints
from tenor.core.runtime.places import cache_folder
from tenor.core.runtime.work import blas_threads

EMOTIONS = ("anger", "boredom", "disgust", "fear", "happiness", "neutral", "sadness")
TARGETS = {
    "emotion": {name: name for name in EMOTIONS},
    "arousal": dict.fromkeys(("anger", "fear", "happiness"), "high")
    | dict.fromkeys(("sadness", "boredom", "neutral"), "low"),
    "valence": dict.fromkeys(EMOTIONS, "low") | {"happiness": "high", "neutral": "medium"},
}
MAPPED = "Its classes are mapped from acted emotions, not rated."

ROOMS, HISSES = 10, 3
REPEATS = [10, *[1] * ROOMS, *[3] * HISSES]
"""The clip itself, its rooms and its hisses each weigh about a third."""
COLUMNS = 4 * 512
"""Whisper's last two layers follow the language, and carry over badly to another."""
RIDGE = 0.35
THRESHOLD = 2 / 3
DOUBTS_AN_ERROR = 1.5


def copy_of(samples: Floats, copy: int, clip: int) -> Floats:
    if copy > ROOMS:
        rng = np.random.default_rng([99, copy - ROOMS - 1, clip])
        return conditions.with_noise(samples, rng.uniform(8, 22), rng, rng.uniform(0, 1))
    return conditions.elsewhere(samples, np.random.default_rng([copy, clip])) if copy else samples


def features(paths: list[Path]) -> Floats:
    """Return shape (copies, clips, columns)."""
    (spec,) = sound_sets(sets_in(voices.FEATURES))
    extraction = Extraction([spec], recipe_for("", spec.name, "speakers").preparation, Resources(1))
    digest = hashlib.sha256(f"{spec.version} {ROOMS} {copy_of.__code__.co_consts}".encode())
    for path in (Path(conditions.__file__), *paths):
        digest.update(path.read_bytes())
    folder = cache_folder() / "starters" / digest.hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{copy}.npy" for copy in range(len(REPEATS))]
    for copy, file in enumerate(files):
        if not file.exists():
            print(f"Extracting copy {copy + 1} of {len(files)}", flush=True)
            sounds = (Sound(copy_of(Sound.load(p).read(), copy, i)) for i, p in enumerate(paths))
            with blas_threads(1):
                chunks = [extraction.of_sound(each, Span(file))[spec.name] for each in sounds]
            np.save(file, [each.vectors.mean(axis=0) for each in chunks])
    return np.stack([np.load(file) for file in files])


def fit(vectors: Floats, kinds: Ints, pooling: Floats) -> Trained:
    """Tell `kinds` apart, then average their scores into classes by `pooling`."""
    copies, clips, width = vectors.shape
    values = vectors[:, :, :COLUMNS].reshape(-1, COLUMNS).copy()
    scaler = Scaler.standardise(values, len(values))
    rows = np.repeat(np.arange(len(values)), np.repeat(REPEATS, clips))
    machine = discriminant(values, np.tile(kinds, copies), RIDGE, rows)
    unused = (0, width - COLUMNS)
    weights = np.pad(machine.weights @ pooling, (unused, (0, 0))).astype(np.float32)
    return (
        Scaler(np.pad(scaler.mean, unused), np.pad(scaler.gain, unused)),
        Linear(weights, machine.bias @ pooling),
    )


def cautious_temperature(scores: Floats, truth: Ints) -> float:
    """Soften held-out answers until half as many again are not sure as are wrong.

    One corpus is easier than the world: calibrated on it alone, `arousal` would never doubt.
    """

    share = DOUBTS_AN_ERROR * float(np.mean(scores.argmax(axis=1) != truth))

    def excess(temperature: float) -> float:
        return float(np.quantile(softmax(scores, temperature).max(axis=1), share)) - THRESHOLD

    fitted = fit_temperature(scores, truth)
    return float(brentq(excess, fitted, 1000 * fitted)) if excess(fitted) > 0 else fitted


def starter(target: str, vectors: Floats, emotions: np.ndarray, speakers: Ints) -> Model:
    mapping = TARGETS[target]
    kept = np.isin(emotions, list(mapping))
    vectors, emotions, speakers = vectors[:, kept], emotions[kept], speakers[kept]
    scheme = coloured(EMOTIONS if target == "emotion" else LEVELS)
    scheme = tuple(each for each in scheme if each.name in mapping.values())
    classes = [each.name for each in scheme]
    truth = np.array([classes.index(mapping[each]) for each in emotions])
    kinds, pooling = truth, np.eye(len(classes))
    if target == "arousal":
        # Each emotion weighs the same, or "high" would mostly mean EmoDB's shouted anger.
        names, kinds = np.unique(emotions, return_inverse=True)
        pooling = pooling[[classes.index(mapping[each]) for each in names]]
        pooling /= pooling.sum(axis=0)
    scores = np.zeros((*vectors.shape[:2], len(classes)))
    for speaker in np.unique(speakers):
        out = speakers == speaker
        scores[:, out] = scores_of(fit(vectors[:, ~out], kinds[~out], pooling), vectors[:, out])
    recipe = recipe_for(target, voices.FEATURES, "speakers")
    count = len(np.unique(speakers))
    held_out = f"{count} speakers held out in turn"
    notes = [MAPPED] * (target != "emotion")
    results = [
        held_out_result(recipe, classes, truth, speakers, each, held_out, notes) for each in scores
    ]
    model = linear_model(
        fit(vectors, kinds, pooling),
        results[0],
        [each.colour for each in scheme],
        {"name": "EmoDB", "items": len(truth), "speakers": count, "synthetic": False},
    )
    temperature = cautious_temperature(np.vstack(list(scores)), np.tile(truth, len(scores)))
    extra = {
        "uar_elsewhere": float(np.mean([each.uar for each in results[1 : 1 + ROOMS]])),
        "not_sure": float(np.mean(softmax(scores[0], temperature).max(axis=1) < THRESHOLD)),
    }
    print(f"{target}: UAR {results[0].uar:.3f}, {extra}")
    return replace(model, temperature=temperature, threshold=THRESHOLD, score=model.score | extra)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("emodb", type=Path)
    parser.add_argument("--out", type=Path, default=voices.PATH.parent)
    options = parser.parse_args()
    with (options.emodb / "labels.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    vectors = features([options.emodb / row["file"] for row in rows])
    emotions = np.array([row["emotion"] for row in rows])
    speakers = np.unique([row["speaker"] for row in rows], return_inverse=True)[1]
    options.out.mkdir(exist_ok=True)
    for target in TARGETS:
        model = starter(target, vectors, emotions, speakers)
        save_model(model, options.out / f"{target}{SUFFIX}")
    moods = speakers * len(EMOTIONS) + np.unique(emotions, return_inverse=True)[1]
    variation = voices.Variation.fit(np.vstack(list(vectors)), np.tile(moods, len(vectors)))
    variation.save(options.out / voices.PATH.name)


if __name__ == "__main__":
    main()
