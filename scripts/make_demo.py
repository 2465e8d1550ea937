"""Speak the stories in scripts/demo_stories.csv into the demo corpus, resources/demo/.

Piper and Parselmouth are GPL and Tenor does not depend on them, so give them their own environment:

    python -m venv .venv-demo
    .venv-demo/bin/pip install piper-tts praat-parselmouth av huggingface-hub numpy
    .venv-demo/bin/python scripts/make_demo.py

The first run downloads three voices from Hugging Face. The words of a story carry its valence, and
the delivery carries its arousal. The delivery is seeded but Piper's own sampling is not, so every
run rewrites every audio file: use --out to experiment.
"""

import argparse
import csv
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
import parselmouth
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from parselmouth.praat import call
from piper import PiperVoice, SynthesisConfig

Samples = NDArray[np.float64]

ROOT = Path(__file__).resolve().parent.parent
SEED = 1
BIT_RATE = 24_000
OPUS_RATE = 24_000
PEAK = 0.7  # Leaves room for the codec's overshoot.
AROUSAL = {"low": -1.0, "medium": 0.0, "high": 1.0}
VOICES = {
    "ljspeech": "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx",
    "john": "en/en_US/john/medium/en_US-john-medium.onnx",
    "cori": "en/en_GB/cori/high/en_GB-cori-high.onnx",
}


@dataclass(frozen=True)
class Delivery:
    """How one story is spoken."""

    length: float  # Multiplies the duration of each phoneme.
    pause: float  # Seconds between sentences.
    semitones: float
    pitch_range: float  # Multiplies excursions from the median pitch, in semitones.
    tilt: float  # Decibels an octave, from 300 Hz to 4 kHz.
    level: float  # RMS, in decibels below full scale.


def draw_delivery(arousal: str, rng: np.random.Generator) -> Delivery:
    """Jitter the story's arousal, then each cue, so that neighbouring classes overlap."""
    centre = AROUSAL[arousal] + rng.normal(0, 0.15)

    def cue() -> float:
        return float(np.clip(centre + rng.normal(0, 0.15), -1.25, 1.25))

    return Delivery(
        length=1.1 * 1.25 ** -cue(),
        pause=0.5 * 2.1 ** -cue(),
        semitones=0.5 + 2.0 * cue(),
        pitch_range=1.4 ** cue(),
        tilt=2.2 * cue(),
        level=-26 + 2.5 * cue(),
    )


def load_voice(model: str) -> PiperVoice:
    return PiperVoice.load(
        hf_hub_download("rhasspy/piper-voices", model),
        hf_hub_download("rhasspy/piper-voices", f"{model}.json"),
    )


def trim(samples: Samples, rate: int) -> Samples:
    """Cut the silence around a sentence, which differs by voice, and fade the cut ends."""
    width = rate // 50
    power = np.convolve(samples**2, np.ones(width), "same")
    loud = np.flatnonzero(power > power.max() * 1e-4)
    kept = samples[max(loud[0] - width, 0) : loud[-1] + 2 * width].copy()
    fade = np.linspace(0, 1, width // 2)
    kept[: fade.size] *= fade
    kept[-fade.size :] *= fade[::-1]
    return kept


def move_pitch(samples: Samples, rate: int, delivery: Delivery) -> Samples:
    """Change the height and range of the pitch by overlap-add, which keeps the formants."""
    sound = parselmouth.Sound(samples, rate)
    median = call(sound.to_pitch(), "Get quantile", 0, 0, 0.5, "Hertz")
    manipulation = call(sound, "To Manipulation", 0.01, 0.55 * median, 2 * median)
    tier = call(manipulation, "Extract pitch tier")
    target = median * 2 ** (delivery.semitones / 12)
    call(tier, "Formula", f"{target} * (self / {median}) ^ {delivery.pitch_range}")
    call([tier, manipulation], "Replace pitch tier")
    return call(manipulation, "Get resynthesis (overlap-add)").values[0]


def tilt(samples: Samples, rate: int, slope: float) -> Samples:
    hertz = np.fft.rfftfreq(samples.size, 1 / rate)
    gain = 10 ** (slope * np.log2(np.clip(hertz, 300, 4000) / 300) / 20)
    return np.fft.irfft(np.fft.rfft(samples) * gain, samples.size)


def speak(voice: PiperVoice, text: str, delivery: Delivery, rng: np.random.Generator) -> Samples:
    rate = voice.config.sample_rate
    config = SynthesisConfig(length_scale=delivery.length, normalize_audio=False)
    margin = np.zeros(rate // 4)
    parts = []
    for sentence in voice.synthesize(text, config):
        pause = np.zeros(round(rate * delivery.pause * rng.uniform(0.8, 1.2)))
        parts += [trim(sentence.audio_float_array.astype(np.float64), rate), pause]
    samples = np.concatenate([margin, *parts[:-1], margin])
    samples = tilt(move_pitch(samples, rate, delivery), rate, delivery.tilt)
    samples /= samples.std()
    # A faint noise floor: no recording holds digital silence, and log spectra exaggerate it.
    samples += rng.normal(0, 10 ** (-48 / 20), samples.size)
    return samples * min(10 ** (delivery.level / 20), PEAK / np.abs(samples).max())


def write_opus(path: Path, samples: Samples, rate: int) -> None:
    frame = av.AudioFrame.from_ndarray(samples[None].astype(np.float32), "flt", "mono")
    frame.sample_rate = rate
    frame.pts = 0
    with av.open(str(path), "w", format="ogg") as container:
        stream = container.add_stream("libopus", rate=OPUS_RATE, layout="mono")
        stream.bit_rate = BIT_RATE
        container.mux(stream.encode(frame))
        container.mux(stream.encode(None))


def main() -> None:
    parser = argparse.ArgumentParser(description="Speak the demo stories.")
    parser.add_argument("--out", type=Path, default=ROOT / "resources" / "demo")
    out = parser.parse_args().out
    out.mkdir(parents=True, exist_ok=True)

    # The rows are stored shuffled, so a file's number says nothing about its labels.
    with (ROOT / "scripts" / "demo_stories.csv").open(encoding="utf-8", newline="") as file:
        rows = [
            {"file": f"story-{number:02}.opus", **row}
            for number, row in enumerate(csv.DictReader(file), 1)
        ]
    voices = {name: load_voice(model) for name, model in VOICES.items()}
    for index, row in enumerate(rows):
        rng = np.random.default_rng([SEED, index])
        voice = voices[row["speaker"]]
        samples = speak(voice, row["transcript"], draw_delivery(row["arousal"], rng), rng)
        write_opus(out / row["file"], samples, voice.config.sample_rate)
        print(f"{row['file']}  {samples.size / voice.config.sample_rate:.1f} s", flush=True)

    with (out / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main()
