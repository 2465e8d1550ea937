from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import experiment_on, result_on, tenor_json

from tenor.core import TenorError, evaluate, load_model, save_model, train
from tenor.core.experiments.comparison import gap, standings
from tenor.core.experiments.revisit import model_in
from tenor.core.learning.recipe import PICK
from tenor.core.learning.uncertainty import mean_recall


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


@pytest.fixture(scope="module")
def guesser():
    """Makes results on eight speakers that are right with a given chance."""
    columns = {"label": np.arange(320) % 2, "speaker": np.arange(320) // 40}
    base = result_on({"mrcg": noise(320, 2)}, columns)

    def made(random, chance):
        right = random.random(320) < chance + 0.08 * random.normal(size=8).repeat(40)
        return replace(
            base, scores=np.eye(2)[np.where(right, base.setup.truth, 1 - base.setup.truth)]
        )

    return made


def test_a_gap_agrees_with_a_paired_t_test_over_speakers(guesser):
    random = np.random.default_rng(0)
    a, b = guesser(random, 0.8), guesser(random, 0.72)
    each = [(r.predicted == r.setup.truth).reshape(8, -1).mean(axis=1) for r in (a, b)]
    wanted, found = stats.ttest_rel(*each), gap(a, b, "accuracy")
    assert found.interval == pytest.approx(wanted.confidence_interval(), abs=1e-9)
    assert found.p == pytest.approx(wanted.pvalue, rel=1e-6)


def test_equal_methods_are_seldom_told_apart_and_a_poor_one_is(guesser):
    random = np.random.default_rng(1)
    alarms = 0
    for _ in range(60):
        found = standings({i: guesser(random, 0.7) for i in range(4)}, "uar")
        alarms += any(each.verdict == "behind" for each in found.values())
    assert alarms <= 8
    good = guesser(random, 0.9)
    found = standings({"good": good, "twin": replace(good), "poor": guesser(random, 0.5)}, "uar")
    assert [each.verdict for each in found.values()] == ["leader", "level", "behind"]


@pytest.mark.parametrize("pick", ["best", "cautious"])
def test_picking_among_noise_scores_chance_while_the_best_cell_does_not(pick):
    names = ["mrcg", "librosa", "whisper-base", "whisper-tiny", "prosody"]
    honest, lucky = [], []
    for seed in range(6):
        vectors = {name: noise(60, 20, seed=10 * seed + i) for i, name in enumerate(names)}
        columns = {"label": np.arange(60) % 2, "speaker": np.arange(60) // 10}
        experiment = experiment_on(
            vectors, columns, features=names, classifier=["lda", "1nn"], pick=pick
        )
        first, *cells = experiment.evaluate()
        honest.append(first.uar)
        lucky.append(max(each.uar for each in cells))
    assert first.cell == PICK
    assert abs(np.mean(honest) - 0.5) < 0.06 < np.mean(lucky) - 0.5


def test_a_pick_never_reads_its_test_labels_and_becomes_the_winners_model():
    y = np.arange(80) % 2
    vectors = {"mrcg": noise(80, 9), "librosa": noise(80, 9, seed=1) + y[:, None]}
    choices = {"features": [*vectors, "mrcg+librosa"], "fusion": ["vote"], "pick": "cautious"}
    columns = {"label": y, "speaker": np.arange(80) // 20}
    experiment = experiment_on(vectors, columns, **choices)
    clean = experiment.evaluate()[0]
    test = clean.fold_of == 0
    flipped = result_on(vectors, columns | {"label": np.where(test, 1 - y, y)}, **choices)
    np.testing.assert_array_equal(flipped.scores[test], clean.scores[test])
    model = model_in(experiment, PICK)
    assert "librosa" in model.cell.features and model.score["uar"] == clean.uar > 0.85


def test_weighted_fusion_sheds_a_useless_set_and_joins_two_useful_ones():
    y = np.arange(400) % 4
    columns = {"label": y, "speaker": np.arange(400) // 50}
    good = noise(400, 10) + 0.7 * noise(4, 10, seed=5)[y]
    other = noise(400, 10, seed=2) + 0.7 * noise(4, 10, seed=6)[y]

    def uar(fusion, **vectors):
        return result_on(vectors, columns, fusion=fusion).uar

    alone, useless = uar("concat", librosa=good), noise(400, 3000, seed=1)
    assert uar("weighted", librosa=good, mrcg=useless) >= alone - 0.01
    assert uar("concat", librosa=good, mrcg=useless) < alone - 0.2
    for fusion in ("weighted", "balanced", "scores", "borda", "vote"):
        assert uar(fusion, librosa=good, mrcg=other) > alone + 0.02


def test_speaker_normalisation_removes_each_voices_offset_and_says_so():
    y, speakers = np.arange(160) % 2, np.arange(160) // 40
    vectors = {"mrcg": noise(160, 3) + 3 * y[:, None] + 30 * noise(4, 3, seed=1)[speakers]}
    columns = {"label": y, "speaker": speakers}
    result = result_on(vectors, columns, speaker_norm=True)
    assert result_on(vectors, columns).uar < 0.8 < 0.95 < result.uar
    assert "normalisation was on" in result.setup.notes[0]


@pytest.mark.parametrize("aggregate", ["mean", "mean+std"])
def test_upper_layers_leave_out_the_lowest_in_the_engine_and_in_a_model(aggregate):
    y = np.arange(40) % 2
    x = (noise(40, 2, 1536) + 0.1 * y[:, None, None]).astype("f")
    columns = {"label": [*y[:36], *"????"], "speaker": np.arange(40) // 10}
    experiment = experiment_on({"whisper-tiny": x}, columns, layers="upper", aggregate=aggregate)
    (result,) = experiment.evaluate()
    wanted = result_on({"mrcg": x[..., 384:]}, columns, aggregate=aggregate)
    np.testing.assert_allclose(result.scores, wanted.scores, atol=1e-3)
    found = model_in(experiment, result.cell).scores({"whisper-tiny": x[39]})
    np.testing.assert_allclose(found[0], result.scores[39], atol=1e-2)


def test_random_and_held_out_scores_side_by_side_show_the_leak(emodb):
    splits = "--split", "speakers", "--split", "random:10"
    held, mixed = tenor_json("evaluate", emodb, "--features", "librosa", *splits)["results"]
    assert (held["split"], mixed["split"]) == ("speakers", "random:10")
    assert mixed["uar"] > held["uar"] + 0.05


def test_auto_puts_the_honest_score_first_and_trains_a_model(tmp_path):

    small = {"recipe": "auto", "target": "valence", "features": ["librosa", "words"]}
    outcome = evaluate("demo", **small)
    assert outcome.to_dict()["results"][0]["classifier"] == "auto"
    assert sum(outcome.results[0].chosen().values()) == 3
    model, _ = train("demo", **small)
    assert model.cell.features == "words" and model.score["uar"] == outcome.results[0].uar
    save_model(model, tmp_path / "m")
    assert load_model(tmp_path / "m").cell == model.cell
    with pytest.raises(TenorError, match="one method"):
        train("demo", features=["librosa", "words"])


@pytest.mark.parametrize("speakers", [3, 5, 10, 24])
def test_the_interval_covers_the_score_of_all_speakers_and_holds_its_own(speakers):
    random, covered = np.random.default_rng(speakers), 0
    units, classes = np.arange(36 * speakers) // 36, np.arange(36 * speakers) % 3
    for _ in range(1000):
        right = random.random(len(units)) < random.beta(12, 4, speakers)[units]
        found = mean_recall(right, classes, units)
        low, high = found.interval()
        assert 0 <= low < found.score < high <= 1
        covered += low < 0.75 < high
    assert 920 <= covered <= 980


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 3), st.integers(0, 4)), min_size=1))
def test_any_interval_has_a_width_and_holds_its_score(rows):
    if found := mean_recall(*np.array(rows).T):
        low, high = found.interval()
        assert 0 <= low <= found.score <= high <= 1 and low < high
