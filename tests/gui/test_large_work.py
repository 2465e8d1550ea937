"""What keeps the window responsive with a large corpus."""

import gc
import threading

from tenor.core.learning.dataset import Dataset
from tenor.core.project.edits import set_values
from tenor.core.project.store import read_project
from tenor.gui import session


def test_a_finished_run_frees_its_features_without_the_collector(ui):
    gc.unfreeze()
    gc.collect()
    before = {id(each) for each in gc.get_objects() if type(each) is Dataset}
    ui.window._collector._timer.stop()
    ui.open_demo()
    ui.click(ui.window.page("Data").run)
    ui.until(lambda: (result := ui.window.page("Experiment").result()) and result.finished)
    ui.settle()
    ui.session.jobs.wait(10)
    assert {id(each) for each in gc.get_objects() if type(each) is Dataset} <= before


def test_an_edit_during_a_long_one_waits_its_turn_and_both_can_be_undone(ui, monkeypatch):
    monkeypatch.setattr(session, "_MANY_RECORDS", 10)
    ui.open_demo()
    before, written, release = ui.session.corpus, threading.Event(), threading.Event()
    first, *_ = keys = list(before.recordings)

    def slowly(project):
        set_values(project, keys, "room", "kitchen")
        written.set()
        release.wait(30)

    ui.session.long_edit(slowly)
    written.wait(30)
    assert ui.session.corpus is before
    threading.Timer(0.1, release.set).start()
    assert ui.session.edit(set_values, [first], "room", "hall")
    stored = read_project(ui.session.project.path).texts("room")
    assert stored == {"kitchen": len(keys) - 1, "hall": 1}
    ui.press("Ctrl+Z", "Ctrl+Z")
    ui.settle()
    assert not ui.session.corpus.tier("room")
    assert not read_project(ui.session.project.path).tier("room")
