"""Ways to make the inputs that tests need."""

import csv
import json
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import soundfile
import soxr

from tenor.core.experiments.checks import checked_plan
from tenor.core.experiments.experiment import Experiment
from tenor.core.features.cache import Chunks
from tenor.core.features.extraction import Span
from tenor.core.learning.dataset import Dataset
from tenor.core.learning.fold import Study
from tenor.core.learning.items import items_of
from tenor.core.learning.recipe import Recipe
from tenor.core.project.records import Corpus, Recording, Segment, Tier

ROOT = Path(__file__).parent.parent
DEMO = ROOT / "resources" / "demo"
FIXTURES = ROOT / "tests" / "fixtures"


def tenor(*arguments, status=0, **options):
    """Run the real command in a process of its own."""
    command = [sys.executable, str(ROOT / "main.py"), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def tenor_json(*arguments):
    return json.loads(tenor(*arguments, "--json").stdout)


def write_wav(path, samples, rate=16_000, subtype="PCM_16"):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, subtype)
    return path


def write_csv(path, rows, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, **options).writerows(rows)
    return path


def write_media(path, samples, codec, *, rate=48_000, pictures=(), delay=0.0, options=None):
    """Encode 16 kHz samples. `pictures` holds (seconds, RGB array); `delay` starts sound late."""
    with av.open(str(path), "w", options=options or {}) as container:
        if pictures:
            video = container.add_stream("libvpx" if path.suffix == ".webm" else "mpeg4")
            video.codec_context.height, video.codec_context.width = pictures[0][1].shape[:2]
            video.codec_context.time_base = Fraction(1, 1000)
        if samples is not None:
            audio = container.add_stream(codec, rate=rate, layout="mono")
        for seconds, pixels in pictures:
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24")
            frame.pts, frame.time_base = round(seconds * 1000), Fraction(1, 1000)
            container.mux(video.encode(frame))
        if pictures:
            container.mux(video.encode())
        if samples is not None:
            frame = av.AudioFrame.from_ndarray(
                soxr.resample(samples, 16_000, rate)[None], "flt", "mono"
            )
            frame.rate, frame.pts, frame.time_base = rate, round(delay * rate), Fraction(1, rate)
            container.mux([*audio.encode(frame), *audio.encode()])
    return path


def grey_pictures(seconds):
    """Each is lighter than the last."""
    return [(t / 5, np.full((48, 64, 3), 64 + 2 * t % 128, np.uint8)) for t in range(5 * seconds)]


def corpus_of(**columns):
    """A corpus with a recording for each row of these columns. Its files do not exist."""
    size = len(next(iter(columns.values())))
    segments = [
        Segment(size * k + i, i, name, None, None, str(value))
        for k, (name, values) in enumerate(columns.items())
        for i, value in enumerate(values)
        if str(value)
    ]
    recordings = {i: Recording(i, f"{i}.wav", f"/{i}.wav") for i in range(size)}
    return Corpus("made", recordings, segments, [Tier(*each) for each in enumerate(columns)])


def experiment_on(vectors, columns, **choices):
    """An experiment on given numbers. `vectors` maps a set's name to each item's chunk vectors."""
    corpus = corpus_of(**columns)
    choices = {"target": "label", "features": "+".join(vectors)} | choices
    experiment = Experiment(corpus, Recipe(**choices))
    items = items_of(corpus, "label")

    def chunks(values, i):
        values = np.atleast_2d(values).astype(np.float32)
        return Chunks(np.zeros((len(values), 2)), values, str(i))

    assert items[0].spans == (Span(Path("/0.wav")),)
    features = [
        [{name: chunks(own[i], i) for name, own in vectors.items()}] for i in range(len(items))
    ]
    dataset = Dataset(items, features, experiment.recipe.speaker_norm)
    classes, y, plan = checked_plan(corpus, experiment.recipe, items, dataset.sounds)
    experiment.study = Study(dataset, y, classes, plan, experiment.recipe)
    return experiment


def result_on(vectors, columns, **choices):
    return experiment_on(vectors, columns, **choices).evaluate()[0]
