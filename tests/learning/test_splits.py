import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import corpus_of

from tenor.core import TenorError
from tenor.core.learning.items import items_of
from tenor.core.learning.splits import Split, plan_folds


def plan(split, **columns):
    items = items_of(corpus_of(**columns), "label")
    y = np.array([int(item.label or -1) for item in items])
    return plan_folds(Split.parse(split), items, y, [()] * len(items), 0), y


ROWS = st.lists(
    st.tuples(st.integers(0, 2), st.integers(0, 30), st.integers(0, 300)), min_size=8, max_size=60
)


@given(ROWS, st.sampled_from(["speakers", "speakers:2", "groups:room", "holdout:0.3"]))
def test_no_speaker_or_source_is_on_both_sides_of_any_fold(rows, split):
    label, speaker, source = np.array(rows).T
    try:
        made, y = plan(split, label=label, speaker=speaker, source=source, room=speaker // 2)
    except TenorError:
        return
    tested = np.concatenate([fold.test for fold in made.folds])
    assert len(set(tested)) == len(tested)
    assert split.startswith("holdout") or len(tested) == len(rows)
    for fold in made.folds:
        assert not set(speaker[fold.train]) & set(speaker[fold.test])
        assert not set(source[fold.train]) & set(source[fold.test])
        for inner in made.inner(fold.train, y, 0):
            assert {*inner.train, *inner.test} == set(fold.train)
            if len(set(made.groups[fold.train])) > 1:
                assert not set(speaker[inner.train]) & set(speaker[inner.test])


@pytest.mark.parametrize(("speakers", "folds"), [(2, 2), (12, 12), (13, 10), (60, 10)])
def test_speakers_are_held_out_in_turn_up_to_twelve(speakers, folds):
    made, _ = plan("speakers", label=np.arange(240) // 120, speaker=np.arange(240) % speakers)
    assert len(made.folds) == folds


def test_a_speaker_in_another_letter_case_is_the_same_speaker():
    assert len(plan("speakers", label="0101", speaker=["Ann", "ann ", "Bo", "BO"])[0].folds) == 2


def test_random_folds_are_stratified():
    made, y = plan("random:5", label=[0] * 50 + [1] * 10)
    assert [np.bincount(y[fold.test]).tolist() for fold in made.folds] == [[10, 2]] * 5


@pytest.mark.parametrize("share", [0.1, 0.2, 0.5])
def test_a_holdout_takes_its_share(share):
    (fold,) = plan(f"holdout:{share}", label=np.arange(200) % 2, speaker=np.arange(200) // 10)[
        0
    ].folds
    assert len(fold.test) == 200 * share


def test_partitions_tune_on_dev_and_test_once():
    parts = ["Train", "Train", "devel", "devel", "test", "test"]
    (fold,) = plan("column:partition", label="010101", partition=parts)[0].folds
    assert (fold.train.tolist(), fold.test.tolist()) == ([0, 1, 2, 3], [4, 5])
    assert [(each.train.tolist(), each.test.tolist()) for each in fold.inner] == [([0, 1], [2, 3])]
    (fold,) = plan("column:partition", label="0101??", partition=parts)[0].folds
    assert (fold.train.tolist(), fold.test.tolist(), fold.inner) == ([0, 1], [2, 3], ())


def test_unknown_speakers_are_said_and_partitions_stand_in_for_them():
    made, _ = plan("speakers", label="010101", partition=["train"] * 4 + ["devel"] * 2)
    assert "Speakers are unknown" in made.notes[0]
    assert sorted(fold.test.tolist() for fold in made.folds) == [[0, 1, 2, 3], [4, 5]]
