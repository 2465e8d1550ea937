from dataclasses import replace

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from tenor.core.audio.sound import Sound
from tenor.core.errors import TenorError
from tenor.core.learning.model_file import starter_models
from tenor.core.live.library import LiveModel, own_folder
from tenor.core.live.linear import discriminant
from tenor.core.live.sitting import Sitting
from tenor.core.live.teaching import Example, Lesson
from tenor.core.live.workers import hear
from tenor.core.project.schemes import coloured

NAMES = ("anger", "happiness", "sadness")


@pytest.fixture(scope="module")
def clip(shared):
    def read(label, sentence):
        return Sound.load(shared / "data" / "nemo" / f"IC0_{NAMES[label]}_{sentence}.opus").read()

    return read


@pytest.fixture(scope="module")
def examples(clip):
    return [Example(c, s, clip(c, s)) for c in range(3) for s in (12, 16, 20, 24)]


@pytest.fixture(scope="module")
def lesson(examples):
    return Lesson.of("mood", coloured(NAMES), examples)


def answer(model, samples):
    return model.model.predict(*hear(model.listener, samples))


@pytest.mark.parametrize("columns", [5, 80])
def test_the_discriminant_is_lda_with_a_ridge(columns):
    rng = np.random.default_rng(0)
    y = np.arange(60) % 3
    values = (rng.normal(size=(60, columns)) + y[:, None]).astype(np.float32)
    means = np.array([values[y == c].mean(axis=0) for c in range(3)])
    within = LinearDiscriminantAnalysis(store_covariance=True).fit(values, y).covariance_
    expected = np.linalg.solve(within + 0.5 * np.eye(columns), means.T)
    assert discriminant(values, y, 0.5).weights == pytest.approx(expected, abs=2e-3)


def test_a_taught_model_knows_the_speakers_other_sentences(lesson, clip):
    model, result = lesson.train()
    assert result.confusion.total == 12 and result.uar > 0.8
    assert model.score["held_out"] == "4 sentences held out in turn"
    opened = LiveModel.open(LiveModel.taught("mine/../x", lesson, model).path)
    assert opened.path.parent == own_folder()
    right = [answer(opened, clip(c, s)).label == NAMES[c] for c in range(3) for s in (28, 32, 36)]
    assert np.mean(right) > 0.75


def test_shuffled_labels_score_near_chance(lesson):
    rng = np.random.default_rng(0)
    shuffles = (np.array([rng.permutation(3) for _ in range(4)]).T.ravel() for _ in range(20))
    scores = [replace(lesson, labels=labels).train()[1].uar for labels in shuffles]
    assert np.mean(scores) < 0.45


def test_it_can_be_taught_with_no_download(examples):
    assert Lesson.of("mood", coloured(NAMES), examples, "mrcg").train()[1].uar > 0.6


def test_an_added_example_is_learnt_and_kept_but_never_tested(lesson, clip):
    taught = LiveModel.taught("mine", lesson, lesson.train()[0])
    samples = clip(0, 40)
    refitted = taught.learn("press", samples, 1).learn("press", samples, 2)
    assert refitted.path == taught.path
    before, after = (answer(m, samples).probabilities["sadness"] for m in (taught, refitted))
    assert after > before
    opened = LiveModel.open(taught.path)
    assert opened.lesson.labels.tolist() == [*lesson.labels, 2]
    assert (opened.model.trained_on["items"], opened.model.score["items"]) == (13, 12)


def test_a_starter_is_adjusted_in_a_copy(clip):
    path = starter_models()["emotion"]
    shipped, starter, samples = path.read_bytes(), LiveModel.open(path), clip(0, 12)
    assert answer(starter, samples).label != "boredom"
    adjusted = starter.learn(1, samples, starter.model.classes.index("boredom"))
    adjusted = LiveModel.open(adjusted.learn(2, clip(2, 12), 6).path)
    assert answer(adjusted, samples).label == "boredom"
    assert [each.name for each in own_folder().iterdir()] == ["emotion (adjusted).tenormodel"]
    assert "2 of yours" in " ".join(adjusted.facts())
    assert path.read_bytes() == shipped


def test_a_sitting_prompts_what_is_missing_and_refuses_a_cough(speech):
    sitting = Sitting(coloured("ab"), ["One.", "Two."])
    with pytest.raises(TenorError, match="too short"):
        sitting.take(speech[:8000])
    for _ in range(3):
        sitting.take(speech)
    assert sitting.lack() == "Record at least 2 sentences for b."
    sitting.place = (0, 0)
    sitting.take(speech[:20_000])
    assert (sitting.place, len(sitting.examples()[0].samples)) == ((1, 1), 20_000)
    sitting.take(speech)
    assert sitting.complete and not sitting.lack()
    with pytest.raises(TenorError, match="2 to 50 classes"):
        Sitting(coloured("a"), ["One.", "Two."])
