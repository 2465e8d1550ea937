import contextlib
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, corpus_of

from tenor.core import TenorError
from tenor.core.annotation import editing, tiers
from tenor.core.annotation.agreement import Agreement, alpha
from tenor.core.annotation.board import Board
from tenor.core.experiments.experiment import Experiment
from tenor.core.formats.projects import new_project
from tenor.core.learning.items import items_of
from tenor.core.learning.recipe import Recipe
from tenor.core.project.records import FREE_TEXT, Class
from tenor.core.project.store import read_project


def made(path, **columns):
    project = new_project(path, corpus_of(**columns or {"speaker": "1122"}))
    tiers.add_tier(project, "mood", ["calm", "tense"])
    return project


@pytest.fixture
def project(tmp_path):
    with made(tmp_path / "a.tenor") as opened:
        yield opened


def mark(project, who, start, end, text, *, recording=0, origin="person", tier="mood"):
    key = list(project.corpus.recordings)[recording]
    if start is not None:
        editing.add(project, Board(project.corpus, tier, who), key, start, end)
    board = Board(project.corpus, tier, who)
    editing.label(project, board, board.find((key, start, end)), text, origin)


def view(project, who="", blind=False, tier="mood"):
    board = Board(project.corpus, tier, who, blind)
    return board, board.slots(next(iter(project.corpus.recordings)))


def rows(project, tier="mood"):
    return sorted(
        (e.author, e.start, e.end, e.text) for e in project.corpus.segments if e.tier == tier
    )


ACTIONS = st.lists(
    st.tuples(
        st.sampled_from(["add", "label", "clear", "move", "split", "merge", "delete", "note"]),
        st.integers(0, 9),
        st.integers(1, 6),
        st.booleans(),
    ),
    max_size=12,
)


@given(ACTIONS)
def test_no_edit_touches_a_colleagues_labels_and_all_can_be_undone(tmp_path_factory, actions):
    with made(tmp_path_factory.mktemp("p") / "a.tenor") as project:
        mark(project, "B", 1, 4, "calm")
        mark(project, "B", 6, 8, "tense")
        theirs, steps = rows(project), len(project.done)
        for action, a, b, blind in actions:
            board, slots = view(project, "A", blind)
            slot = slots[a % len(slots)]
            arguments = {
                "add": (editing.add, slot.recording, a, a + b),
                "label": (editing.label, slot, "tense"),
                "clear": (editing.label, slot, ""),
                "move": (editing.move, slot, a, a + b),
                "split": (editing.split, slot, b + 0.5),
                "merge": (editing.merge, slot, slots[(a + 1) % len(slots)]),
                "delete": (editing.delete, slot),
                "note": (lambda *given: editing.remark(*given, note="hm"), slot),
            }[action]
            with contextlib.suppress(TenorError):
                arguments[0](project, board, *arguments[1:])
            assert [row for row in rows(project) if row[0] == "B"] == theirs
        stored = read_project(project.path)
        assert {
            t: {k: sorted(v) for k, v in held.items()} for t, held in project.corpus.by_tier.items()
        } == {t: {k: sorted(v) for k, v in held.items()} for t, held in stored.by_tier.items()}
        assert project.corpus.usage == stored.usage
        while len(project.done) > steps:
            project.undo()
        assert rows(project) == theirs


def test_words_are_shared_out_by_a_split_and_joined_by_a_merge(project):
    tiers.add_tier(project, "transcript", FREE_TEXT)
    mark(project, "", 0, 4, "one two three four", tier="transcript")
    board, (slot,) = view(project, tier="transcript")
    editing.split(project, board, slot, 1)
    assert rows(project, "transcript") == [("", 0, 1, "one"), ("", 1, 4, "two three four")]
    board, slots = view(project, tier="transcript")
    editing.merge(project, board, *slots)
    assert rows(project, "transcript") == [("", 0, 4, "one two three four")]


def test_a_merge_never_drops_a_label(project):
    mark(project, "", 0, 1, "calm")
    mark(project, "", 1, 2, "tense")
    board, slots = view(project)
    with pytest.raises(TenorError, match="different labels"):
        editing.merge(project, board, *slots)


def test_blind_shows_the_segments_but_not_the_labels(project):
    mark(project, "B", 1, 2, "calm")
    assert [(s.span, s.text) for s in view(project, "A")[1]] == [((1, 2), "calm")]
    assert [(s.span, s.text) for s in view(project, "A", blind=True)[1]] == [((1, 2), "")]


def test_a_label_on_a_chunk_file_covers_its_story(tmp_path):
    with made(tmp_path / "a.tenor", story="aabb") as project:
        mark(project, "", None, None, "calm")
        assert Board(project.corpus, "mood").counts() == {"calm": 2, "": 2}


def test_renaming_and_merging_classes_carries_through_a_shared_scheme(project):
    tiers.add_tier(project, "second", "mood")
    mark(project, "A", 0, 1, "calm")
    mark(project, "B", 2, 3, "Tense", tier="second")
    easy = Class("easy", "#000000", "1")
    with pytest.raises(TenorError, match="calm is on 1 segments"):
        tiers.edit_tier(project, "mood", "mood", [("tense", easy)])
    tiers.edit_tier(
        project, "mood", "feel", [("calm", easy), ("tense", easy._replace(name="Easy"))]
    )
    assert rows(project, "feel") + rows(project, "second") == [
        ("A", 0, 1, "easy"),
        ("B", 2, 3, "easy"),
    ]
    assert project.corpus.scheme_of("feel").classes == (easy,)
    project.undo()
    assert rows(project) == [("A", 0, 1, "calm")]


def test_alpha_matches_krippendorffs_worked_example():
    coders = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    units = [[label for label in unit if label != "."] for unit in zip(*coders, strict=True)]
    assert alpha(units) == pytest.approx(0.743, abs=0.0005)
    assert alpha([["a", "a"]]) is None


def test_agreement_pairs_by_half_and_leaves_out_accepted_labels(project):
    for start, a, b in [(0, "calm", "calm"), (10, "calm", "tense"), (20, "tense", "tense")]:
        mark(project, "A", start, start + 2, a)
        mark(project, "B", start + 0.9, start + 2.9, b)
    mark(project, "A", 30, 32, "calm")
    mark(project, "B", 31.1, 33.1, "calm")
    mark(project, "A", 40, 42, "calm")
    mark(project, "B", 40, 42, "calm", origin="accepted")
    found = Agreement.of(project.corpus, "mood")
    matrix = found.confusion("A", "B")
    assert (matrix.counts.tolist(), matrix.kappa) == ([[1, 1], [0, 1]], pytest.approx(0.4))
    assert (len(found.unpaired("A", "B")), found.accepted) == (3, 1)


def test_an_experiment_takes_one_annotator_the_majority_or_the_settled(project):
    for who, text in [("A", "calm"), ("B", "tense"), ("C", "tense")]:
        mark(project, who, 0, 2, text)

    def labels():
        choices = ("A", "majority", "settled")
        return [items_of(project.corpus, "mood", whose=whose)[0].label for whose in choices]

    assert labels() == ["calm", "tense", ""]
    board, (slot,) = view(project, "A")
    editing.settle(project, board, slot, "calm")
    assert labels() == ["calm", "calm", "calm"]


def test_accepted_labels_train_but_are_not_scored(project):
    for i in range(4):
        mark(project, "", 0, 1, "calm", recording=i)
        mark(project, "", 2, 3, "tense", recording=i, origin="accepted" if i == 0 else "person")
    plan = Experiment(project.corpus, Recipe(target="mood", features="mrcg")).plan
    assert [(len(f.train), len(f.test)) for f in plan.folds] == [(4, 3), (4, 4)]
    assert "1 labels that were accepted" in plan.notes[0]


def test_no_confirmed_edit_is_lost_when_the_process_is_killed():
    command = [sys.executable, ROOT / "benchmarks/kills.py", "5"]
    assert ", 0 lost" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
