import shutil
import subprocess
import sys

import pytest
from study import at, key_of, proposed, read, rename_class, said, silence, write_table
from support import FIXTURES

from tenor.core import TenorError
from tenor.core.annotation import editing, tiers
from tenor.core.formats.annotations import exchange
from tenor.core.formats.finder import find_moved
from tenor.core.formats.projects import earlier_project, new_project
from tenor.core.project import edits
from tenor.core.project.imports import add_corpus
from tenor.core.project.store import Project

TIMED = "file,start,end,mood"


@pytest.fixture
def folder(tmp_path):
    write_table(tmp_path / "media", "a.wav,sad", "b.wav,sad", "c.wav,glad")
    return tmp_path / "media"


@pytest.fixture
def project(folder):
    with new_project(folder.with_name("p.tenor"), read(folder)) as made:
        yield made


def differences(proposal):
    return [
        (d.recording.name, [s.text for s in d.old], [s.text for s in d.new])
        for d in proposal.differences
    ]


def test_adding_the_rest_keeps_every_kind_of_edit(tmp_path):
    rows = ["a.wav,0,2,sad", "a.wav,3,5,glad", "b.wav,0,2,sad", "c.wav,0,2,glad", "c.wav,4,6,sad"]
    write_table(folder := tmp_path / "media", *rows, header=TIMED)
    (tmp_path / "c.txt").write_text("6.5\t7.5\t[tier: mood] calm")
    with new_project(tmp_path / "p.tenor", read(folder)) as project:
        exchange.apply(project, exchange.read_for(project.corpus, [tmp_path / "c.txt"]))
        editing.move(*at(project, "", "a.wav", 0, 2), 0.5, 2.5)
        editing.label(*at(project, "", "a.wav", 3, 5), "")
        editing.delete(*at(project, "", "c.wav", 0, 2))
        edits.remove_recordings(project, [key_of(project, "b.wav")])
        rename_class(project, "sad", "low", tier_name="feeling")
        before = said(project)
    write_table(folder, *rows, "d.wav,1,2,sad", header=TIMED)
    assert earlier_project(folder.iterdir(), [project.path]).lacking == 1
    with Project(project.path) as project:
        proposal = proposed(project, folder, insist=True)
        assert (proposal.differences, proposal.withheld) == ([], 1)
        proposal.apply(project)
        assert said(project) == [*before, ("d.wav", "feeling", "", 1, 2, "low")]
        assert [row[-1] for row in before] == ["low", "low", "calm"]
        assert list(project.corpus.by_tier) == ["feeling"]


def test_a_changed_table_replaces_only_what_the_user_accepts(project, folder):
    edits.set_values(project, [key_of(project, "c.wav")], "mood", "mine")
    write_table(folder, "a.wav,calm", "b.wav,", "c.wav,tense")
    before = said(project)
    add_corpus(project, read(folder))
    assert said(project) == before
    proposal = proposed(project, folder)
    assert differences(proposal) == [
        ("a.wav", ["sad"], ["calm"]),
        ("b.wav", ["sad"], []),
        ("c.wav", ["mine"], ["tense"]),
    ]
    proposal.apply(project, {0})
    assert [row[-1] for row in said(project)] == ["calm", "sad", "mine"]
    assert proposed(project, folder).empty
    project.undo()
    assert len(proposed(project, folder).differences) == 3
    project.redo()
    write_table(folder, "a.wav,sad", "b.wav,", "c.wav,tense")
    assert differences(proposed(project, folder)) == [("a.wav", ["calm"], ["sad"])]


def test_a_named_annotators_label_stays_beside_an_accepted_change(project, folder):
    edits.set_values(project, [key_of(project, "a.wav")], "mood", "mine", "Ann")
    write_table(folder, "a.wav,calm", "b.wav,sad", "c.wav,glad")
    proposed(project, folder).apply(project, {0})
    assert [(row[2], row[-1]) for row in said(project)[:2]] == [("", "calm"), ("Ann", "mine")]


def test_what_was_removed_is_offered_back_when_nothing_else_is_new(project, folder):
    whole = said(project)
    edits.remove_recordings(project, [key_of(project, "a.wav")])
    tiers.remove_tier(project, "mood")
    assert proposed(project, folder).empty
    proposal = proposed(project, folder, insist=True)
    assert not any(each.advised for each in proposal.differences)
    proposal.apply(project, range(len(proposal.differences)))
    assert said(project) == whole


def test_a_new_column_and_a_filled_cell_are_simply_added(project, folder):
    write_table(folder, "a.wav,sad,1", "b.wav,sad,", "c.wav,glad,", header="file,mood,room")
    assert add_corpus(project, read(folder)) == (1, 0)
    write_table(folder, "a.wav,sad,1", "b.wav,sad,2", "c.wav,glad,", header="file,mood,room")
    assert add_corpus(project, read(folder)) == (1, 0)


def test_a_moved_folder_is_not_imported_twice(project, folder):
    before = said(project)
    add_corpus(project, read(folder.rename(folder.with_name("elsewhere"))))
    assert said(project) == before
    assert all(each.file.is_file() for each in project.corpus.recordings.values())


def test_a_row_put_above_texts_without_sound_adds_one_text(tmp_path):
    table = tmp_path / "labels.csv"
    table.write_text("text,mood\nso good,glad\nso bad,sad")
    with new_project(tmp_path / "p.tenor", read(table)) as project:
        table.write_text("text,mood\nso so,calm\nso good,glad\nso bad,sad")
        proposal = proposed(project, table)
        assert not proposal.differences and proposal.apply(project) == (2, 0)
        assert len({each.name for each in project.corpus.recordings.values()}) == 3


def test_edits_from_before_format_3_are_not_undone(tmp_path):
    shutil.copytree(FIXTURES / "v1", tmp_path, dirs_exist_ok=True)
    clear = "DELETE FROM segments WHERE id = (SELECT min(id) FROM segments WHERE tier = 'valence')"
    code = f"import sqlite3; db = sqlite3.connect('demo.tenor'); db.execute({clear!r}); db.commit()"
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    with Project(tmp_path / "demo.tenor") as project:
        before = said(project)
        proposal = proposed(project, tmp_path / "labels.csv")
        assert [each.tier for each in proposal.differences] == ["valence"]
        proposal.apply(project)
        assert said(project) == before


def test_a_namesake_of_another_length_is_not_relinked(project, folder):
    moved = folder.rename(folder.with_name("elsewhere"))
    silence(moved / "b.wav", 5)
    (moved / "c.wav").write_text("not sound")
    assert list(find_moved(project.corpus, moved).values()) == [moved / "a.wav"]


def test_another_home_does_not_get_round_the_lock(project, tmp_path, monkeypatch):
    monkeypatch.setenv("TENOR_HOME", str(tmp_path / "other"))
    with pytest.raises(TenorError, match="open in another"):
        Project(project.path)
    project.close()
    assert sorted(each.name for each in tmp_path.glob("*tenor*")) == ["p.tenor"]


def test_a_killed_import_leaves_no_project(folder):
    code = """if True:
        import os, pathlib, sys
        from tenor.core import open_data
        from tenor.core.formats.projects import new_project
        from tenor.core.project.database import Database
        Database.write = lambda *_, **__: os._exit(9)
        new_project(pathlib.Path("p.tenor"), open_data("."))
    """
    assert subprocess.run([sys.executable, "-c", code], cwd=folder).returncode == 9
    assert not (folder / "p.tenor").exists()
    with new_project(folder / "p.tenor", read(folder)) as project:
        assert len(said(project)) == 3
