"""Learn how one voice varies, for telling two apart: resources/voices/whitening.npz.

    python scripts/make_voice_whitening.py EMODB_FOLDER

The matrix scales down whatever changes within a speaker, such as the words and the emotion. It is
learnt from EmoDB (Burkhardt et al. 2005, CC BY 4.0): clean, through a telephone's band, and in
a room.
Run it again if the `whisper-base` features change.
"""

import argparse
from itertools import groupby
from pathlib import Path

import numpy as np
import soxr
from scipy.signal import fftconvolve

from tenor.core.audio.sound import Sound
from tenor.core.feedback.voices import cells_of, smoothed
from tenor.core.runtime.media import RATE, is_media
from tenor.core.runtime.work import quiet
from tenor.core.speech.detection import Detector

OUT = Path(__file__).resolve().parent.parent / "resources" / "voices" / "whitening.npz"
SHRINKAGE = 0.05


def main() -> None:
    parser = argparse.ArgumentParser(description="Learn how one voice varies.")
    parser.add_argument("emodb", type=Path)
    paths = sorted(filter(is_media, parser.parse_args().emodb.rglob("*")), key=lambda p: p.name)
    rng = np.random.default_rng(1)
    rows = []
    for _, own in groupby(paths, lambda path: path.name[:2]):
        clips = [Sound.load(path).read() for path in own]
        clips = [
            clips[i] / clips[i].std() * rng.uniform(0.03, 0.07) for i in rng.permutation(len(clips))
        ]
        clean = np.concatenate(clips)
        echo = rng.normal(0, 0.02, RATE // 3) * np.exp(-np.arange(RATE // 3) / (0.05 * RATE))
        third = len(clean) // 3
        for samples, noise in (
            (clean[: 2 * third], 2e-4),
            (soxr.resample(soxr.resample(clean[third:], RATE, 8000), 8000, RATE), 5e-4),
            ((clean + fftconvolve(clean, echo)[: len(clean)])[:third], 3e-3),
        ):
            sound = Sound(samples + rng.normal(0, noise, len(samples)))
            features, stretch, _ = cells_of(sound, Detector().stretches(sound), None, quiet)
            rows.append(smoothed(features, stretch))
    values = np.vstack(rows)
    scale = values.std(axis=0)
    spread = np.cov((values / scale).T) + SHRINKAGE * np.eye(len(scale))
    matrix = np.linalg.inv(np.linalg.cholesky(spread)).T
    OUT.parent.mkdir(exist_ok=True)
    np.savez_compressed(
        OUT, scale=scale.astype(np.float32), matrix=np.triu(matrix).astype(np.float16)
    )


if __name__ == "__main__":
    main()
