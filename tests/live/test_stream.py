import subprocess
import threading
import time
from dataclasses import replace

import numpy as np
import pytest
import soxr
from support import DEMO, FIXTURES, tenor_json, write_wav

from tenor.core import predict, train
from tenor.core.audio.capture import Microphone, PlayedSound, input_devices
from tenor.core.audio.sound import Sound
from tenor.core.audio.tape import tape_path
from tenor.core.learning.model import NO_SPEECH, Prediction
from tenor.core.learning.model_file import load_model, starter_models
from tenor.core.live import conditions
from tenor.core.live.gate import LONGEST, Gate
from tenor.core.live.keeping import keep_take
from tenor.core.live.library import LiveModel, on_offer, own_folder
from tenor.core.live.scene import Scene
from tenor.core.live.stream import LiveStream
from tenor.core.live.workers import Reading
from tenor.core.project.store import Project

RATE = 16_000


@pytest.fixture(scope="module")
def emotion():
    model = LiveModel.open(starter_models()["emotion"])
    model.prepare()
    return model


def spaced(paths):
    return np.concatenate([np.pad(Sound.load(path).read() / 2, RATE // 2) for path in paths])


def run(samples, listeners, speed, path=None):
    events = []
    stream = LiveStream(PlayedSound(Sound(samples), "file", speed), events.append)
    stream.use(listeners)
    if path:
        stream.record(path)
    stream.start()
    while stream.capture.running:
        time.sleep(0.01)
    return stream, stream.stop(), [each for each in events if isinstance(each, Reading)]


def test_the_microphone_gives_the_labels_that_files_do(
    room, shared, emotion, tmp_path, monkeypatch
):
    import sounddevice

    class Only48kStereo(sounddevice.InputStream):
        def start(self):
            if (self.samplerate, self.channels) != (48_000, 2):
                raise sounddevice.PortAudioError("Invalid sample rate")
            super().start()

    monkeypatch.setattr(sounddevice, "InputStream", Only48kStereo)
    paths = [shared / "data" / "nemo" / f"EB0_{name}_12.opus" for name in ("anger", "sadness")]
    said = write_wav(tmp_path / "said.wav", soxr.resample(spaced(paths), RATE, 48_000), 48_000)
    events = []
    device = input_devices()[0]._replace(rate=48_000, channels=2)
    stream = LiveStream(Microphone(device), events.append)
    stream.use({"emotion": emotion.listener})
    stream.start()
    subprocess.run(["paplay", said], check=True)
    stream.stop()
    readings = [each for each in events if isinstance(each, Reading)]
    finals = [each.prediction for each in readings if each.final]
    expected = list(predict(paths, emotion.model)[0].values())
    assert [each.label for each in finals] == [each.label for each in expected]
    assert len(readings) > len(finals)
    assert all(each.end - each.start <= 3.001 for each in readings if not each.final)


@pytest.mark.parametrize("level", [0, 0.003, 0.3])
def test_silence_hum_and_noise_are_not_speech(level):
    gate = Gate()
    for sound in (conditions.hum(3 * RATE), conditions.noise(3 * RATE, np.random.default_rng(0))):
        assert not gate.feed(sound * np.float32(level))
        assert not gate.current


@pytest.mark.parametrize(("mains", "level"), [(50, 0.003), (60, 0.03)])
def test_a_hum_that_starts_out_of_silence_is_not_a_vowel(mains, level):
    for lead in range(2 * RATE - 512, 2 * RATE, 64):
        gate = Gate()
        assert not gate.feed(np.pad(conditions.hum(RATE, mains) * np.float32(level), (lead, 0)))
        assert not gate.current


def test_stretches_do_not_depend_on_block_size_nor_overlap_nor_run_on(emodb):
    paths = sorted(emodb.glob("03a0[12]*.flac"))
    unbroken = [Sound.load(path).read()[1600:-1600] for path in paths]
    samples = np.concatenate([spaced(paths[:2]), *unbroken, *unbroken, np.zeros(RATE, "f")])
    whole, gate = Gate().feed(samples), Gate()
    cuts = np.sort(np.random.default_rng(0).integers(len(samples), size=900))
    assert [each for block in np.split(samples, cuts) for each in gate.feed(block)] == whole
    assert len(whole) >= 4
    assert (np.diff(np.ravel(whole)) >= 0).all()
    assert max(stop - start for start, stop in whole) <= LONGEST + 512
    assert len(Gate().feed(samples / 100)) >= 4


def test_a_stuck_model_skips_windows_and_loses_no_recorded_sample(emodb, emotion, tmp_path):
    samples = np.rint(spaced(sorted(emodb.glob("03a0[12]*.flac"))) * 32768) / 32768
    freed, listener, calls = threading.Event(), replace(emotion).listener, []
    hear = listener.hear
    listener.hear = lambda *given: (calls.append(freed.wait()), hear(*given))[1]
    stream = LiveStream(PlayedSound(Sound(samples), "file", 50))
    stream.use({"stuck": listener})
    stream.record(tmp_path / "kept.wav")
    stream.start()
    while stream.capture.running:
        time.sleep(0.01)
    freed.set()
    take = stream.stop()
    assert np.array_equal(Sound.load(take.tape.path).read(), samples)
    assert len(calls) <= 2
    assert take.readings[-1].end > len(samples) / RATE - 1


def test_a_model_that_fails_says_why_while_the_recording_goes_on(emodb, emotion, tmp_path):
    broken = replace(emotion, model=replace(emotion.model, classes=["one"]))
    samples = spaced([emodb / "03a01Wa.flac"])
    stream, take, readings = run(samples, {"broken": broken.listener}, 10, tmp_path / "a.wav")
    assert stream.workers[0].problem
    assert (readings, take.tape.length) == ([], len(samples))


@pytest.mark.extended
def test_a_fused_model_reads_recognised_words():
    model = LiveModel.open(FIXTURES / "v1" / "demo.tenormodel")
    assert {spec.name for spec in model.model.sets} == {"mrcg", "words"}
    model.prepare()
    heard, hear = [], model.listener.hear
    model.listener.hear = lambda *given: (heard.append(hear(*given)), heard[-1])[1]
    samples = Sound.load(DEMO / "story-01.opus").read(0, 3 * RATE)
    _, _, readings = run(samples, {"demo": model.listener}, 20)
    assert readings[-1].final and readings[-1].prediction.label in model.model.classes
    words = (FIXTURES / "v1" / "story-01.txt").read_text().lower().split()
    assert set(heard[-1][1].lower().split()) & set(words)


def test_a_model_that_normalises_by_speaker_uses_its_twin_or_waits_for_the_voice(emodb, tmp_path):
    model = train("demo", features="mrcg", speaker_norm=True)[0]
    twin = LiveModel(tmp_path / "m", model, model).listener
    assert run(spaced([emodb / "03a01Wa.flac"]), {"m": twin}, 10)[2]
    model = replace(model, plain=None)  # As it was stored in format 1.
    live = LiveModel(tmp_path / "m", model, model)
    stream, _, readings = run(spaced([emodb / "03a01Wa.flac"]), {"m": live.listener}, 10)
    assert not readings and stream.predictor_of("m").voice_needed
    stream, _, readings = run(
        spaced(sorted(emodb.glob("03a0[1-5]*.flac"))), {"m": live.listener}, 15
    )
    assert readings and not stream.workers[0].problem
    assert not live.can_learn


def test_a_recording_joins_the_project_with_suggestions(emodb, emotion, tmp_path):
    with Project.create(tmp_path / "p.tenor") as project:
        samples = spaced([emodb / "03a01Wa.flac"])
        _, take, _ = run(samples, {"e": emotion.listener}, 10, tape_path(project.path, "Live"))
        key = keep_take(project, take, {"e": emotion})
        (segment,) = project.corpus.segments
        assert project.corpus.recordings[key].seconds == len(samples) / RATE
        assert segment[2:3] + segment[5:8] == ("emotion", "anger", "emotion", "model")
        assert 0.5 < float(segment.note) <= 1
        assert (segment.start, segment.end) == pytest.approx((0.4, 2.5), abs=0.35)
        assert project.corpus.scheme_of("emotion").classes == emotion.classes


def test_the_starters_run_by_name_and_have_cards(emodb, tmp_path):
    (own_folder() / "broken.tenormodel").write_text("not a model")
    models, errors = on_offer()
    assert [(each.name, each.axis) for each in models] == [
        ("emotion", None), ("arousal", "arousal"), ("valence", "valence"),
    ]  # fmt: skip
    assert "broken.tenormodel" in str(errors[0])
    assert all("nEMO" in each.card() and "nEMO" in " ".join(each.facts()) for each in models)
    assert all("mapped from acted emotions" in each.card() for each in models[1:])
    noise = write_wav(tmp_path / "n.wav", conditions.noise(RATE, np.random.default_rng(0)) / 10)
    files = emodb / "03a01Wa.flac", emodb / "03a02Ta.flac", noise
    found = tenor_json("predict", *files, "--model", "arousal")
    assert [each["label"] for each in found] == ["high", "low", None]


def test_a_starter_carries_over_to_strangers_and_doubts_them_more(shared, tmp_path):
    paths = sorted((shared / "data" / "nemo").glob("[EI]?0_[as][na]*_[1-3]?.opus"))
    model = load_model("arousal")
    answers = list(predict(paths, model)[0].values())
    truth = ["high" if "anger" in path.name else "low" for path in paths]
    assert len(paths) >= 20
    assert np.mean([each.label == t for each, t in zip(answers, truth, strict=True)]) >= 0.8
    assert np.mean([each.status == "not sure" for each in answers]) > model.score["not_sure"]
    quiet = np.pad(Sound.load(paths[0]).read() / 10, RATE)
    (again,) = predict(write_wav(tmp_path / "quiet.wav", quiet), model)[0].values()
    assert again.probabilities == pytest.approx(answers[0].probabilities, abs=0.05)


def test_a_stretchs_final_label_replaces_its_sliding_ones_and_then_fades():
    def reading(end, label, final=False):
        return Reading("m", 1, end, 1, Prediction("ok", label, {label: 1.0}), final, 0)

    scene = Scene()
    for each in (reading(2, "a"), reading(2.1, "a"), reading(2.2, "b")):
        scene.add(each)
    assert [(r.start, r.end, r.prediction.label) for r in scene.runs] == [
        (1, 2.1, "a"),
        (2.1, 2.2, "b"),
    ]
    scene.add(reading(2.3, "a", final=True))
    assert [(r.start, r.end) for r in scene.runs] == [(1, 2.3)]
    scene.advance(0.03, 0.03, False)
    assert 0 < scene.bars["a"] < 0.5
    scene.advance(3, 3, False)
    assert scene.answer == NO_SPEECH and scene.bars["a"] < 0.01
    scene.advance(0.03, 3.03, True)
    assert scene.answer is None
