import sqlite3
from contextlib import ExitStack, closing

import pytest
from study import at, key_of, read, rename_class, said, sent, write_table

from tenor.core.annotation import editing, tiers
from tenor.core.annotation.merging import merge_project, propose_merge
from tenor.core.formats.projects import new_project
from tenor.core.project import edits
from tenor.core.project.store import read_project


@pytest.fixture
def project(tmp_path):
    write_table(tmp_path / "media", "a.wav,one two", "b.wav,three", header="file,transcript")
    with new_project(tmp_path / "main.tenor", read(tmp_path / "media")) as made:
        tiers.add_tier(made, "mood", ["calm", "tense"])
        yield made


@pytest.fixture
def send(project):
    with ExitStack() as stack:
        yield lambda name: stack.enter_context(sent(project, name))


def moods(project):
    return [row[2:] for row in said(project) if row[1] != "transcript"]


def mark(project, who, start, end, text):
    editing.label(*at(project, who, "a.wav", start, end), text)


@pytest.mark.parametrize("name", ["A", ""])
def test_a_second_copy_does_not_bring_back_what_the_first_corrected(project, send, name):
    a = send("A")
    for start in (0, 2, 4, 6):
        mark(a, name, start, start + 1, "calm")
    assert merge_project(project, a.corpus, "Me") == (4, 0)
    b = send("B")
    mark(b, "B", 0, 1, "calm")
    mark(a, name, 0, 1, "tense")
    editing.delete(*at(a, name, "a.wav", 2, 3))
    editing.move(*at(a, name, "a.wav", 4, 5), 4.7, 5.7)
    editing.label(*at(a, name, "a.wav", 6, 7), "")
    proposal = propose_merge(project, a.corpus, "Me")
    assert [len(each.old) for each in proposal.differences if each.advised] == [1] * 4
    proposal.apply(project)
    assert not propose_merge(project, b.corpus, "Me").differences
    merge_project(project, b.corpus, "Me")
    assert moods(project) == [("A", 0, 1, "tense"), ("A", 4.7, 5.7, "calm"), ("B", 0, 1, "calm")]
    merge_project(b, project.corpus, "B")
    assert moods(b) == moods(project)
    assert propose_merge(project, a.corpus).empty and propose_merge(project, b.corpus).empty


@pytest.mark.parametrize("ours_last", [False, True])
def test_the_later_of_two_corrections_to_a_transcript_wins(project, send, ours_last):
    order = [(project, "ours"), (copy := send("B"), "theirs")]
    for each, text in order[:: -1 if ours_last else 1]:
        edits.set_values(each, [key_of(each, "a.wav")], "transcript", text)
    proposal = propose_merge(project, copy.corpus)
    assert [each.advised for each in proposal.differences] == [not ours_last]
    proposal.apply(project)
    assert [row[-1] for row in said(project)] == ["ours" if ours_last else "theirs", "three"]


@pytest.mark.parametrize("me", ["Me", ""])
def test_a_colleague_who_gave_no_name_of_their_own_replaces_none_of_mine(project, send, me):
    mark(project, me, 0, 1, "calm")
    mark(copy := send("B"), me, 0, 1, "tense")
    merge_project(project, copy.corpus, me)
    assert (me, 0, 1, "calm") in moods(project)
    if me:
        propose_merge(project, copy.corpus, me).apply(project, {0})
    assert (me or "B", 0, 1, "tense") in moods(project)


def test_names_that_changed_since_the_copy_was_sent_stand(project, send):
    mark(project, "Me", 0, 1, "calm")
    mark(copy := send("B"), "B", 2, 3, "calm")
    rename_class(project, "calm", "still", tier_name="feeling")
    merge_project(project, copy.corpus, "Me")
    assert list(project.corpus.by_tier) == ["transcript", "feeling"]
    assert moods(project) == [("B", 2, 3, "still"), ("Me", 0, 1, "still")]
    merge_project(copy, project.corpus, "B")
    assert moods(copy) == [("B", 2, 3, "calm"), ("Me", 0, 1, "calm")]


def test_a_removed_tier_neither_comes_back_nor_takes_a_colleagues_with_it(project, send):
    mark(project, "Me", 0, 1, "calm")
    copy = send("B")
    tiers.remove_tier(project, "mood")
    merge_project(project, copy.corpus, "Me")
    merge_project(copy, project.corpus, "B")
    assert "mood" not in project.corpus.by_tier and moods(copy) == [("Me", 0, 1, "calm")]


def test_an_undone_edit_does_not_return_from_a_copy_that_has_it(project, send):
    key = key_of(project, "a.wav")
    edits.set_values(project, [key], "transcript", "slip")
    copy = send("B")
    project.undo()
    assert propose_merge(project, copy.corpus).empty
    merge_project(copy, project.corpus)
    assert said(copy) == said(project)


def test_an_edit_is_later_than_what_it_has_seen_whatever_the_clock(project, send, monkeypatch):
    a = send("A")
    with monkeypatch.context() as patch:
        patch.setattr("time.time", lambda: 4e9)
        edits.set_values(a, [key_of(a, "a.wav")], "transcript", "from the future")
    merge_project(project, a.corpus)
    edits.set_values(project, [key_of(project, "a.wav")], "transcript", "after it")
    assert max(project.corpus.segments, key=lambda each: each.changed).text == "after it"


def test_a_copy_without_times_is_trusted_only_on_its_own_annotator(project, send):
    mark(project, "A", 0, 1, "calm")
    mark(project, "B", 0, 1, "calm")
    b = send("B")
    b.set_setting("annotator", "B")
    mark(b, "B", 0, 1, "tense")
    mark(project, "A", 0, 1, "tense")
    for each in (project, b):
        each.close()
        with closing(sqlite3.connect(each.path)) as db:
            db.executescript("DELETE FROM removals; UPDATE segments SET changed = 0, version = 0")
    with type(project)(project.path) as project:
        merge_project(project, read_project(b.path), "Me")
        assert moods(project) == [("A", 0, 1, "tense"), ("B", 0, 1, "tense")]
