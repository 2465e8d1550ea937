"""Measure the Live page through a real PortAudio stream. It needs Linux and PulseAudio.

    python benchmarks/live.py DATA_FOLDER [window] [agreement] [hour] [quiet]

DATA_FOLDER holds `emodb/` and `nemo/`. Sound is played into a private PulseAudio server at 48 kHz,
so no real device is touched. All four parts take about eight minutes.
"""

import argparse
import csv
import os
import subprocess
import tempfile
import time
import wave
from itertools import pairwise
from pathlib import Path

import numpy as np
import soundfile
import soxr
from common import virtual_microphone

from tenor.core.audio.capture import Microphone, PlayedSound, Source
from tenor.core.audio.sound import Sound
from tenor.core.features.extraction import Resources
from tenor.core.learning.model_file import starter_models
from tenor.core.learning.prediction import predict_files
from tenor.core.live import conditions
from tenor.core.live.library import LiveModel
from tenor.core.live.stream import Event, LiveStream
from tenor.core.live.workers import Reading
from tenor.core.runtime.arrays import Floats
from tenor.core.runtime.media import RATE

PARTS = ("window", "agreement", "hour", "quiet")


def played(samples: Floats, folder: Path) -> subprocess.Popen[bytes]:
    soundfile.write(folder / "played.wav", soxr.resample(samples, RATE, 48_000).clip(-1, 1), 48_000)
    return subprocess.Popen(["paplay", str(folder / "played.wav")])


def stream_of(source: Source, events: list[Event] | None = None) -> LiveStream:
    model = LiveModel.open(starter_models()["emotion"])
    model.prepare()
    stream = LiveStream(source, (lambda event: None) if events is None else events.append)
    stream.use({"emotion": model.listener})
    return stream


def talk(data: Path, seconds: int) -> Floats:
    """Return real speech with no pause, in which every window is of full length."""
    clips = [
        Sound.load(path).read() for path in sorted(data.glob("emodb/*.flac"))[: 5 * seconds : 9]
    ]
    return np.concatenate(clips)[: seconds * RATE] / 2


def window(data: Path, folder: Path) -> None:
    """Time the real page, with the three starters running, on 40 s of unbroken speech."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtCore import QEvent, QEventLoop, QObject, QTimer

    from tenor.gui.app import application
    from tenor.gui.window import Window

    def wait(seconds: float) -> None:
        QTimer.singleShot(round(1000 * seconds), (loop := QEventLoop()).quit)
        loop.exec()

    waiting: list[Reading] = []
    updates: list[Reading] = []
    delays: list[float] = []
    frames: list[float] = []

    def told(event: object) -> None:
        if isinstance(event, Reading) and Path(event.model).stem == "emotion" and not event.final:
            waiting.append(event)

    def painted(shown: list[Reading]) -> None:
        delays.extend(time.monotonic() - each.arrived for each in shown)
        updates.extend(shown)

    class Watcher(QObject):
        def eventFilter(self, watched: QObject, event: QEvent) -> bool:
            if event.type() == QEvent.Type.Paint:
                if watched is page.stage.scope:
                    frames.append(time.monotonic())
                QTimer.singleShot(0, lambda shown=waiting[:]: painted(shown))
                waiting.clear()
            return False

    app = application()
    (main := Window()).resize(1280, 720)
    main.show()
    page, watcher = main.show_page("Live"), Watcher(app)
    main.session.jobs.wait(60)
    wait(0.2)
    page.controls.listen.click()
    while not page.rig.stream:
        wait(0.1)
    player = played(talk(data, 40), folder)
    wait(1)
    page.rig.told.connect(told)
    page.stage.scope.installEventFilter(watcher)
    page.stage.headline.installEventFilter(watcher)
    began, busy = time.monotonic(), time.process_time()
    wait(36)
    seconds, busy = time.monotonic() - began, time.process_time() - busy
    gaps = [b.end - a.end for a, b in pairwise(updates) if a.began == b.began]
    print(
        f"window: {1 / np.mean(gaps):.1f} updates a second during speech, on {busy / seconds:.0%} "
        f"of one core for the whole app; {len(frames) / seconds:.1f} frames a second; from the "
        f"last sample to the painted label, median {1000 * np.median(delays):.0f} ms and 95% "
        f"within {1000 * np.quantile(delays, 0.95):.0f} ms"
    )
    player.wait()
    main.close()


def agreement(data: Path, folder: Path) -> None:
    """Compare the label of each clip's longest stretch with that of its file."""
    with (data / "nemo" / "labels.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    dev = sorted({row["speaker"] for row in rows})[:4]
    paths = [data / "nemo" / row["file"] for row in rows if row["speaker"] in dev][2::5][:100]
    model = LiveModel.open(starter_models()["emotion"]).model
    expected = predict_files(model, paths, Resources(1))
    clips = [np.pad(Sound.load(path).read(), RATE // 2) for path in paths]
    events: list[Event] = []
    stream = stream_of(Microphone(), events)
    stream.start()
    player = played(np.concatenate(clips), folder)
    began = stream.capture.seconds
    player.wait()
    stream.stop()
    borders = began + np.cumsum([0, *map(len, clips)]) / RATE
    finals = [each for each in events if isinstance(each, Reading) and each.final]
    same = 0
    for (start, end), answer in zip(pairwise(borders), expected, strict=True):
        own = [each for each in finals if start <= (each.start + each.end) / 2 < end]
        longest = max(own, key=lambda each: each.end - each.start, default=None)
        same += (longest and longest.prediction.label) == getattr(answer, "label", "")
    print(
        f"agreement: the same label for {same} of {len(paths)} nEMO clips; "
        f"{stream.capture.source.overruns} overruns in {stream.capture.seconds:.0f} s"
    )


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def hour(data: Path, folder: Path) -> None:
    """Record an hour at 30 times its pace, which the worker can follow only by skipping."""
    minute = np.rint(np.resize(np.pad(talk(data, 25), RATE), 60 * RATE) * 32768).astype("h")
    sound = Sound()
    for _ in range(60):
        sound.append(minute / np.float32(32768))
    stream = stream_of(PlayedSound(sound, "an hour", speed=30))
    stream.record(folder / "hour.wav")
    stream.start()
    memory = {}
    while stream.capture.running:
        memory[int(stream.capture.seconds // 60)] = resident_megabytes()
        time.sleep(0.2)
    take = stream.stop()
    assert take
    with wave.open(str(folder / "hour.wav")) as file:
        lost = len(sound) - file.getnframes()
        wrong = sum(file.readframes(len(minute)) != minute.tobytes() for _ in range(60))
    sizes = ", ".join(
        f"{memory[at]:.0f} MB at {at} min" for at in (5, 15, 30, 45, 59) if at in memory
    )
    print(
        f"hour: {lost} samples lost, {wrong} minutes differ; {len(take.readings)} labels; {sizes}"
    )


def quiet(data: Path, folder: Path) -> None:
    size, rng = 2 * RATE, np.random.default_rng(0)
    sounds = [conditions.hum(size), conditions.hum(size, 60), conditions.noise(size, rng)]
    samples = [np.zeros(size), *(each * level for level in (0.003, 0.03, 0.3) for each in sounds)]
    events: list[Event] = []
    stream = stream_of(Microphone(), events)
    stream.start()
    played(np.concatenate(samples, dtype=np.float32), folder).wait()
    stream.stop()
    print(f"quiet: {len(events)} answers to silence, and to hum and white noise at three levels")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    with tempfile.TemporaryDirectory() as folder, virtual_microphone(Path(folder)):
        os.environ["TENOR_HOME"] = folder
        for name in options.parts or PARTS:
            globals()[name](options.data, Path(folder))


if __name__ == "__main__":
    main()
