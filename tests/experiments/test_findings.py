import csv
import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from support import DEMO, experiment_on, result_on, tenor, tenor_json, write_csv

from tenor.core import TenorError, evaluate, open_data
from tenor.core.display.item_map import flattened, inside
from tenor.core.experiments import analysis
from tenor.core.experiments.probes import learning_curve, mrcg_bands
from tenor.core.experiments.revisit import model_of
from tenor.core.experiments.storage import History, from_bytes, to_bytes
from tenor.core.features import mrcg
from tenor.core.project.store import Project
from tenor.core.reports.drawing import Room
from tenor.core.reports.figures import venn_figure
from tenor.core.reports.sheets import side_by_side


def noise(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


Y = np.arange(240) % 3
COLUMNS = {"label": Y, "speaker": np.arange(240) // 40}


@pytest.fixture(scope="module")
def outcome():
    return evaluate("demo", features=["mrcg", "librosa", "words"], classifier=["lda", "1nn"])


@pytest.mark.parametrize("count", [1, 2, 3])
def test_venn_regions_partition_the_items_and_lie_where_they_are_drawn(outcome, count):
    results = outcome.results[::2][:count]
    regions = analysis.venn(results)
    assert sorted(i for own in regions.values() for i in own) == list(range(63))
    for k, result in enumerate(results):
        right = sum(len(own) for was, own in regions.items() if was[k])
        assert right == result.confusion.counts.trace()
    for room in (Room(), Room(330, 180), Room(1200, 200)):
        figure = venn_figure(regions, "abc"[:count], room)
        for i, (x, y, width, height) in enumerate(spot.box for spot in figure.spots):
            assert figure.spot_at(x + width / 2, y + height / 2) == i


def test_scores_by_attribute_find_the_speaker_who_is_hard():
    x = noise(240, 6) + 3 * Y[:, None] * (COLUMNS["speaker"] != 4)[:, None]
    result = result_on({"mrcg": x}, COLUMNS)
    groups = analysis.by_attribute(result, "Speaker")
    assert [each.value for each in groups if each.confusion.uar < 0.6] == ["4"]
    assert sum(len(each.wrong) for each in groups) == 240 - result.confusion.counts.trace()
    with pytest.raises(TenorError, match="no 'age'"):
        analysis.by_attribute(result, "age")


def test_planted_label_mistakes_are_listed():
    labels, planted = Y.copy(), [5, 77, 130, 201]
    labels[planted] = (labels[planted] + 1) % 3
    result = result_on({"mrcg": noise(240, 3) + 6 * np.eye(3)[Y]}, COLUMNS | {"label": labels})
    assert sorted(analysis.likely_mistakes(result)) == planted
    assert not analysis.likely_mistakes(result_on({"mrcg": noise(240, 3)}, COLUMNS))


def test_the_learning_curve_rises_to_the_result():
    experiment = experiment_on({"mrcg": noise(240, 200) + 0.2 * noise(3, 200, seed=1)[Y]}, COLUMNS)
    (result,) = experiment.evaluate()
    first, *_, last = learning_curve(experiment, result.cell)
    assert (last.items, last.uar) == (200, result.uar)
    assert first.items == pytest.approx(20, abs=2) and first.uar < last.uar - 0.1


def test_the_bands_picture_finds_a_planted_band():
    x, names = noise(240, 6912), mrcg.columns()
    column = next(i for i, name in enumerate(names) if re.match(r"delta_cg3_10\d\dHz_max", name))
    x[:, column] += 8 * Y
    bands = mrcg_bands(experiment_on({"mrcg": x}, COLUMNS))
    row, band = np.unravel_index(bands.uars.argmax(), bands.uars.shape)
    assert row == 2 and abs(bands.hertz[band] - 1050) < 130
    assert np.sort(bands.uars.ravel())[-2] < 0.45


@pytest.mark.parametrize("size", [3, 60])
def test_the_map_keeps_like_near_like_and_a_lasso_takes_what_it_holds(size):
    points, _ = flattened((noise(size, 40) + 9 * (np.arange(size) % 2)[:, None]).astype("f"))
    nearest = np.argsort(np.hypot(*(points - points[0]).T))[1]
    assert nearest % 2 == 0 and points.min() >= -1e-6 and points.max() <= 1 + 1e-6
    triangle = np.array([[-1, -1], [2.1, -1], [-1, 2.1]])
    assert inside(points, triangle).tolist() == np.flatnonzero(points.sum(axis=1) < 1.1).tolist()
    assert np.isfinite(flattened(np.ones((size, 1), "f"))[0]).all()


def test_history_keeps_runs_whole_and_sets_two_side_by_side(outcome, tmp_path):
    other = evaluate("demo", features="librosa", balance="none")
    with Project.create(tmp_path / "p.tenor") as project:
        for each in (outcome, other):
            History(project).add(each)
    with Project(tmp_path / "p.tenor") as project:
        history = History(project)
        newer, older = history.runs()
        assert (older.title, older.cells) == ("6 methods with MRCG, LibROSA and Words", "6 of 6")
        assert history.load(older.began).to_dict() == outcome.to_dict()
        rows = side_by_side(history.load(older.began), history.load(newer.began))
        assert ["Balance", "weights", "none", ""] in rows and " to " in rows[2][3]
        history.drop(older.began)
        assert history.runs() == [newer]
    for damaged in (b"", b"junk", to_bytes(outcome)[:-40]):
        with pytest.raises(TenorError, match="damaged"):
            from_bytes(damaged)


def test_an_old_result_knows_when_labels_changed_and_its_model_is_rescored(outcome):
    old, corpus = from_bytes(to_bytes(outcome)), open_data("demo")
    key = old.keys[2]
    assert analysis.changed_labels(old, corpus) == 0
    assert model_of(old, key, corpus).score["confusion"] == old.done[key].confusion.counts.tolist()
    low = [each for each in corpus.segments if (each.tier, each.text) == ("arousal", "low")][:2]
    edited = [each._replace(text="high") if each in low else each for each in corpus.segments]
    corpus = replace(corpus, segments=edited)
    assert analysis.changed_labels(old, corpus) == 2
    assert np.sum(model_of(old, key, corpus).score["confusion"], axis=1).tolist() == [19, 21, 23]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.texts.append(data)


def test_everything_is_exported_and_users_text_stays_text(tmp_path):
    names = {"low": "=1+1", "medium": "<script>&", "high": "50%_{x}"}
    with (DEMO / "labels.csv").open(encoding="utf-8") as file:
        rows = [
            [DEMO / r["file"], f"<i>{r['speaker']}", names[r["arousal"]]]
            for r in csv.DictReader(file)
        ]
    data = write_csv(tmp_path / "t.csv", [["file", "speaker", "a_b&c"], *rows])
    options = "--features", "mrcg", "--features", "librosa", "--curve", "--bands", "--venn"
    out, splits = tmp_path / "out", ("--split", "speakers", "--split", "random:3")
    found = tenor_json("evaluate", data, *options, *splits, "--by", "speaker", "--export", out)
    assert {"venn", "curve", "bands", "by"} <= found.keys()

    page = Page((out / "report.html").read_text("utf-8"))
    assert not {"script", "i", "link", "img"} & page.tags and not {"src", "href"} & page.attributes
    assert "<script>&" in page.texts and any("We predicted a_b&c" in each for each in page.texts)
    (tmp_path / "r.toml").write_text(next(t for t in page.texts if t.startswith("version = 1")))
    assert evaluate(data, recipe=tmp_path / "r.toml").to_dict()["results"] == found["results"]

    with (out / "predictions.csv").open(encoding="utf-8") as file:
        answers = list(csv.DictReader(file))
    assert len(answers) == 4 * 63 and "'=1+1" in {each["label"] for each in answers}
    right = sum(each["label"] == each["predicted"] for each in answers[:63])
    assert right == np.trace(found["results"][0]["confusion"])
    with (out / "scores.csv").open(encoding="utf-8") as file:
        uars = [float(each["uar"]) for each in csv.DictReader(file)]
    assert uars == pytest.approx([each["uar"] for each in found["results"]], abs=1e-6)
    latex = (out / "tables.tex").read_text()
    assert r"UAR (\%) for a\_b\&c (3 classes)" in latex and latex.count(r"\textbf") == 2
    assert f"{100 * uars[0]:.1f}" in (out / "tables.csv").read_text()
    drawn = list(out.glob("*.svg"))
    assert len(drawn) == 6
    for path in drawn:
        assert ElementTree.parse(path).getroot().tag.endswith("svg")
        assert path.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
        assert path.with_suffix(".pdf").read_bytes().startswith(b"%PDF")


def test_the_command_prints_tables_and_findings():
    options = "--features", "librosa", "--features", "words", "--pick", "--mistakes", "--venn"
    text = tenor("evaluate", "demo", *options, "--by", "valence", "--map", "medium=").stdout
    for words in (
        "honest score",
        "leads",
        "Right only in A",
        "UAR of A minus B",
        "Scores by valence",
        "worth checking",
    ):
        assert words in text
    assert "42 items" in text
