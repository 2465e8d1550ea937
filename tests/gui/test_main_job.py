import os
import shutil
import subprocess
import sys
import time

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit
from study import key_of, rename_class, said, write_table
from support import DEMO, ROOT, write_csv

from tenor.core import evaluate
from tenor.core.project.edits import remove_recordings
from tenor.core.project.store import Project, read_project


def cell(page, row, column):
    return page.model.index(row, column).data()


def test_three_clicks_lead_from_a_folder_to_a_full_matrix(ui, emodb):
    ui.will_pick(emodb)
    ui.click(ui.window.page("Start").folder)
    assert "535 recordings, 10 speakers. emotion: anger 127" in ui.dialog().summary.text()
    ui.answer("Import")
    ui.settle()
    data = ui.window.page("Data")
    assert data.timeline.chunks.map.values.shape[0] == 1
    wanted = evaluate(emodb).results[0]
    ui.click(data.run)
    ui.until(lambda: (done := ui.window.page("Experiment").result()) and done.finished)
    assert (
        ui.window.page("Experiment").result().confusion.counts.tolist()
        == wanted.confusion.counts.tolist()
    )


def test_the_import_dialog_takes_a_pattern_and_a_corrected_column(ui, tmp_path):
    for i, name in enumerate(["ann-sad-1", "bo-glad-1", "odd"], 1):
        shutil.copy(DEMO / f"story-0{i}.opus", tmp_path / f"{name}.opus")
    ui.will_pick(tmp_path)
    ui.click(ui.window.page("Start").folder)
    dialog = ui.dialog()
    ui.choose(dialog.layouts, "File names, by my own pattern")
    ui.type(dialog.pattern, "{who}-{mood")
    assert "not a field" in ui.dialog().banner.text()
    assert not dialog.yes.isEnabled()
    ui.type(dialog.pattern, "}-*")
    ui.choose(ui.dialog().meanings[1], "speaker")
    assert "2 speakers. mood: glad 1, sad 1, unlabelled 1" in ui.dialog().summary.text()
    assert dialog.problems.item(0).text().startswith("odd.opus")
    ui.answer("Import")
    ui.settle()
    assert list(read_project(ui.session.project.path).by_tier) == ["speaker", "mood"]


def test_speakers_are_typed_down_the_table_and_the_folder_leads_back_to_them(ui, tmp_path):
    for i in (1, 2, 3):
        shutil.copy(DEMO / f"story-0{i}.opus", tmp_path)
    ui.open_folder(tmp_path)
    data, path = ui.window.page("Data"), ui.session.project.path
    assert data.begin.isVisible() and not data.run.isVisible()
    ui.press("Return")
    for name in ("007", "NA", "<b>"):
        ui.type(data.table.focusWidget(), name[0])
        ui.settle()  # The row above arrives while this one is being typed.
        ui.type(data.table.focusWidget(), name[1:])
        ui.press("Return")
        ui.until(lambda: name in ui.session.corpus.texts("speaker") and data.table.hasFocus())  # noqa: B023
        data.refresh()
    ui.open_demo()
    ui.window.opener.open(tmp_path)
    ui.answer("Open it")
    ui.settle()
    assert ui.session.project.path == path
    assert [cell(data, row, 2) for row in range(3)] == ["007", "NA", "<b>"]


def test_a_double_click_opens_a_recent_project_once(ui):
    ui.open_demo()
    path = ui.session.project.path
    ui.session.use(Project.create(path.with_name("other.tenor")))
    start = ui.page("Start")
    for signal in (start.recent.itemClicked, start.recent.itemActivated):
        signal.emit(start.recent.item(1))
        time.sleep(0.2)
    ui.settle()
    assert (start.banner.text(), ui.session.project.path) == ("", path)


def test_a_bad_file_is_explained_on_the_start_page(ui, tmp_path):
    (tmp_path / "x.tenor").write_text("not a project")
    ui.will_pick(tmp_path / "x.tenor")
    ui.click((start := ui.window.page("Start")).file)
    ui.settle()
    assert "x.tenor" in start.banner.text() and start.banner.isVisible()


def test_filter_edit_in_bulk_undo_and_reopen(ui):
    ui.open_demo()
    data = ui.window.page("Data")
    assert "synthetic" in data.banner.text()
    ui.choose(data.filters.choices["speaker"], "cori")
    ui.settle()
    data.table.setFocus()
    ui.press("Ctrl+A")
    ui.click(data.set_value)
    column, value = ui.dialog().findChildren(QLineEdit)
    column.selectAll()
    ui.type(column, "room")
    ui.type(value, "<b>=1+1")
    ui.answer("Set")
    ui.settle()
    assert cell(data, 20, 2 + data.model.tiers.index("room")) == "<b>=1+1"
    assert len(read_project(ui.session.project.path).by_tier["room"]) == 21
    ui.click(data.remove)
    ui.settle()
    assert len(ui.session.corpus.recordings) == 42
    ui.press("Ctrl+Z")
    assert len(ui.session.corpus.recordings) == 63
    assert ui.page("Start").recent.item(0).text() == "Demo"


def test_the_timeline_zooms_pans_plays_and_changes_its_picture(ui, room):
    ui.open_demo()
    timeline = ui.window.page("Data").timeline
    canvas = timeline.canvas
    assert list(canvas.borders)[:3] == [0, 5, 10]
    pictures = set()
    for i in range(timeline.view.count()):
        ui.choose(timeline.view, timeline.view.itemText(i))
        pictures.add(bytes(canvas.grab().toImage().copy().constBits()))
    assert len(pictures) == 5
    timeline.features.setCurrentText("No chunks")  # Arrows would pass sets that need a download.
    at = QPointF(canvas.axis.x(6), 20)

    def wheel(keys):
        phase = Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(
            at, at, QPoint(), QPoint(0, 360), Qt.MouseButton.NoButton, keys, phase, False
        )
        QApplication.sendEvent(canvas, event)

    wheel(Qt.KeyboardModifier.NoModifier)
    assert canvas.end - canvas.start < canvas.seconds * 0.6
    assert abs(canvas.axis.x(6) - at.x()) < 1
    start = canvas.start
    wheel(Qt.KeyboardModifier.ShiftModifier)
    assert canvas.start < start
    ui.click(canvas, QPoint(round(canvas.axis.x(4)), 20))
    ui.press("Space")
    ui.until(lambda: canvas.time > 4.3)
    ui.press("Space")
    assert not timeline.playing and canvas.time < 8


def test_problems_are_listed_and_moved_files_are_found(ui, tmp_path):
    (media := tmp_path / "old").mkdir()
    shutil.copy(DEMO / "story-01.opus", media)
    (media / "empty.wav").touch()
    write_csv(media / "labels.csv", [["file", "label"], ["empty.wav", "a"], ["story-01.opus", "b"]])
    ui.open_folder(media)
    data = ui.window.page("Data")
    assert (
        data.counts.problems.text() == data.timeline.banner.text() == "empty.wav: the file is empty"
    )
    media.rename(tmp_path / "new")
    ui.session.changed.emit()
    ui.settle()
    ui.will_pick(tmp_path / "new")
    ui.click(data.counts.relink)
    ui.settle()
    assert all(each.file.is_file() for each in ui.session.corpus.recordings.values())


def test_cancel_in_the_status_bar_stops_a_job_and_its_results(ui):
    steps = []

    def work(progress):
        while True:
            progress("Counting", 1, 2)
            time.sleep(0.005)
            yield

    job = ui.session.jobs.start("Counting", work, stepped=steps.append, failed=steps.append)
    ui.until(ui.window.status.cancel.isVisible)
    ui.click(ui.window.status.cancel)
    seen = len(steps)
    ui.until(lambda: not job.worker.is_alive())
    QApplication.processEvents()
    assert len(steps) == seen > 0


def test_the_window_opens_without_the_heavy_libraries():
    code = (
        "import sys; from tenor.gui.app import application, Window; app = application(); Window();"
        "print({'sklearn', 'numba', 'onnxruntime', 'torch', 'av', 'scipy'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, cwd=ROOT, env=os.environ
    )
    assert done.stdout.strip() == "set()", done.stderr


def test_sorting_and_searching_keep_the_chosen_recording(ui):
    ui.open_demo()
    data = ui.window.page("Data")
    header = data.table.horizontalHeader()
    ui.click(header.viewport(), QPoint(header.sectionViewportPosition(1) + 15, 8))
    ui.settle()
    lengths = [cell(data, row, 1) for row in range(63)]
    assert lengths == sorted(lengths) and lengths[0] < lengths[-1]
    assert data.timeline.recording.name == "story-01.opus"
    ui.type(data.filters.search, "BIRTHDAY")
    ui.settle()
    assert 0 < data.model.rowCount() < 9 and "birthday" in data.model.index(0, 5).data(
        Qt.ItemDataRole.EditRole
    )


def test_a_lasso_on_the_map_selects_in_the_table(ui):
    ui.open_demo()
    data = ui.window.page("Data")
    ui.click(data.tabs.tabBar(), data.tabs.tabBar().tabRect(1).center())
    ui.click(data.map.draw)
    ui.settle()
    plot = data.map.plot
    half, foot = plot.width() // 2, plot.height() - 1
    QTest.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(1, 1))
    for corner in (QPoint(half, 1), QPoint(half, foot), QPoint(1, foot)):
        QTest.mouseMove(plot.viewport(), corner)
    QTest.mouseRelease(plot.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(1, foot))
    assert (
        1 < len(data.table.selectionModel().selectedRows()) == len(data.map.clips.model.rows) < 63
    )


def test_adding_the_rest_keeps_edits_and_asks_about_a_changed_table(ui, tmp_path):
    rows = ["a.wav,sad,1", "b.wav,sad,1", "c.wav,glad,2"]
    write_table(tmp_path, *rows, header="file,mood,room")
    ui.window.opener.open(tmp_path)
    ui.choose(ui.dialog().meanings[2], "leave out")
    ui.answer("Import")
    ui.settle()
    ui.session.edit(rename_class, "sad", "low")
    ui.session.edit(remove_recordings, [key_of(ui.session.project, "b.wav")])
    write_table(tmp_path, *rows, "d.wav,sad,2", header="file,mood,room")
    ui.window.opener.open(tmp_path)
    ui.answer("Open it, and add the rest")
    ui.answer("Import")
    ui.settle()

    def moods():
        return {row[0]: row[-1] for row in said(ui.session.project)}

    assert moods() == {"a.wav": "low", "c.wav": "glad", "d.wav": "low"}
    write_table(
        tmp_path, "a.wav,glad,1", rows[1], "c.wav,sad,2", "d.wav,sad,2", header="file,mood,room"
    )
    ui.window.opener.open(tmp_path)
    ui.answer("Open it")
    table = ui.dialog().table
    cells = [table.model().index(1, column) for column in range(5)]
    assert [each.data() for each in cells] == [
        "c.wav",
        "mood",
        "glad",
        "low",
        "Changed in the file",
    ]
    ui.click(table.viewport(), table.visualRect(cells[0]).center())
    ui.answer("Apply")
    assert moods() == {"a.wav": "low", "c.wav": "low", "d.wav": "low"}
    ui.press("Ctrl+Z")
    assert moods()["c.wav"] == "glad"
