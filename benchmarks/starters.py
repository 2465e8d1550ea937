"""Score the starter models, and "Teach it my voice", on a corpus that they never saw.

    python benchmarks/starters.py DATA_FOLDER [--speakers dev] [--cards]

DATA_FOLDER holds `nemo/`. Every choice was made on nEMO's first four speakers (`dev`); the other
five are the test. Clips are scored as `tenor predict` scores files, after rounding to 16 bits.
`--cards` writes each model's card, and puts its score abroad among the model's notes.
"""

import argparse
import csv
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from tenor.core.audio.sound import Sound
from tenor.core.features.extraction import Resources, Span
from tenor.core.learning.model import Model, Prediction
from tenor.core.learning.model_file import load_model, save_model, starter_models
from tenor.core.learning.prediction import Heard, Listener
from tenor.core.live import conditions, voices
from tenor.core.live.correction import corrected
from tenor.core.live.teaching import Lesson
from tenor.core.project.schemes import coloured
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE
from tenor.core.runtime.work import blas_threads
from tenor.core.speech.detection import Detector

TAKES = 5
FOUR = ("anger", "happiness", "neutral", "sadness")
TRUTH = {
    "emotion": {name: name for name in FOUR},
    "arousal": dict.fromkeys(("anger", "happiness", "fear", "surprised"), "high")
    | dict.fromkeys(("sadness", "neutral"), "low"),
    "valence": dict.fromkeys(("anger", "fear", "sadness"), "low")
    | {"happiness": "high", "neutral": "medium"},
}
TASKS = {
    "emotion": "anger, happiness, neutral and sadness, choosing among those four",
    "arousal": "anger, fear, happiness and surprise as high; neutral and sadness as low",
    "valence": "happiness as high; neutral as medium; anger, fear and sadness as low",
}
ABOUT = {
    "emotion": "Tells apart EmoDB's seven acted emotions: anger, boredom, disgust, fear, "
    "happiness, neutral and sadness.",
    "arousal": "Tells `high` (anger, fear, happiness) from `low` (sadness, boredom, neutral). "
    "**The classes are mapped from acted emotions, not rated.** Disgust is left out.",
    "valence": "Tells `high` (happiness) from `medium` (neutral) and `low` (anger, boredom, "
    "disgust, fear, sadness). **The classes are mapped from acted emotions, not rated.**",
}
CONDITIONS: dict[str, Callable[[Floats, np.random.Generator], Floats]] = {
    "as recorded": lambda samples, rng: samples,
    "at -20 dB gain": lambda samples, rng: samples / 10,
    "with white noise at 15 dB SNR": lambda samples, rng: conditions.with_noise(samples, 15, rng),
    "with 1 s of silence at each end": lambda samples, rng: np.pad(samples, RATE),
    "in a simulated room, by another microphone": lambda samples, rng: conditions.with_noise(
        conditions.through_a_microphone(conditions.in_a_room(samples, 0.4, 6, rng), rng), 25, rng, 3
    ),
}
ABROAD = "On another corpus"


def uar(truth: list[str], guesses: list[str | None]) -> float:
    right = np.array([a == b for a, b in zip(truth, guesses, strict=True)])
    return float(np.mean([right[np.array(truth) == name].mean() for name in set(truth)]))


def heard_in(condition: str, clips: list[Floats], listener: Listener) -> list[Heard | None]:
    """A clip in which no speech is found gives None, and counts as wrong."""
    detector, found = Detector(), []
    for i, samples in enumerate(clips):
        changed = CONDITIONS[condition](samples, np.random.default_rng(i))
        sound = Sound(np.rint(changed * 32768).clip(-32768, 32767) / 32768)
        found.append(listener.hear(sound, Span(Path())) if detector.hears_speech(sound) else None)
    return found


def scored(
    name: str, model: Model, emotions: list[str], heard: list[Heard | None]
) -> tuple[float, float, float]:
    """Return the UAR, the share that is not sure, and the UAR over all of the model's classes."""
    mapping = TRUTH[name]
    pairs = [(mapping[e], h) for e, h in zip(emotions, heard, strict=True) if e in mapping]
    truth = [label for label, _ in pairs]
    answers: list[Prediction | None] = [model.predict(*h) if h else None for _, h in pairs]
    among = [a and max(set(truth), key=a.probabilities.__getitem__) for a in answers]
    unsure = np.mean([bool(a) and a.status == "not sure" for a in answers])
    return uar(truth, among), float(unsure), uar(truth, [a and a.label for a in answers])


def taught(rows: list[dict[str, str]], heard: list[Heard | None], emotion: Model) -> None:
    """Learn from a few sentences of one speaker, and test on that speaker's others."""
    names = sorted({row["emotion"] for row in rows})
    means, adjusted = {}, []
    for speaker in sorted({row["speaker"] for row in rows}):
        own = [(r, h) for r, h in zip(rows, heard, strict=True) if r["speaker"] == speaker and h]
        sentences = sorted({row["transcript"] for row, _ in own})
        classes = [name for name in names if any(row["emotion"] == name for row, _ in own)]
        draws = []
        for seed in range(5):
            order = np.random.default_rng(seed).permutation(sentences).tolist()
            own.sort(key=lambda each: order.index(each[0]["transcript"]))
            takes = {name: [e for e in own if e[0]["emotion"] == name] for name in classes}
            # One speaker lacks most takes. No class gives up more than half of what it has.
            train = [e for t in takes.values() for e in t[: min(TAKES, len(t) // 2)]]
            used = {row["transcript"] for row, _ in train}
            test = [each for each in own if each[0]["transcript"] not in used]
            truth = [row["emotion"] for row, _ in test]
            lesson = Lesson(
                "emotion",
                coloured(classes),
                voices.FEATURES,
                np.array([h[0][voices.FEATURES].mean(axis=0) for _, h in train]),
                np.array([classes.index(row["emotion"]) for row, _ in train]),
                np.array([sentences.index(row["transcript"]) for row, _ in train]),
            )
            model = lesson.train()[0]
            draws.append(uar(truth, [model.predict(*h).label for _, h in test]))
            pressed = [(h, emotion.classes.index(n)) for n in FOUR for _, h in takes[n][:2]]
            adjusted.append(
                [
                    scored("emotion", each, truth, [h for _, h in test])[2]
                    for each in (emotion, corrected(emotion, pressed))
                ]
            )
        means[speaker] = round(100 * float(np.mean(draws)), 1)
    print(f"taught, {TAKES} takes a class: mean UAR {np.mean(list(means.values())):.1f} {means}")
    before, after = 100 * np.mean(adjusted, axis=0)
    print(f"emotion among all seven, with 2 key presses a class: UAR {before:.1f} to {after:.1f}")


def write_card(name: str, model: Model, scores: dict[str, tuple[float, float, float]]) -> None:
    home, path = model.score, starter_models()[name]
    abroad, unsure, free = scores["as recorded"]
    clips, doubted = model.trained_on["items"], home["not_sure"]
    chance = 1 / len(set(TRUTH[name].values()))
    rows = [
        ("EmoDB, each speaker held out in turn", home["uar"], home["chance"]),
        ("The same, in simulated rooms and noise", home["uar_elsewhere"], home["chance"]),
        *((f"nEMO {condition}", each[0], chance) for condition, each in scores.items()),
    ]
    if name == "emotion":
        rows.append(("nEMO as recorded, choosing among all seven", free, home["chance"]))
    table = "\n".join(f"| {what} | {100 * s:.1f} | {100 * c:.1f} |" for what, s, c in rows)
    path.with_suffix(".md").write_text(
        f"""# Starter model: {name}

{ABOUT[name]}

It is a linear discriminant on Whisper base's encoder, trained on EmoDB alone (Burkhardt et al.
2005, CC BY 4.0): {clips} clips by ten German actors, each also heard in simulated rooms and noise.

| Tested on | UAR % | Chance % |
|---|---|---|
{table}

nEMO (Christop 2024) is acted Polish speech. These are its five speakers that no choice was made on:
{TASKS[name]}.

It says "not sure" for {doubted:.0%} of held-out EmoDB clips, and {unsure:.0%} of the nEMO clips.

It hears how a voice sounds, not what a person feels. Everyday speech is subtler than acted speech,
and has not been scored: expect less. Do not use it to judge people.
""",
        encoding="utf-8",
    )
    four = ", among four classes" * (name == "emotion")
    note = f"{ABROAD} (nEMO, Polish{four}): UAR {abroad:.0%}, chance {chance:.0%}."
    notes = [note, *(each for each in home["notes"] if not each.startswith(ABROAD))]
    save_model(replace(model, score=home | {"notes": notes}), path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--speakers", choices=["dev", "test"], default="test")
    parser.add_argument("--cards", action="store_true")
    options = parser.parse_args()
    if options.cards and options.speakers == "dev":
        parser.error("cards give the test speakers' scores")
    with (options.data / "nemo" / "labels.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    dev = sorted({row["speaker"] for row in rows})[:4]
    rows = [row for row in rows if (row["speaker"] in dev) == (options.speakers == "dev")]
    clips = [Sound.load(options.data / "nemo" / row["file"]).read() for row in rows]
    emotions = [row["emotion"] for row in rows]
    models = {name: load_model(starter_models()[name]) for name in TRUTH}
    listener = Listener(models["emotion"], Resources(1))
    scores: dict[str, dict[str, tuple[float, float, float]]] = {name: {} for name in models}
    with blas_threads(1):
        for condition in CONDITIONS:
            heard = heard_in(condition, clips, listener)
            for name, model in models.items():
                found = scores[name][condition] = scored(name, model, emotions, heard)
                print(f"{name} {condition}: UAR {100 * found[0]:.1f}, not sure {found[1]:.0%}")
            print(f"no speech in {heard.count(None)} of {len(heard)} clips", flush=True)
            if condition == "as recorded":
                taught(rows, heard, models["emotion"])
    for name, model in models.items() if options.cards else ():
        write_card(name, model, scores[name])


if __name__ == "__main__":
    main()
