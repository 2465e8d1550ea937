import shutil
import threading

import numpy as np
import pytest
from driving import LEFT
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QSpinBox
from support import DEMO, FIXTURES, tenor_json, write_csv

from tenor.core import evaluate, extract_features, load_model
from tenor.core.learning.fitting import Fitter
from tenor.core.project import edits
from tenor.gui.data.item_map import ItemMap
from tenor.gui.experiment import form
from tenor.gui.experiment.tab import Tab
from tenor.gui.widgets.pictures import ask_to_save


@pytest.fixture
def page(ui):
    ui.open_demo()
    return ui.page("Experiment")


def run(ui, page, button=None):
    ui.click(button or page.run_button)
    ui.settle()
    assert not page.banner.text()
    return page.results.outcome


def tab(ui, page, title):
    tabs = page.results.tabs
    number = [*map(tabs.tabText, range(tabs.count()))].index(title)
    ui.click(tabs.tabBar(), tabs.tabBar().tabRect(number).center())
    ui.settle()
    return tabs.currentWidget().findChild(Tab)


def choose_cell(ui, page, features, classifier="lda"):
    scores = page.results.scores
    key = next(k for k in page.results.outcome.keys if k.cell[:2] == (features, classifier))
    scores.scrollTo(index := scores.index_of(key))
    ui.click(scores.viewport(), scores.visualRect(index).center())
    ui.settle()
    assert scores.key() == key


def click_spot(ui, view, number):
    x, y, width, height = view.figure.spots[number].box
    ui.click(view.viewport(), QPoint(round(x + width / 2), round(y + height / 2)))
    ui.settle()


def turn_wheel(widget, turn, at):
    keys, phase = Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    steps, none = QPoint(0, turn), Qt.MouseButton.NoButton
    event = QWheelEvent(at, widget.mapToGlobal(at), QPoint(), steps, none, keys, phase, False)
    QApplication.sendEvent(widget, event)


def use_menu(ui, button, words):
    next(each for each in button.menu().actions() if words in each.text()).trigger()
    ui.settle()


def test_a_grid_saved_as_a_recipe_gives_the_same_numbers_on_the_command_line(ui, page, tmp_path):
    page.form.classifier.ticks["forest"].trigger()
    page.form.fusion.ticks["weighted"].trigger()
    ui.click(page.form.more_button)
    for box in (page.form.pick, page.form.random):
        box.setFocus()
        ui.press("Space")
    page.form.numbers["trees"].setValue(9)
    ui.until(page.estimate.text)
    assert page.estimate.text().startswith("18 cells, about")
    outcome = run(ui, page)
    ui.will_pick(tmp_path / "mine.toml")
    use_menu(ui, page.form.recipe_menu, "Save")
    found = tenor_json("evaluate", "demo", "--recipe", tmp_path / "mine.toml")
    assert found["results"] == outcome.to_dict()["results"] and len(found["results"]) == 18
    assert "Chosen in the folds" in page.results.confusion.standing.text()
    made = page.form.design()
    page.form.set_design(made)
    assert page.form.design() == made


def test_a_recipe_is_opened_and_a_bad_one_explained(ui, page, tmp_path):
    ui.will_pick(FIXTURES / "v1/recipe.toml")
    use_menu(ui, page.form.recipe_menu, "Open")
    wanted = evaluate("demo", recipe=FIXTURES / "v1/recipe.toml").to_dict()
    assert run(ui, page).to_dict() == wanted
    (tmp_path / "bad.toml").write_text("trees = 'many'")
    ui.will_pick(tmp_path / "bad.toml")
    use_menu(ui, page.form.recipe_menu, "Open")
    assert "bad.toml: trees must be" in page.banner.text() and page.form.custom.isVisible()
    ui.choose(page.form.recipes, "Atmaja 2020")
    assert page.form.target.currentText() == "arousal and valence"


def test_auto_is_one_button_and_its_result_becomes_a_model(ui, page, tmp_path, monkeypatch):
    real = form.load_design
    monkeypatch.setattr(form, "load_design", lambda p: real(p).changed(features=["mrcg", "words"]))
    run(ui, page, page.auto_button)
    assert page.result().cell.features == "auto"
    ui.will_pick(tmp_path / "auto.tenormodel")
    ui.click(page.results.exports.use_model)
    ui.settle()
    model = load_model(tmp_path / "auto.tenormodel")
    assert (model.cell.features, model.score["uar"]) == ("mrcg", page.result().uar)


def test_cancel_keeps_finished_cells_and_resume_does_the_rest(ui, page, monkeypatch):
    gate, fits, real = threading.Event(), [], Fitter.fit

    def held(self, cell):
        while cell.classifier == "bayes" and not gate.wait(0.01):
            self.training.check()
        fits.append(cell.classifier)
        return real(self, cell)

    monkeypatch.setattr(Fitter, "fit", held)
    page.form.classifier.ticks["bayes"].trigger()
    ui.click(page.run_button)
    ui.until(lambda: page.results.outcome and len(page.results.outcome.done) == 3)
    ui.click(page.run_button)
    assert page.run_button.text() == "Resume" and page.results.exports.export.isEnabled()
    ui.until(lambda: not page.job.worker.is_alive())
    gate.set()
    fits.clear()
    assert run(ui, page).finished and set(fits) == {"bayes"}
    assert tab(ui, page, "History").runs.texts.rowCount() == 1


def test_errors_can_be_explored_heard_and_exported(ui, page, room, tmp_path):
    results = page.results
    run(ui, page)
    choose_cell(ui, page, "mrcg")
    ui.click((matrix := results.confusion.matrix).viewport(), matrix.box(0, 0).center().toPoint())
    ui.settle()
    assert len(results.clips.model.rows) == page.result().confusion.counts[0, 0]

    view, heard = (venn := tab(ui, page, "Venn")).view, 0
    for number in range(len(view.figure.spots)):
        click_spot(ui, view, number)
        heard += len(results.clips.model.rows)
    assert heard == 63 and "UAR of A minus B" in venn.gaps.text()
    use_menu(ui, results.exports.export, "Copy")
    assert f"MRCG\t{100 * page.result().uar:.1f}" in QApplication.clipboard().text()
    click_spot(ui, view, 0)
    ui.click(results.clips.play_all)
    ui.until(lambda: ui.session.player.position())
    ui.will_pick(tmp_path / "venn.png")
    use_menu(ui, results.exports.export, "PNG")
    assert QImage(str(tmp_path / "venn.png")).width() == 1920

    tab(ui, page, "Speakers").view.setFocus()
    ui.press("Down")
    ui.settle()
    assert results.clips.title.text() == "Errors where speaker is cori"
    for title in ("Learning curve", "Bands"):
        ui.click((probe := tab(ui, page, title)).start)
        ui.settle()
        assert probe.view.chart
    ui.will_pick(tmp_path / "all.x")
    use_menu(ui, results.exports.export, "Everything")
    assert "Learning curve" in (tmp_path / "all.x/report.html").read_text("utf-8")
    choose_cell(ui, page, "words")
    assert not probe.start.isEnabled() and "MRCG" in probe.start.toolTip()


def test_a_doubted_label_opens_in_annotate_and_changing_it_marks_the_result(ui, page):
    project = ui.session.project
    run(ui, page)
    choose_cell(ui, page, "mrcg")
    result = page.result()
    item = result.setup.items[result.items_in(2, 2)[0]]
    (old,) = project.corpus.by_tier["arousal"][item.recordings[0]]
    ui.session.edit(lambda p: p.edit("Spoil", [old], [old._replace(text="low")]))
    ui.settle()
    assert "1 label changed" in page.results.stale.text()
    run(ui, page)
    assert not page.results.stale.isVisible()
    choose_cell(ui, page, "mrcg")
    mistakes, opened = tab(ui, page, "Label check"), []
    assert mistakes.table.texts.rows[0][0] == item.name
    ui.session.revealed.connect(lambda *where: opened.append(where))
    ui.click(mistakes.open)
    assert opened == [(item.recordings[0], None, None)] and ui.window.rail["Annotate"].isChecked()


def test_history_reopens_a_run_and_sets_two_side_by_side(ui, page):
    first = run(ui, page).to_dict()
    ui.click(page.form.sets.boxes["words"])
    run(ui, page)
    history = tab(ui, page, "History")
    history.runs.setFocus()
    ui.press("Ctrl+A")
    ui.click(history.compare)
    ui.settle()
    assert history.pair.isVisible() and history.pair.texts.rows[0][1].startswith("3 methods")
    ui.click(history.back)
    ui.click(history.runs.viewport(), QPoint(9, history.runs.rowViewportPosition(1) + 9))
    ui.click(history.open)
    ui.settle()
    assert page.results.outcome.to_dict() == first and page.result().finished
    ui.click(tab(ui, page, "History").runs.viewport(), QPoint(9, 9))
    ui.click(history.delete)
    ui.answer("Delete")
    ui.settle()
    assert history.runs.texts.rowCount() == 1


def test_the_last_run_is_shown_and_heard_after_the_project_and_its_media_move(ui, tmp_path):
    shutil.copytree(DEMO, tmp_path / "old")
    ui.open_folder(tmp_path / "old")
    page = ui.page("Experiment")
    page.form.sets.choose(["librosa"])
    before, path = run(ui, page).to_dict(), ui.session.project.path
    ui.open_demo()
    (tmp_path / "old").rename(tmp_path / "new")
    ui.window.opener.open(shutil.move(path, tmp_path / "moved.tenor"))
    ui.settle()
    places = {k: tmp_path / "new" / r.name for k, r in ui.session.corpus.recordings.items()}
    ui.session.edit(edits.relink, places)
    assert ui.page("Experiment").results.outcome.to_dict() == before
    page.results.confusion.matrix.setFocus()
    ui.press("Down")
    ui.settle()
    items = [item for item, _ in page.results.clips.model.rows]
    assert items and all(i.spans[0].path.is_file() and i.value("transcript") for i in items)
    ui.will_pick(tmp_path / "m.tenormodel")
    ui.click(page.results.exports.use_model)
    ui.settle()
    assert load_model(tmp_path / "m.tenormodel").score["uar"] == before["results"][0]["uar"]


def test_classifiers_are_ticked_and_run_by_keys_alone(ui, page):
    page.form.classifier.setFocus()
    ui.press("Space")
    menu = page.form.classifier.menu
    ui.until(menu.isVisible)
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Space, Qt.Key.Key_Escape):
        QTest.keyClick(menu, key)
    assert page.form.classifier.currentText() == "LDA, Linear SVM"
    page.run_button.setFocus()
    ui.press("Space")
    ui.settle()
    assert len(page.results.outcome.done) == 6


def test_tab_goes_round_the_page_in_reading_order(ui, page):
    assert ui.window.focusWidget() is page.run_button
    run(ui, page)
    venn = tab(ui, page, "Venn")
    page.run_button.setFocus()
    stops = []
    for _ in range(45):
        ui.press("Tab")
        stops.append(QApplication.focusWidget())
    form, results = page.form, page.results
    wanted = [results.scores, venn.circles[0], venn.view, results.clips.view, form.recipes]
    places = [
        *map(stops.index, [*wanted, form.sets.boxes["mrcg"], form.sets.more, page.run_button])
    ]
    assert places == sorted(places)


def test_my_own_table_and_another_corpus(ui, page, tmp_path):
    extract_features("demo", "librosa").save(tmp_path / "Own.csv")
    ui.will_pick(tmp_path / "Own.csv")
    ui.click(page.form.sets.add_table)
    own = next(r for k, r in run(ui, page).done.items() if k.cell.features.startswith("table:"))
    assert own.uar == evaluate("demo", features="librosa").results[0].uar
    page.form.sets.choose(["librosa"])
    rows = [[DEMO / f"story-0{i}.opus", "calm" if i % 2 else "high"] for i in range(1, 9)]
    ui.will_pick(write_csv(tmp_path / "other.csv", [["file", "mood"], *rows]))
    ui.click(page.form.cross)
    ui.click(ui.dialog().file)
    ui.answer("Use")
    assert "fewer than two classes" in ui.dialog().banner.text()
    ui.dialog().names["calm"].selectAll()
    ui.type(ui.dialog().names["calm"], "low")
    ui.answer("Use")
    (result,) = run(ui, page).results
    assert (result.classes, result.confusion.total) == (["low", "high"], 8)
    assert "repeat held-out audio" in page.results.confusion.notes.text()


def test_the_map_is_lassoed_and_heard(ui, room, qtbot, tmp_path):
    ui.open_demo()
    qtbot.addWidget(view := ItemMap(ui.session))
    view.resize(800, 400)
    view.show()
    chosen = []
    view.selected.connect(chosen.append)
    ui.click(view.draw)
    ui.settle()
    plot, places = view.plot, view.plot.places()
    assert list(plot.colours) == ["low", "medium", "high"]
    qtbot.mousePress(plot.viewport(), LEFT, pos=QPoint(1, 1))
    for x, y in ((250, 1), (250, plot.height() - 1)):
        qtbot.mouseMove(plot.viewport(), QPoint(x, y))
    qtbot.mouseRelease(plot.viewport(), LEFT, pos=QPoint(1, plot.height() - 1))
    wanted = [
        item.recordings[0] for item, (x, _) in zip(view.atlas.items, places, strict=True) if x < 250
    ]
    assert chosen == [wanted] and len(view.clips.model.rows) == len(wanted) > 0
    ui.click(plot.viewport(), QPoint(*places[5].round().astype(int).tolist()))
    ui.until(lambda: ui.session.player.position())
    assert chosen[-1] == list(view.atlas.items[5].recordings)
    assert plot.tip_at(QPointF(*places[5])).startswith(view.atlas.items[5].name)
    turn_wheel(plot.viewport(), 240, QPointF(*places[5]))
    assert np.ptp(plot.places()[:, 0]) > 1.2 * np.ptp(places[:, 0])
    qtbot.mouseDClick(plot.viewport(), LEFT)
    assert np.abs(plot.places() - places).max() < 1
    ui.will_pick(picture := tmp_path / "map.png")
    ask_to_save(plot)
    ui.until(picture.exists)
    image = QImage(str(picture))
    assert image.pixelColor(*(3 * places[0]).round().astype(int)).saturation() > 100
    view.close()


def test_the_wheel_scrolls_the_panel_and_changes_no_choice(ui):
    ui.open_demo()
    page = ui.page("Experiment")
    controls = [*page.findChildren(QComboBox), *page.findChildren(QSpinBox)]

    def values():
        return [e.value() if isinstance(e, QSpinBox) else e.currentIndex() for e in controls]

    before = values()
    for each in controls:
        turn_wheel(each, -120, QPointF(4, 4))
    assert len(controls) > 8 and values() == before


def test_eight_classes_under_a_long_table_keep_their_counts_and_their_method(ui, tmp_path):
    rows = [[f"w{i % 8} t{i % 5}", f"class {i % 8}", i // 16, i % 3] for i in range(96)]
    write_csv(tmp_path / "labels.csv", [["transcript", "mood", "speaker", "room"], *rows])
    ui.open_folder(tmp_path)
    table = "[[table]]\nclassifier = ['lda', '1nn']\nseed = {}\n"
    (tmp_path / "r.toml").write_text("target = 'mood'\n" + "".join(map(table.format, range(8))))
    page = ui.page("Experiment")
    assert "Unseen room" in (offered := [*map(page.form.split.itemText, range(20))])
    assert "Unseen mood" not in offered and not page.form.fusion.isVisible()
    page.form.choose_recipe(tmp_path / "r.toml")
    last = run(ui, page).keys[-1]
    scores, confusion = page.results.scores, page.results.confusion
    scores.choose(last)
    ui.settle()
    assert scores.viewport().rect().contains(scores.visualRect(scores.index_of(last)))
    assert confusion.method.text().startswith("Words, 1-NN")
    assert confusion.matrix.figure.svg.count(">12<") == 8
    assert confusion.matrix.box(7, 7).bottom() < confusion.matrix.height()
    assert ui.window.height() == 720
