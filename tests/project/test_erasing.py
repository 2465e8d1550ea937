import shutil
import sqlite3
from contextlib import closing

import pytest
from support import FIXTURES

from tenor.core import evaluate, open_data
from tenor.core.experiments.storage import History
from tenor.core.features.cache import Cache
from tenor.core.feedback.library import delete_recording, erase_copies, reviewed
from tenor.core.formats.projects import new_project
from tenor.core.project.edits import relink, remove_recordings
from tenor.core.project.store import Project
from tenor.core.reports.findings import Findings
from tenor.core.reports.report import report_html


def test_deleting_a_recording_takes_its_words_out_of_stored_runs(tmp_path, empty_cache):
    with new_project(tmp_path / "a.tenor", open_data("demo")) as project:
        history, before = History(project), evaluate(project.corpus, features="words")
        history.add(before)
        gone = next(iter(project.corpus.recordings.values()))
        words = before.results[0].setup.items[0].value("transcript")
        erase_copies(project, gone)
        delete_recording(project, gone)
        after = history.load(before.began)
    assert after.results[0].uar == before.results[0].uar
    held = repr(after.results[0].setup.items) + report_html(Findings(after, after.headline()))
    held += project.path.read_bytes().decode(errors="ignore")
    assert "story-02.opus" in held
    assert gone.name not in held and words not in held


def cached_rows(folder):
    with closing(sqlite3.connect(folder / "features.sqlite")) as db:
        return db.execute("SELECT count(*) FROM features").fetchone()[0]


@pytest.mark.parametrize("relinked", [False, True])
def test_deleting_a_renamed_recording_takes_its_features_out_of_the_cache(
    tmp_path, empty_cache, relinked
):
    folder = shutil.copytree(FIXTURES / "v1", tmp_path / "v1")
    with Project(folder / "demo.tenor") as project:
        evaluate(project.corpus, target="arousal", features="mrcg", split="random:2")
        before, gone = cached_rows(empty_cache), next(iter(project.corpus.recordings.values()))
        moved = gone.file.rename(folder / "renamed.opus")
        if relinked:
            relink(project, {gone.id: moved})
        erase_copies(project, project.corpus.recordings[gone.id])
    assert cached_rows(empty_cache) == before - 1 and moved.exists()


def test_a_fit_made_before_a_file_was_renamed_is_deleted_with_it(tmp_path, empty_cache):
    folder = shutil.copytree(FIXTURES / "v1", tmp_path / "v1")
    with Project(folder / "demo.tenor") as project:
        gone = next(iter(project.corpus.recordings.values()))
        with closing(Cache()) as cache:
            cache.digest(gone.file)
            cache.put_fit("fit", {"words": "private"}, [gone.file])
        relink(project, {gone.id: gone.file.rename(folder / "renamed.opus")})
        erase_copies(project, project.corpus.recordings[gone.id])
    assert not list((empty_cache / "fits").iterdir())


def test_a_removed_recordings_review_goes_once_undo_cannot_bring_it_back(tmp_path):
    with Project(path := shutil.copy(FIXTURES / "v2/demo.tenor", tmp_path / "a.tenor")) as project:
        remove_recordings(project, reviewed(project))
        assert b"amitriptyline" in path.read_bytes()
        killed = shutil.copy(path, tmp_path / "killed.tenor")
    with Project(killed) as project:
        assert all(b"amitriptyline" not in each.read_bytes() for each in (path, killed))
        assert History(project).runs()
