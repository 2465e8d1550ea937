"""The learnt sets and prosody, against independent implementations and known signals."""

import csv

import librosa
import numpy as np
import opensmile
import parselmouth
import pytest
import torch
from scipy.spatial.distance import cdist
from transformers import AutoModel

from tenor.core.audio.sound import Sound
from tenor.core.features import audeep
from tenor.core.features.boaw import with_deltas
from tenor.core.features.language import language_of
from tenor.core.features.sets import FEATURE_SETS
from tenor.core.features.spec import FitContext, Reading
from tenor.core.features.tagging import token_tags
from tenor.core.features.tokens import tokens
from tenor.core.runtime.work import quiet

ENGLISH, MULTILINGUAL = FEATURE_SETS["gmax"].readers
(MINILM,) = FEATURE_SETS["sentence"].readers


def test_boaw_counts_each_frames_ten_nearest_words_among_distinct_training_frames(speech):
    spec = FEATURE_SETS["boaw-125"]
    known, new = (spec.source.load(quiet).frames(x) for x in (speech[:32_000], speech[32_000:]))
    books = spec.fit([known], FitContext())
    expected = []
    for train, test, words in zip(with_deltas(known), with_deltas(new), books.words, strict=True):
        mean, spread = train.mean(axis=0), train.std(axis=0)
        drawn = cdist(words, (train - mean) / spread)
        assert drawn.min(axis=1).max() < 1e-2 and len(set(drawn.argmin(axis=1))) == 125
        nearest = cdist((test - mean) / spread, words).argsort(axis=1)[:, :10]
        expected += list(np.log10(np.bincount(nearest.ravel(), minlength=125) + 1))
    np.testing.assert_allclose(books.encode([new])[0], expected, atol=1e-6)


def test_boaw_deltas_are_opensmiles_but_for_its_six_voicing_descriptors(speech):
    level = opensmile.FeatureLevel.LowLevelDescriptors_Deltas
    wanted = opensmile.Smile(opensmile.FeatureSet.ComParE_2016, level)(speech, 16_000)[0].T
    found = with_deltas(FEATURE_SETS["boaw-125"].source.load(quiet).frames(speech))[1]
    errors = np.abs(found[5:280] - wanted[5:280]).max(axis=0) / wanted.std(axis=0)
    assert errors[6:].max() < 1e-3


def test_audeeps_spectrogram_is_librosas(speech):
    power = librosa.feature.melspectrogram(y=speech, sr=16_000, n_fft=1280, hop_length=640)
    wanted = librosa.power_to_db(power, ref=np.max, top_db=60).T
    frames = FEATURE_SETS["audeep-60"].source.load(quiet).frames(speech)
    np.testing.assert_allclose(audeep.pieces_of(frames, 60)[0], 1 + wanted / 30, atol=1e-3)


def test_audeep_learns_to_rebuild_each_piece_better_than_their_mean_does(speech):
    frames = FEATURE_SETS["audeep-60"].source.load(quiet).frames(speech)
    whole = audeep.pieces_of(frames, 60)[0]
    pieces = [whole[at : at + 2] for at in range(0, 64)]
    network = audeep.trained(60, pieces, FitContext())
    with torch.no_grad():
        assert network.error(pieces) < 0.7 * np.sqrt(whole[:65].var(axis=0).mean())


def test_resnet50_equals_transformers_and_draws_high_tones_at_the_top(speech):
    spec = FEATURE_SETS["resnet50"]
    extractor, reference = (
        spec.load(quiet),
        AutoModel.from_pretrained(spec.weights.repo, revision=spec.weights.revision),
    )
    with torch.no_grad():
        wanted = reference(torch.tensor(extractor.picture(speech))).pooler_output.ravel()
    np.testing.assert_allclose(extractor.vector(speech), wanted, atol=1e-3)
    tone = np.sin(np.arange(16_000) * 2 * np.pi * 6000 / 16_000).astype(np.float32)
    assert extractor.picture(tone)[0, 0, :, 112].argmax() < 30


@pytest.mark.parametrize("reader", [ENGLISH, MULTILINGUAL, MINILM], ids=lambda each: each.name)
def test_text_states_are_those_of_transformers(reader):
    text = "Ich habe mich sehr gefreut, and it didn't rain."
    weights = reader.weights.fetch(quiet)
    given = torch.tensor([tokens(weights, text).ids])
    with torch.no_grad():
        wanted = AutoModel.from_pretrained(weights.parent)(given).last_hidden_state[0]
    wanted = wanted.mean(0, keepdim=True) if reader is MINILM else wanted
    found = torch.tensor(reader.load(quiet)(text))
    assert found.shape == wanted.shape
    # The closing mark, whose inner values are extreme, loses the most to int8.
    assert torch.cosine_similarity(found, wanted).median() > 0.998
    assert torch.cosine_similarity(found, wanted).mean() > 0.99


def test_the_end_of_a_long_text_counts():
    start = "We went to the market and walked home. " * 70
    count = len(tokens(ENGLISH.weights.fetch(quiet), start).ids)
    assert len(ENGLISH.load(quiet)(start)) == count > 512
    read = MINILM.load(quiet)
    sad, glad = (read(start + 20 * end)[0] for end in ("I wept. ", "I was glad. "))
    assert (sad - glad) @ (read("I wept.") - read("I was glad."))[0] > 0.05


@pytest.mark.parametrize(
    ("text", "language", "tags"),
    [
        ("Der Lappen liegt auf dem Eisschrank.", "german", "ART NN VV(FIN) APPR ART NN $."),
        ("I didn\u2019t like the film.", "english", "PNP VDD XX0 VVI AT0 NN1 PUN"),
    ],
)
def test_each_token_has_its_words_part_of_speech(text, language, tags):
    weights = FEATURE_SETS["blatt-pos"].reader_for(language).weights.fetch(quiet)
    assert language_of([text]) == language
    found = token_tags(weights, language, text)
    assert len(found) == len(tokens(weights, text).ids)
    runs = [tag for before, tag in zip(("", *found), found, strict=False) if tag != before]
    assert set(runs) - {""} >= set(tags.split()) - {"XX0"}


@pytest.mark.parametrize(
    ("corpus", "language"),
    [
        ("emodb/labels.csv", "german"),
        ("nemo/labels.csv", "other"),
        ("mosi-text/segments.csv", "english"),
    ],
)
def test_only_english_transcripts_get_the_english_bert(shared, corpus, language):
    with (shared / "data" / corpus).open(encoding="utf-8") as file:
        texts = [row["transcript"] for row in csv.DictReader(file)]
    assert language_of(texts) == language
    reader = FEATURE_SETS["blatt"].reader_for(language)
    assert reader is (ENGLISH if language == "english" else MULTILINGUAL)
    assert language_of(["the cat and the dog", "ich und der Hund"]) == language_of([""]) == "other"


@pytest.mark.parametrize("name", ["gmax", "blatt", "blatt-pos"])
def test_a_life_network_learns_a_cue_wherever_it_falls_in_a_text(name):
    spec, rng = FEATURE_SETS[name], np.random.default_rng(0)
    labels, readings = np.arange(140) % 2, []
    for label in labels:
        text = "so " * rng.integers(1, 6)
        count = len(tokens(ENGLISH.weights.fetch(quiet), text).ids)
        states = rng.normal(size=(count, 8)).astype(np.float32)
        states[rng.integers(count), label] += 8
        readings.append(Reading(text, states, ENGLISH))
    values = spec.fit(readings[:100], FitContext(labels[:100])).encode(readings)
    centres = [values[:100][labels[:100] == label].mean(axis=0) for label in (0, 1)]
    assert np.mean(cdist(values[100:], centres).argmin(axis=1) == labels[100:]) >= 0.9


def test_prosody_reads_a_known_signal_in_its_own_units():
    """Two runs of four 0.25 s syllables, 0.5 s apart, gliding up an octave from 120 Hz."""
    t = np.arange(40_000) / 16_000
    phase = 2 * np.pi * np.cumsum(120 * 2 ** (t / 2.5)) / 16_000
    envelope = (0.6 - 0.4 * np.cos(2 * np.pi * 4 * t)) * ((t < 1) | (t >= 1.5))
    samples = (0.1 * envelope * sum(np.sin(k * phase) / k for k in range(1, 6))).astype(np.float32)
    extractor = FEATURE_SETS["prosody"].load(quiet)
    found, louder = (
        dict(zip(extractor.columns(), extractor.vector(x), strict=True))
        for x in (samples, 2 * samples)
    )
    assert found["pitch_slope_semitones_per_s"] == pytest.approx(12 / 2.5, rel=0.03)
    assert found["pitch_low_hz"] == pytest.approx(120 * 2 ** (0.2 / 2.5), rel=0.02)
    assert found["syllables_per_s"] == pytest.approx(8 / 2.5, rel=0.03)
    assert found["pause_mean_s"] == pytest.approx(0.5, abs=0.05)
    assert louder["loudness_mean_db"] - found["loudness_mean_db"] == pytest.approx(6.02, abs=0.01)


def test_prosodys_pitch_agrees_with_praat_on_real_speech(emodb):
    extractor, ratios = FEATURE_SETS["prosody"].load(quiet), []
    for path in sorted(emodb.glob("*.flac"))[::9]:
        samples = Sound.load(path).read()
        pitch = parselmouth.Sound(samples, 16_000).to_pitch().selected_array["frequency"]
        ratios.append(extractor.vector(samples)[0] / np.median(pitch[pitch > 0]))
    assert np.mean(np.abs(np.array(ratios) - 1) < 0.05) > 0.9
