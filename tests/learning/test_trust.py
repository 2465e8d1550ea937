"""Scores that must be chance, and experiments that must be refused."""

import shutil
from itertools import count

import numpy as np
import pytest
from support import DEMO, corpus_of, experiment_on, result_on, write_csv, write_wav

from tenor.core import TenorError, evaluate, open_data
from tenor.core.audio.sound import Sound
from tenor.core.errors import Cancelled
from tenor.core.experiments.experiment import Experiment
from tenor.core.learning import space
from tenor.core.learning.choices import BALANCES
from tenor.core.learning.classifiers.machines import Settings
from tenor.core.learning.classifiers.table import CLASSIFIERS
from tenor.core.learning.recipe import Recipe


def noise(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def shuffled(counts, speakers=4):
    labels = np.random.default_rng(1).permutation(np.repeat(range(len(counts)), counts))
    return {"label": labels, "speaker": np.arange(len(labels)) % speakers}


@pytest.mark.parametrize("balance", BALANCES)
def test_shuffled_labels_score_chance_even_with_selection_and_a_search(balance):
    experiment = experiment_on(
        {"mrcg": noise(300, 2000)},
        shuffled([160, 90, 50]),
        classifier=list(CLASSIFIERS),
        balance=balance,
        reduce="best:30",
        trees=20,
    )
    uars = [result.uar for result in experiment.evaluate()]
    assert len(uars) == len(CLASSIFIERS)
    assert np.abs(np.array(uars) - 1 / 3).max() < 0.1


def test_features_that_tell_only_the_speaker_score_chance_by_default():
    speakers = np.arange(200) // 10
    x = noise(20, 300)[speakers] + 0.1 * noise(200, 300, 1)
    columns = {"label": speakers % 2, "speaker": speakers}
    assert result_on({"mrcg": x}, columns).uar < 0.7
    leaky = result_on({"mrcg": x}, columns, split="random:5")
    assert leaky.uar == 1
    assert "flatters" in leaky.setup.notes[0]


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_test_outlier_or_a_test_label_changes_nothing_else_in_its_fold(classifier):
    x, columns = noise(80, 100), shuffled([40, 40])
    choices = {"classifier": classifier, "trees": 5, "balance": "smote", "reduce": "pca:9"}
    clean = result_on({"mrcg": x}, columns, **choices)
    first, *others = np.flatnonzero(clean.fold_of == 0)
    x[first] = 1e6
    columns["label"][others] = 1 - columns["label"][others]
    changed = result_on({"mrcg": x}, columns, **choices)
    np.testing.assert_allclose(changed.scores[others], clean.scores[others], atol=1e-4)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("balance", ["smote", "undersample"])
def test_tiny_classes_and_constant_columns_run(classifier, balance):
    columns = shuffled([40, 6, 2])
    x = np.c_[noise(48, 20) + 3 * columns["label"][:, None], np.full(48, 7.1), np.zeros(48)]
    result = result_on({"mrcg": x}, columns, classifier=classifier, balance=balance, trees=10)
    assert result.confusion.total == 48
    assert np.isfinite(result.probabilities).all()


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_features_that_are_all_constant_score_chance(classifier):
    result = result_on(
        {"mrcg": np.ones((40, 50))}, shuffled([20, 20]), classifier=classifier, trees=5
    )
    assert result.uar <= 0.65
    assert np.isfinite(result.probabilities).all()


def test_a_class_that_only_one_speaker_has_is_named():
    columns = {"label": ["a", "b"] * 9 + ["rare"] * 2, "speaker": np.arange(20) // 5}
    result = result_on({"mrcg": noise(20, 5)}, columns)
    assert "'rare'" in result.setup.notes[0]
    assert result.confusion.recall[2] == 0


def test_unlabelled_items_are_predicted_and_never_scored():
    columns = shuffled([20, 20])
    x = noise(40, 9) + 5 * columns["label"][:, None]
    labels = [str(label) if i > 3 else "?" for i, label in enumerate(columns["label"])]
    result = result_on({"mrcg": x}, columns | {"label": labels})
    assert result.confusion.total == 36
    guesses = [int(each["predicted"]) for each in result.predictions() if each["fold"] is None]
    assert guesses == columns["label"][:4].tolist()


@pytest.mark.parametrize(
    ("columns", "choices", "cause"),
    [
        ({"label": "aaaa", "speaker": "1122"}, {"target": "label"}, "only one class"),
        ({"label": "abab", "speaker": "1111"}, {}, "one speaker"),
        ({"label": "aabb", "speaker": "1122"}, {}, "would have only"),
        ({"label": "abab", "speaker": "1122"}, {"split": "speakers:3"}, "need 3 speakers"),
        ({"label": "abab", "speaker": "1122"}, {"features": "words"}, "transcripts"),
        ({"label": "abab", "speaker": "1122"}, {"target": "mood"}, "It has: label, speaker"),
        ({"label": "abab"}, {"speaker_norm": True}, "speaker of every item"),
        ({"label": range(99)}, {"target": "label"}, "99 different values"),
        ({"label": "abab"}, {"split": "speakers:1"}, "not a split"),
        ({"label": "abab"}, {"classifier": "best"}, "Choose from: lda"),
        ({"label": "abab"}, {"chunk": float("nan")}, "chunk lasts"),
    ],
)
def test_an_experiment_that_cannot_run_says_why_before_it_starts(columns, choices, cause):
    with pytest.raises(TenorError, match=cause):
        Experiment(corpus_of(**columns), Recipe(**choices))


@pytest.mark.parametrize("split", ["speakers", "random:3", "holdout:0.5", "column:part"])
def test_the_same_audio_under_two_names_is_never_on_both_sides(tmp_path, split):
    rows = [["file", "label", "part"]]
    for i in range(1, 9):
        samples = (Sound.load(DEMO / f"story-0{i}.opus").read(0, 16_000) * 32767).astype("int16")
        rows.append([write_wav(tmp_path / f"{i}.wav", samples).name, i % 2, i % 3])
        if i < 4:
            rows.append([write_wav(tmp_path / f"{i}.flac", samples).name, i % 2, (i + 1) % 3])
    shutil.copy(tmp_path / "4.wav", tmp_path / "4.copy.wav")
    write_csv(tmp_path / "labels.csv", [*rows, ["4.copy.wav", 0, 2]])
    study = Experiment(open_data(tmp_path), Recipe(features="mrcg", split=split)).study
    for fold in study.plan.folds:
        train, test = (
            {study.dataset.items[i].name[0] for i in side} for side in (fold.train, fold.test)
        )
        assert train and test and not train & test


def test_the_defaults_reach_the_target_on_emodb(emodb):
    (result,) = evaluate(emodb).results
    assert (result.cell.features, result.setup.folds) == ("whisper-base", 10)
    assert result.uar >= 0.93


@pytest.mark.parametrize("rows_with_a_gram", [0, 8000])
@pytest.mark.parametrize("classifier", [name for name in CLASSIFIERS if name != "1nn"])
def test_a_fit_can_be_cancelled_midway(classifier, rows_with_a_gram, monkeypatch):
    monkeypatch.setattr(space, "GRAM_ROWS", rows_with_a_gram)
    values = np.random.default_rng(0).normal(size=(600, 700)).astype(np.float32)
    calls = count()

    def check():
        if next(calls) == 2:
            raise Cancelled

    whole = space.Space([space.Block(values, 600, check)], [1])
    sample = space.Sample(whole, np.arange(600), np.arange(600) % 3, check)
    with pytest.raises(Cancelled):
        CLASSIFIERS[classifier].fit(sample, [1.0], Settings())
