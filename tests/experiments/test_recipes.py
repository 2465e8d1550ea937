import csv
import shutil
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from support import DEMO, FIXTURES, corpus_of, tenor, tenor_json, write_csv

from tenor.core import TenorError, evaluate, extract_features, open_data, train
from tenor.core.experiments.design import Design, load_design, recipe_folder, save_design
from tenor.core.experiments.expected import described, expected
from tenor.core.experiments.run import Run
from tenor.core.features import spec
from tenor.core.features.extraction import Resources
from tenor.core.learning.fitting import Fitter
from tenor.core.pretrained.hub import HubFile
from tenor.core.reports.sheets import sheets


def demo_table(folder, change):
    """The demo under a label table of its own. `change` gives each row's new cells."""

    with (DEMO / "labels.csv").open(encoding="utf-8") as file:
        rows = [row | {"file": DEMO / row["file"]} | change(row) for row in csv.DictReader(file)]
    return write_csv(folder / "labels.csv", [list(rows[0]), *(row.values() for row in rows)])


def test_a_recipe_of_format_1_gives_the_numbers_that_it_did():
    found = tenor_json("evaluate", "demo", "--recipe", FIXTURES / "v1/recipe.toml")
    assert found["results"][0]["classes"] == ["high", "not high"]
    right = [int(np.trace(each["confusion"])) for each in found["results"]]
    assert right == pytest.approx([41, 61, 41, 51, 61, 58, 41, 39, 42, 34, 41, 41, 61, 61], abs=1)
    assert found == evaluate("demo", recipe=FIXTURES / "v1/recipe.toml", jobs=1).to_dict()


@pytest.mark.extended
def test_haider_gives_the_papers_tables_with_cheap_cells_first():
    run = Run(open_data("demo"), load_design("haider2019").changed(trees=5, leaf=3, c=0.01))
    assert expected(run) > 0
    order = {}
    for outcome in run.steps():
        order |= dict.fromkeys(outcome.done)
    ranks = [{"tree": 1, "forest": 2}.get(key.cell.classifier, 0) for key in order]
    assert len(order) == 120 and ranks == sorted(ranks)
    single, fused = sheets(outcome)
    assert [name for name, _ in single.rows] == ["emobase", "eGeMAPS", "ComParE", "MRCG"]
    assert len(fused.rows) == 8
    assert single.spans() == [("Random folds (10)", 6), ("Speakers held out", 6)]
    assert single.columns[:6] == ["Tree", "1-NN", "Naive Bayes", "Forest", "Linear SVM", "Mean"]
    entries = single.rows[3][1]
    assert entries[10].value == outcome.done[entries[10].key].accuracy
    assert entries[11].value == pytest.approx(np.mean([each.value for each in entries[6:11]]))


def test_atmaja_is_laid_out_as_the_paper_is():
    first, second = sheets(Run(open_data("demo"), load_design("atmaja2020")).outcome)
    assert (len(first.rows), len(second.rows)) == (13, 6)
    assert [name for name, _ in first.spans()] == ["Chunk vote", "Mean", "Maximum"]
    assert [name for name, _ in second.spans()] == ["Dev", "Test", "80/20 resplit"]
    assert first.columns == second.columns == ["valence", "arousal"] * 3


def test_rows_without_their_extra_or_transcripts_say_why_and_the_rest_run(tmp_path, monkeypatch):
    monkeypatch.setattr(spec, "find_spec", lambda name: None)
    data = demo_table(tmp_path, lambda _: {"transcript": ""})
    design = load_design("atmaja2020").changed(
        features=["librosa", "compare", "emobase", "librosa+words"]
    )
    outcome = evaluate(data, recipe=design)
    assert {key.cell.features for key in outcome.done} == {"librosa"}
    assert "compare and emobase need the opensmile extra" in outcome.reasons()[0]
    assert "pip install" in described(Run(open_data(data), design))
    assert "transcripts" in outcome.reasons()[1]
    assert outcome.finished and len(outcome.to_dict()["not_run"]) == len(outcome.blocked)
    with pytest.raises(TenorError, match="opensmile extra"):
        evaluate(data, features="compare")


def test_a_failed_download_or_fit_loses_only_its_own_rows(tmp_path, monkeypatch):
    def offline(*_):
        raise TenorError("There is no network.")

    monkeypatch.setattr(HubFile, "on_disk", lambda _: None)
    monkeypatch.setattr(HubFile, "fetch", offline)
    data = demo_table(tmp_path, lambda row: {"transcript": "w" + row["file"][6:8]})
    outcome = evaluate(data, recipe="auto")
    assert {key.cell.features for key in outcome.done} == {"auto", "mrcg", "librosa"}
    assert "no network" in outcome.reasons()[0] and "cannot learn" in outcome.reasons()[1]


def test_a_challenge_keeps_its_partitions_and_hidden_labels_are_predicted(tmp_path):
    parts = {"john": "train", "cori": "devel"}

    def hidden(row):
        part = parts.get(row["speaker"], "test")
        return {"partition": part, "speaker": ""} | ({"arousal": "?"} if part == "test" else {})

    splits = ["partitions:dev", "partitions:test", "partitions:0.2"]
    outcome = evaluate(
        demo_table(tmp_path, hidden), target="arousal", features="librosa", split=splits
    )
    dev, resplit = outcome.results
    assert {dev.setup.items[i].value("partition") for i in dev.tested} == {"devel"}
    assert sum(each["fold"] is None for each in dev.predictions()) == 21
    assert 6 <= resplit.confusion.total <= 10
    assert "predicted but not scored" in outcome.reasons()[0]


def test_thirds_share_no_speaker_and_test_is_tuned_on_dev():
    corpus = corpus_of(a="xy" * 30, b="ppq" * 20, speaker=np.arange(60) // 10)
    design = Design(choices={"target": ["a", "b"], "split": ["partitions:dev", "partitions:test"]})
    dev, test, other, _ = (each.plan.folds[0] for _, each in Run(corpus, design).experiments)
    thirds = [set((each // 10).tolist()) for each in (dev.train, dev.test, test.test)]
    assert [len(each) for each in thirds] == [2, 2, 2] and len(set.union(*thirds)) == 6
    assert test.train.tolist() == sorted([*dev.train, *dev.test])
    assert test.inner[0].test.tolist() == dev.test.tolist() == other.test.tolist()


def test_a_stopped_run_resumes_unless_its_labels_changed(tmp_path, monkeypatch):
    design = Design(choices={"features": "librosa", "classifier": ["lda", "bayes"], "seed": 41})
    corpus = open_data(demo_table(tmp_path, lambda _: {}))
    wanted = Run(corpus, design).finish().to_dict()
    with closing(Run(corpus, design).steps()) as steps:
        stopped = next(
            each for each in steps if sum(r.folds_done for r in each.found.values()) == 4
        )
    assert len(stopped.done) == 1 and not stopped.finished

    other = open_data(demo_table(tmp_path, lambda row: {"arousal": row["valence"]}))
    assert (fresh := Run(other, design)).finish() and not fresh.resumed
    fits, real = [], Fitter.fit
    monkeypatch.setattr(Fitter, "fit", lambda self, cell: fits.append(cell) or real(self, cell))
    assert Run(corpus, design, Resources(1)).finish().to_dict() == wanted
    assert [cell.classifier for cell in fits] == ["bayes"] * 2


@pytest.mark.parametrize("change", ["none", "rewritten", "added"])
def test_a_run_resumes_only_while_the_parts_of_its_table_are_the_same(tmp_path, change):
    table = extract_features("demo", "librosa")
    table.save(part := tmp_path / "feat.a.csv")
    design = Design(choices={"features": f"table:{tmp_path}/feat.*.csv"})
    with closing(Run(open_data("demo"), design).steps()) as steps:
        next(each for each in steps if each.found)
    if change != "none":
        other = replace(table, values=table.values[::-1])
        other.save(part if change == "rewritten" else tmp_path / "feat.b.csv")
    again = Run(open_data("demo"), design)
    assert again.finish().to_dict() == Run(open_data("demo"), design).finish().to_dict()
    assert again.resumed == (change == "none")


def test_a_saved_recipe_moves_with_its_folder_and_is_known_by_name(tmp_path):
    (first := tmp_path / "first").mkdir()
    extract_features("demo", "librosa").save(first / "My+Own.csv")
    tenor(
        *("evaluate", "demo", "--features", f"table:{first}/My+Own.csv+words", "--seed", "3"),
        *("--save-recipe", first / "r.toml"),
    )
    assert '"table:My+Own.csv+words"' in (first / "r.toml").read_text()
    shutil.move(first, tmp_path / "second")
    wanted = evaluate("demo", features="librosa+words", chunk=5).results[0]
    design = load_design(tmp_path / "second/r.toml")
    save_design(design, recipe_folder() / "mine.toml")
    assert evaluate("demo", recipe="mine").results[0].uar == wanted.uar


@pytest.mark.parametrize("name", ["auto", "haider2019", "atmaja2020"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_recipes_survive_saving_and_an_editor(tmp_path, name, encoding):
    design = load_design(name).changed(title="Grüße")
    (tmp_path / "r.toml").write_text(design.to_toml(), encoding, newline="\r\n")
    assert load_design(tmp_path / "r.toml") == design


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("features = [", "not a recipe in TOML"),
        ("version = 99", "newer Tenor"),
        ("clasifier = 'svm'", "no choice 'clasifier'. Did you mean 'classifier'"),
        ("target = \u201cmood\u201d", "line 1.*straight quotes"),
        ("seed = 1\ntarget = mood", "`target = mood`. Put names in quotes"),
        ("trim = True", "in lower case"),
        ('features = "table:C:\\Users\\a.csv"', "path with /"),
        ("chunk = 2,5", "decimal point"),
        ("features = 'mrcg', 'words'", "square brackets"),
        ("[[table]]\nmetric = 'uar'", "above the first"),
        ("[table]\ntitle = 'a'", "Each table"),
        ("seed = 1\nSeed = 2", "given twice"),
        ("trees = 'many'", "trees must be a whole number"),
        ("trim = 'no'", "true or false"),
        ("features = [1]", "list of names"),
        ("split = [[]]", "split must be"),
        ("metric = 'best'", "no metric"),
        ("table = [1]", "Each table"),
        ("[[table]]\ncolumns = ['seed']", "cannot be a column"),
        ("[classes]\na = 1", "in quotes"),
        (f"target = {[str(i) for i in range(6000)]}", "at most 5,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_recipe_is_named_with_its_fault(tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text, "utf-8")
    with pytest.raises(TenorError, match=f"bad.toml: .*{cause}"):
        load_design(tmp_path / "bad.toml")


def test_a_recipe_as_typed_or_pasted_equals_the_tidy_one(tmp_path):
    tidy = "speaker_norm = true\nchunk = 3\npick = 'best'\n[[table]]\ncolumns = ['fusion']"
    typed = "Speaker-Norm\xa0=\xa0true\rchunk = '3'\rpick = true\r[[Table]]\r\xa0columns = 'Fusion'"
    found = []
    for text in (tidy, typed):
        (tmp_path / "r.toml").write_bytes(text.encode())
        design = load_design(tmp_path / "r.toml")
        found.append((design.tables, design.recipes(design.tables[0])))
    assert found[0] == found[1]


def test_two_layouts_of_the_same_cells_are_both_shown(tmp_path):
    text = "features = ['librosa', 'words']\n[[table]]\n[[table]]\ncolumns = ['features']"
    (tmp_path / "r.toml").write_text(text)
    first, second = sheets(evaluate("demo", recipe=tmp_path / "r.toml", seed=1))
    assert (first.columns, second.columns) == (["LDA"], ["LibROSA", "Words"])


def test_train_on_one_corpus_and_test_on_another(emodb):
    high = dict.fromkeys(["anger", "happiness", "fear"], "high")
    choices = {"features": "librosa", "test_on": "demo", "test_target": "arousal"}
    with pytest.raises(TenorError, match=r"fewer than two classes\. emodb has: anger"):
        evaluate(emodb, **choices)
    with pytest.raises(TenorError, match="no class 'angry'"):
        evaluate(emodb, classes={"angry": "high"}, **choices)
    model, outcome = train(emodb, classes=high | {"Sadness": "LOW"}, **choices)
    (result,) = outcome.results
    assert result.confusion.counts.sum(axis=1).tolist() == [21, 21]
    assert all(result.setup.items[i].name.startswith("demo/") for i in result.tested)
    assert model.trained_on["items"] == 127 + 71 + 69 + 62
    assert "Left out of emodb: boredom, disgust, neutral." in result.setup.notes
