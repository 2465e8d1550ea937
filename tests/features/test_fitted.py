"""Fitted sets inside experiments: what they may see, their cache, and saved models."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from support import DEMO, write_csv, write_wav

from tenor.core import evaluate, train
from tenor.core.audio.chunks import Preparation
from tenor.core.audio.sound import Sound
from tenor.core.errors import TenorError
from tenor.core.experiments.experiment import Experiment
from tenor.core.experiments.revisit import model_in
from tenor.core.features.cache import forget
from tenor.core.features.extraction import Resources, Span
from tenor.core.features.sets import FEATURE_SETS, sets_in, sound_sets
from tenor.core.features.spec import TextSet
from tenor.core.features.words import Vocabulary
from tenor.core.formats.importing import open_data
from tenor.core.learning.dataset import Dataset
from tenor.core.learning.items import items_of
from tenor.core.learning.model_file import load_model, save_model
from tenor.core.learning.prediction import Listener
from tenor.core.learning.recipe import Recipe
from tenor.core.runtime.work import quiet


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    """Twelve clips of 0.3 s or 0.5 s. One speaker is the test partition."""
    folder, samples = tmp_path_factory.mktemp("clips"), Sound.load(DEMO / "story-01.opus").read()
    rows = [["file", "speaker", "partition", "label", "transcript"]]
    for i in range(12):
        write_wav(folder / f"{i}.wav", samples[4000 + 8000 * i :][: 8000 if i % 3 else 4800])
        text = f"the {'good' if i % 2 else 'bad'} day {i}"
        rows.append([f"{i}.wav", i // 4, "test" if i > 7 else "train", "ny"[i % 2], text])
    return write_csv(folder / "labels.csv", rows)


@pytest.fixture
def fits(monkeypatch, empty_cache):
    """List each fit of the sets `blind` and `taught`, as the items and the labels that it saw."""
    seen = []

    def fit(texts, job):
        seen.append(([int(text.split()[-1]) for text in texts], job.labels))
        return Vocabulary.fit(texts)

    for name in ("blind", "taught"):
        spec = replace(FEATURE_SETS["words"], name=name, fit=fit, supervised=name == "taught")
        monkeypatch.setitem(FEATURE_SETS, name, spec)
    return seen


def test_a_label_free_set_is_fitted_once_on_each_folds_training_items(clips, fits):
    evaluate(clips, target="label", features="blind", classifier=["svm", "lda"], split="speakers")
    assert Counter((len(items), labels) for items, labels in fits) == {(8, None): 3}
    assert all(len({i // 4 for i in items}) == 2 for items, _ in fits)


def test_a_supervised_set_is_fitted_again_on_each_inner_fold(clips, fits):
    evaluate(clips, target="label", features="taught", classifier="svm", split="column:partition")
    assert sorted(items for items, _ in fits) == [[0, 1, 2, 3], [*range(8)], [4, 5, 6, 7]]
    assert all(labels.tolist() == [i % 2 for i in items] for items, labels in fits)


def test_a_fit_is_cached_by_its_items_labels_and_seed(clips, fits, empty_cache):
    def made(name, data=clips, **choices):
        fits.clear()
        evaluate(data, target="label", features=name, split="column:partition", **choices)
        return len(fits)

    relabelled = clips.with_name("relabelled.csv")
    relabelled.write_text(clips.read_text().replace(",n,the bad day 0", ",y,the bad day 0"))
    assert [made("blind"), made("taught"), made("blind"), made("taught")] == [1, 1, 0, 0]
    assert [made("blind", relabelled), made("taught", relabelled)] == [0, 1]
    assert [made("blind", seed=1), made("blind", cache=False)] == [1, 1]
    for file in (empty_cache / "fits").iterdir():
        file.write_bytes(file.read_bytes()[:-9])
    assert [made("blind"), made("blind")] == [1, 0]
    forget([clips.with_name("3.wav")])
    assert not list((empty_cache / "fits").iterdir())


@pytest.mark.parametrize(
    "choices",
    [
        {"features": "boaw-125+sentence", "aggregate": "vote"},
        {"features": "audeep-fused+prosody", "aggregate": "max"},
        {"features": "life-fused+resnet50", "fusion": "balanced"},
    ],
    ids=lambda choices: choices["features"],
)
@pytest.mark.extended
def test_a_saved_model_hears_what_the_experiment_saw(clips, tmp_path, choices, monkeypatch):
    recipe = Recipe(target="label", split="column:partition", chunk=0.25, **choices)
    experiment = Experiment(open_data(clips), recipe)
    (result,) = experiment.evaluate()
    # The model is trained on the fold's items, so its scores must be the fold's.
    fold = experiment.study.plan.folds[0]
    monkeypatch.setattr(experiment, "final", lambda: replace(fold, test=fold.test[:0]))
    save_model(model_in(experiment, experiment.cells[0]), tmp_path / "m.tenormodel")
    listener = Listener(model := load_model(tmp_path / "m.tenormodel"), Resources())
    items = [experiment.study.dataset.items[i] for i in fold.test]
    paths = [item.spans[0].path for item in items]
    heard = [
        listener.hear(Sound.load(path), Span(path), item.value("transcript"))
        for path, item in zip(paths, items, strict=True)
    ]
    scores = np.vstack([model.scores(*each) for each in heard])
    np.testing.assert_allclose(scores, result.scores[fold.test], rtol=2e-2, atol=2e-2)
    assert [each.label for each in listener.decide(heard)] == ["ny"[i] for i in scores.argmax(1)]


@pytest.mark.extended
def test_a_fitted_sound_set_works_with_speaker_normalisation(clips):
    choices = {"features": "boaw-125", "speaker_norm": True, "split": "speakers"}
    listener = Listener(train(clips, target="label", **choices)[0], Resources())
    paths = sorted(clips.parent.glob("*.wav"))
    heard = [listener.hear(Sound.load(path), Span(path)) for path in paths]
    answers = listener.decide(heard, heard)
    assert {each.label for each in answers} == {"n", "y"}


@pytest.mark.extended
def test_any_label_free_set_can_be_exported_and_a_supervised_one_says_why_not(clips):
    corpus, specs = open_data(clips), sets_in("boaw-250+words+sentence+prosody")
    items = items_of(corpus, "label")
    dataset, _ = Dataset.extract(corpus, items, sound_sets(specs), Preparation(0.25), Resources())
    for spec in specs:
        values, columns = dataset.feature_table(spec, "mean+std", quiet)
        assert values.shape == (12, len(columns))
        assert not spec.size or len(columns) == spec.size * (1 if isinstance(spec, TextSet) else 2)
    with pytest.raises(TenorError, match="gmax is trained on the labels"):
        dataset.feature_table(FEATURE_SETS["gmax"], "mean", quiet)
