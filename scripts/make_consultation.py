"""Make the demo consultation, resources/consultation/, from scripts/consultation_lines.csv.

    .venv-demo/bin/python scripts/make_consultation.py speak
    python scripts/make_consultation.py analyse

`speak` needs the environment that scripts/make_demo.py describes. It rewrites the audio, as Piper's
sampling is not seeded, and the turn files. `analyse` needs Tenor, and writes what the page opens.
A line's `gap` is the seconds since the line before it ended; a negative one talks over it.
"""

import argparse
import csv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OUT = ROOT / "resources" / "consultation"
ATTEMPTS = {"1": "2026-03-02T10:00", "2": "2026-03-09T10:00"}


def stamp(seconds: float) -> str:
    return f"{int(seconds // 60):02}:{seconds % 60:06.3f}"


def speak() -> None:
    import make_demo as demo
    import numpy as np

    voices = {"Doctor": "cori", "Patient": "john"}
    loaded = {who: demo.load_voice(demo.VOICES[name]) for who, name in voices.items()}
    deliveries = {
        ("1", "Doctor"): demo.Delivery(0.85, 0.15, 0.5, 0.6, 1.0, -24),
        ("2", "Doctor"): demo.Delivery(1.15, 0.6, 0.0, 1.15, 0.0, -26),
        ("1", "Patient"): demo.Delivery(1.05, 0.4, 0.0, 0.9, -0.5, -27),
        ("2", "Patient"): demo.Delivery(1.05, 0.5, 0.0, 1.0, 0.0, -26),
    }
    rate = loaded["Doctor"].config.sample_rate
    with (ROOT / "scripts" / "consultation_lines.csv").open(encoding="utf-8", newline="") as file:
        lines = list(csv.DictReader(file))
    for attempt in ATTEMPTS:
        rng = np.random.default_rng([demo.SEED, int(attempt)])
        mix, cues, end = np.zeros(240 * rate), ["WEBVTT"], 0.0
        for line in (each for each in lines if each["attempt"] == attempt):
            who, text = line["speaker"], line["text"]
            samples = demo.speak(loaded[who], text, deliveries[attempt, who], rng)
            samples = samples[rate // 4 : -rate // 4]
            start = end + float(line["gap"])
            end = start + samples.size / rate
            mix[round(start * rate) :][: samples.size] += samples
            cues.append(f"{stamp(start)} --> {stamp(end)}\n<v {who}>{text}")
        mix = mix[: round((end + 1) * rate)]
        mix += rng.normal(0, 10 ** (-72 / 20), mix.size)
        demo.write_opus(OUT / f"attempt-{attempt}.opus", mix.clip(-0.9, 0.9), rate)
        (OUT / f"attempt-{attempt}.vtt").write_text("\n\n".join(cues) + "\n", encoding="utf-8")


def analyse() -> None:
    from dataclasses import replace

    from tenor.core.audio.sound import Sound
    from tenor.core.feedback.analysis import Choices, analyse
    from tenor.core.feedback.stored import to_json

    for attempt, date in ATTEMPTS.items():
        audio = OUT / f"attempt-{attempt}.opus"
        review = analyse(
            audio, Sound.load(audio), [audio.with_suffix(".vtt")], Choices(model="arousal")
        )
        review = replace(
            review,
            title=f"Demo consultation, attempt {attempt}",
            person="Demo student",
            date=date,
            synthetic=True,
        )
        audio.with_suffix(".json").write_bytes(to_json(review))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Make the demo consultation.")
    parser.add_argument("step", choices=["speak", "analyse"])
    OUT.mkdir(exist_ok=True)
    {"speak": speak, "analyse": analyse}[parser.parse_args().step]()
