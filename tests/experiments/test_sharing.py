"""What leaves Tenor, and what stays behind in a stored run."""

import csv
import io
import json
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from support import DEMO, FIXTURES, result_on, write_csv

from tenor.core import evaluate, extract_features, open_data
from tenor.core.experiments.analysis import attributes, changed_labels, venn
from tenor.core.experiments.revisit import experiment_for
from tenor.core.experiments.storage import History, from_bytes, to_bytes
from tenor.core.experiments.stored_items import linked, stored
from tenor.core.formats.projects import new_project
from tenor.core.reports.drawing import Room
from tenor.core.reports.exports import export_all
from tenor.core.reports.figures import confusion_figure
from tenor.core.reports.findings import Findings
from tenor.core.reports.latex import tables_latex


@pytest.fixture(scope="module")
def outcome():
    return evaluate("demo", features=["librosa", "words"])


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as file:
        return b"".join(map(file.read, file.namelist())).decode(errors="ignore")


def test_exports_name_no_folder_and_their_recipe_runs_beside_its_files(tmp_path):
    (private := tmp_path / "clinic notes").mkdir()
    extract_features("demo", "librosa").save(private / "own.csv")
    with (DEMO / "labels.csv").open(encoding="utf-8") as file:
        rows = [[DEMO / r["file"], r["speaker"], r["arousal"]] for r in csv.DictReader(file)]
    other = write_csv(private / "other.csv", [["file", "speaker", "arousal"], *rows[:12]])
    rows.append([private / "gone.wav", "x", "low"])
    data = write_csv(tmp_path / "t.csv", [["file", "speaker", "arousal"], *rows])
    tables = [f"table:{private / name}" for name in ("own.csv", "lost.csv")]
    runs = {
        "tables": evaluate(data, features=[*tables, f"{tables[0]}+librosa"]),
        "crossed": evaluate(data, features="librosa", test_on=other),
    }
    for name, found in runs.items():
        export_all(Findings(found, found.headline()), tmp_path / name, lambda *_: None)
        for path in (tmp_path / name).iterdir():
            text = path.read_text("utf-8")
            assert "clinic" not in text and str(DEMO) not in text, path.name
    report = (tmp_path / "tables/report.html").read_text("utf-8")
    assert "gone.wav: " in report and "lost.csv: " in report
    shutil.copy(private / "own.csv", tmp_path / "tables")
    again = evaluate(data, recipe=tmp_path / "tables/recipe.toml")
    assert [r.uar for r in again.results] == [r.uar for r in runs["tables"].results]


def test_a_stored_run_holds_no_words_or_folders_yet_knows_when_words_change(outcome):
    corpus, item = open_data("demo"), outcome.results[0].setup.items[0]
    held, old = unzipped(to_bytes(outcome)), from_bytes(to_bytes(outcome))
    assert item.name in held and str(DEMO) not in held
    assert json.dumps(item.value("transcript"))[1:30] not in held
    kept = old.results[0].setup.items[0]
    assert linked(kept, corpus).spans == item.spans
    assert linked(kept, corpus).value("transcript") == item.value("transcript")
    assert attributes(old.results[0]) == attributes(outcome.results[0])
    assert from_bytes(to_bytes(old)).results[0].setup.items[0] == kept

    key = old.keys[1]
    assert key.cell in experiment_for(old, key, corpus).results
    said = [
        s._replace(text=f"{s.text} Yes.") if s.tier == "transcript" else s for s in corpus.segments
    ]
    assert key.cell not in experiment_for(old, key, replace(corpus, segments=said)).results


def test_a_long_value_that_recordings_share_is_kept_and_a_note_is_not():
    columns = {
        "label": ["a", "b"] * 6,
        "speaker": ["1", "2", "3"] * 4,
        "room": ["booth"] * 6 + ["a quiet room at the back of the lab"] * 6,
        "note": [""] * 11 + ["she had just been told of her diagnosis"],
    }
    result = result_on({"mrcg": np.eye(12)}, columns)
    assert attributes(result) == ["speaker", "room"]
    assert "quiet room" in (kept := str(stored(result.setup.items))) and "diagnosis" not in kept


def test_a_clip_is_not_mistaken_for_another_that_took_its_id(outcome):
    corpus, kept = open_data("demo"), from_bytes(to_bytes(outcome)).results[0].setup.items[0]
    (key,) = kept.recordings
    other = corpus.recordings[key]._replace(path="/elsewhere/new.wav")
    assert not linked(kept, replace(corpus, recordings={key: other})).spans


def test_erased_recordings_leave_no_name_and_the_counts_stay(tmp_path, empty_cache):
    with new_project(tmp_path / "a.tenor", open_data("demo")) as project:
        history, before = History(project), evaluate(project.corpus, features="words")
        history.add(before)
        gone = list(project.corpus.recordings.values())[:2]
        for each in gone:
            history.erase(each)
        held, after = unzipped(project.document("run", before.began)), history.load(before.began)
    assert "story-03" in held and not any(each.name in held for each in gone)
    assert venn(after.results) == venn(before.results)


def test_a_run_of_format_2_opens_whole():
    old = from_bytes((FIXTURES / "run2/run.npz").read_bytes())
    wanted = json.loads((FIXTURES / "run2/expected.json").read_text())
    assert [each.confusion.counts.tolist() for each in old.results] == wanted
    assert changed_labels(old, open_data("demo")) == 0
    assert attributes(old.results[0])[0] == "speaker"


def test_stories_of_one_name_are_told_apart_in_the_venn_diagram(outcome):
    result = outcome.results[0]
    items = [replace(each, name="story") for each in result.setup.items]
    assert venn([replace(result, setup=replace(result.setup, items=items))]) == venn([result])


def test_latex_says_what_was_tested_and_claims_no_test_that_was_not_made(outcome):
    text = tables_latex(outcome)
    assert "63 items, 3 speakers held out in turn" in text and "synthetic" in text
    assert "too few speakers" in text and "significantly" not in text


def test_wide_latex_tables_are_cut_and_odd_names_are_escaped_or_flagged(outcome):
    wide = evaluate(
        "demo",
        features="librosa",
        classifier=["lda", "1nn", "blend"],
        split=["speakers", "random:3"],
    )
    grid = replace(wide.grids[0], rows=["*[a]_\u4e2d"])
    text = tables_latex(replace(wide, grids=[grid]))
    assert text.count(r"\begin{table}") == 2 and text.count(r"\multicolumn{4}") == 2
    assert text.startswith("% For \u4e2d, use LuaLaTeX") and "{*}{[}a]\\_" in text


def test_long_class_names_are_drawn_whole():
    names = np.array(["enthusiastic and amused", "impatient", "friendly and very warm indeed"] * 2)
    labels = [f"{name} {i % 6}" for i, name in enumerate(np.tile(names, 10))]
    x = np.random.default_rng(0).normal(size=(60, 3))
    result = result_on({"mrcg": x}, {"label": labels, "speaker": np.arange(60) // 12})
    svg = confusion_figure(result, Room()).svg
    assert all(svg.count(f">{name}<") == 2 for name in result.classes)
