"""What every feature set must do. A new entry in the table is tested at once."""

import numpy as np
import pytest

from tenor.core.features.sets import FEATURE_SETS, sound_sets
from tenor.core.features.spec import TextSet
from tenor.core.work import in_parallel, quiet

SOUND_SETS = sound_sets(FEATURE_SETS.values())
TEXT_SETS = [spec for spec in FEATURE_SETS.values() if isinstance(spec, TextSet)]


@pytest.fixture(params=SOUND_SETS, ids=lambda spec: spec.name)
def spec(request):
    return request.param


def test_awkward_sound_gives_one_finite_value_for_each_column(spec, speech):
    extractor = spec.load(quiet)
    assert len(set(extractor.columns())) == spec.size
    noise = np.random.default_rng(0).normal(0, 1e-6, 8000).astype(np.float32)
    for samples in (0 * noise, noise, speech[8000:9600], 0 * noise + 1):
        vector = extractor.vector(samples)
        assert vector.shape == (spec.size,)
        assert np.isfinite(vector).all()


def test_frames_have_their_columns(spec, speech):
    extractor = spec.load(quiet)
    frames = extractor.frames(speech)
    assert frames.shape[1] == len(extractor.frame_columns())
    assert len(frames) > 80


def test_threads_give_the_same_numbers_and_leave_the_input_alone(spec, speech):
    extractor, before = spec.load(quiet), speech.copy()
    clips = [speech[i * 4000 :][:16_000] for i in range(4)]
    together = list(in_parallel(extractor.vector, clips, 4))
    np.testing.assert_array_equal(together, [extractor.vector(clip) for clip in clips])
    np.testing.assert_array_equal(speech, before)


@pytest.mark.parametrize("peak", [1.0, 1.5])
def test_loud_float_audio_does_not_wrap_round(spec, speech, peak):
    extractor = spec.load(quiet)
    unit = speech / speech[np.abs(speech).argmax()]
    loud, safe = extractor.vector(unit * peak), extractor.vector(unit * 0.999)
    wrapped = extractor.vector((unit * peak + 1) % 2 - 1)
    quieter = extractor.vector(unit * 0.999 / peak)
    # Loud sound is near the safe one, or has moved on from it as a change of level would.
    expected = np.minimum(np.abs(loud - safe), np.abs(loud - (2 * safe - quieter)))
    assert np.mean(expected < np.abs(loud - wrapped)) > np.mean(expected > np.abs(loud - wrapped))


@pytest.mark.parametrize("text_set", TEXT_SETS, ids=lambda spec: spec.name)
def test_a_text_set_is_finite_on_any_text_and_survives_saving(text_set):
    encoder = text_set.fit(["a good day", "a bad day", "good, good!"])
    texts = ["", "unseen", "A good day", "<b>=1+1 音声"]
    values = encoder.encode(texts)
    assert values.shape == (4, len(encoder.columns()))
    assert np.isfinite(values).all() and values[2].any()
    np.testing.assert_array_equal(text_set.restore(encoder.state()).encode(texts), values)
