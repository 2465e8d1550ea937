"""What the first release of Live stored, from the demo's synthetic speech, still opens whole."""

import json
import shutil

import pytest
from support import FIXTURES

from tenor.core.audio.sound import Sound
from tenor.core.live.library import LiveModel, on_offer, own_folder
from tenor.core.live.teaching import UNPROMPTED
from tenor.core.live.workers import hear
from tenor.core.runtime.packing import pack

STORED = FIXTURES / "practice-v1"


def clip(name):
    return Sound.load(FIXTURES / "v1" / name).read(0, 32_000)


def answers_as_it_did(name, live, model):
    wanted = json.loads((STORED / "expected.json").read_text())[name]
    for file, chances in wanted.items():
        found = model.predict(*hear(live.listener, clip(file))).probabilities
        assert found == pytest.approx(chances, abs=0.1)


@pytest.fixture
def taught():
    for path in STORED.glob("taught.*"):
        shutil.copy(path, own_folder())
    return own_folder() / "taught.tenormodel"


def test_a_lesson_opens_whole_trains_the_same_model_and_learns_on(taught):
    live = LiveModel.open(taught)
    lesson = live.lesson
    assert (lesson.target, lesson.features) == ("mood", "whisper-base")
    assert lesson.classes == (("calm", "#E69F00", "1"), ("aufgew\u00fchlt", "#56B4E9", "2"))
    assert lesson.labels.tolist() == [0, 0, 1, 1, 1]
    assert lesson.sentences.tolist() == [0, 1, 0, 1, UNPROMPTED]
    for model in (live.model, lesson.train()[0]):
        answers_as_it_did("taught", live, model)
    live.learn("key", clip("story-03.opus"), 0)
    assert LiveModel.open(taught).lesson.labels.tolist() == [0, 0, 1, 1, 1, 0]


def test_an_adjusted_model_answers_as_it_did():
    live = LiveModel.open(STORED / "adjusted.tenormodel")
    assert "and 1 of yours" in live.facts()[1] and live.can_learn
    answers_as_it_did("adjusted", live, live.model)


@pytest.mark.parametrize(("version", "cause"), [(99, "a newer Tenor made"), (1, "is damaged")])
def test_a_newer_or_damaged_lesson_is_named_and_the_other_models_still_open(taught, version, cause):
    pack(taught.with_suffix(".tenorlesson"), "lesson", version, {})
    models, (error,) = on_offer()
    assert "taught.tenorlesson" in str(error) and cause in str(error)
    assert sorted(each.name for each in models) == ["arousal", "emotion", "valence"]
