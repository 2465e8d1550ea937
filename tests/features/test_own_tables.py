"""The user's own tables of features."""

import numpy as np
import pytest
from support import write_csv, write_wav

from tenor.core import evaluate, predict, train
from tenor.core.audio.chunks import Preparation
from tenor.core.errors import FileError, TenorError
from tenor.core.features.extraction import Resources
from tenor.core.features.sets import sets_in, sound_sets
from tenor.core.formats import feature_reading
from tenor.core.formats.feature_files import FeatureTable
from tenor.core.formats.feature_reading import read_features
from tenor.core.formats.importing import open_data
from tenor.core.learning.dataset import Dataset
from tenor.core.learning.items import items_of
from tenor.core.learning.model_file import load_model, save_model
from tenor.core.learning.own_features import OwnTable
from tenor.core.runtime.work import quiet

ARFF = """% made by openSMILE
@RELATION features
@attribute name string
@attribute frameTime numeric
@attribute 'f 0' numeric
@attribute f[1] numeric
@attribute mood {0,1}
@attribute class numeric

@data
'a.wav',0.0,1.5,-2e0,0,?
'ü b.wav',0.0,3,4,1,?
"""
TABLES = {
    "plain.csv": "name,f0,f1\na.wav,1.5,-2\nü b.wav,3,4\n".encode(),
    "smile.csv": "name;frameTime;f0;f1\n'a.wav';0.0;1.5;-2\n'ü b.wav';0.0;3;4\n".encode(),
    "xbow.csv": "'a.wav';1.5;-2\n'ü b.wav';3;4\n".encode(),
    "pandas.csv": ",f0,f1,file,mood\n0,1.5,-2,a.wav,sad\n1,3,4,ü b.wav,glad\n".encode(),
    "numbered.csv": "file,0,1\na.wav,1.5,-2\nü b.wav,3,4\n".encode(),
    "excel.CSV": "Mine;;\r\n\r\nFile;f0;f1\r\na.wav;1,5;-2\r\nü b.wav;3;4\r\n;;\r\n".encode(
        "cp1252"
    ),
    "wide.tsv": "file\tf0\tf1\na.wav\t1.5\t-2\nü b.wav\t3\t4".encode("utf-16"),
    "weka.arff": ARFF.encode("utf-8-sig"),
}


@pytest.mark.parametrize("name", TABLES)
def test_tables_as_tools_write_them_give_the_same_numbers(tmp_path, name):
    (tmp_path / name).write_bytes(TABLES[name])
    table = read_features(tmp_path / name)
    assert table.ids == ["a.wav", "ü b.wav"]
    assert table.values.tolist() == [[1.5, -2], [3, 4]] and len(table.columns) == 2


@pytest.mark.parametrize("name", ["out.csv", "out.arff"])
@pytest.mark.parametrize("streamed", [False, True])
def test_tenors_own_tables_are_read_back(tmp_path, name, streamed, monkeypatch):
    if streamed:
        monkeypatch.setattr(feature_reading, "LARGEST_MB", 0)
    values = np.random.default_rng(0).normal(size=(2, 2)).astype(np.float32)
    FeatureTable(values, ["a b", "it's"], ["it's, here.wav", "007"]).save(tmp_path / name)
    table = read_features(tmp_path / name)
    assert (table.ids, table.columns) == (["it's, here.wav", "007"], ["a b", "it's"])
    np.testing.assert_array_equal(table.values, values)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("t.csv", "", "empty"),
        ("t.csv", "name,f0\n", "no rows"),
        ("t.csv", "name,mood\na.wav,sad\n", "no columns of numbers"),
        ("t.csv", "name,f0,f1\na.wav,1,2\nb.wav,1\n", "b.wav has 2 cells"),
        ("t.arff", "name,f0\na.wav,1\n", "not ARFF"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(FileError, match=cause):
        read_features(tmp_path / name)


def test_a_tables_path_keeps_its_case_and_its_plus_signs():
    names = [spec.name for spec in sets_in("MRCG+Table:C++/My.CSV + words+table:b.arff")]
    assert names == ["mrcg", "table:C++/My.CSV", "words", "table:b.arff"]
    assert "was not found" in sets_in("table:absent.csv")[0].missing()


def joined(folder, speech, labels, rows):
    for file, *_ in labels[1:]:
        write_wav(folder / file, speech[:4000])
    corpus = open_data(write_csv(folder / "labels.csv", labels))
    specs = sets_in(f"table:{write_csv(folder / 'Own.csv', rows)}")
    items = items_of(corpus, "label")
    data, skipped = Dataset.extract(corpus, items, sound_sets(specs), Preparation(), Resources())
    values = data.rows(specs[0].name, "max")[:, 0].tolist()
    reasons = {each.file: each.reason for each in skipped}
    return dict(zip([item.name for item in data.items], values, strict=True)), reasons


def test_chunk_rows_aggregate_into_stories_and_gaps_are_named(tmp_path, speech):
    stories = ["s1", "s1", "s1", "s2", "s3", "s4", "s5"]
    labels = [["file", "story", "label"], *([f"c{i}.wav", s, s] for i, s in enumerate(stories))]
    rows = [
        ["name", "f0"],
        ["C1.WAV", 5],
        ["c0", 2],
        ["c3.wav", "NaN"],
        ["s4.txt", 7],
        ["x.wav", 9],
    ]
    values, skipped = joined(tmp_path, speech, labels, [*rows, ["c6.wav", "oops"]])
    assert values == {"s1": 5, "s4": 7}
    assert skipped == {
        "c2.wav": "Own.csv has no row for it",
        "c3.wav": "Own.csv has no number for it in the column f0",
        "s3": "Own.csv has no row for it",
        "c6.wav": "Own.csv has no number for it in the column f0",
    }


def test_equal_file_names_in_two_folders_are_never_confused(tmp_path, speech):
    files = ["a/x.wav", "b/x.wav", "c/x.wav", "a/y.wav", "b/y.wav"]
    labels = [["file", "label"], *([file, file[0]] for file in files)]
    rows = [["name", "f0"], ["D:\\old\\b\\x.wav", 2], ["a/x.wav", 1], ["y.wav", 3]]
    values, skipped = joined(tmp_path, speech, labels, rows)
    assert values == {"a/x.wav": 1, "b/x.wav": 2}
    assert sorted(skipped) == ["a/y.wav", "b/y.wav", "c/x.wav"]


def test_a_table_in_parts_is_scored_fused_saved_and_run(tmp_path, speech):
    rng, labels = np.random.default_rng(0), [["file", "speaker", "mood"]]
    for i in range(13):
        write_wav(tmp_path / f"{i}.wav", speech[100 * i :])
        labels.append([f"{i}.wav", i // 3, "ny"[i % 2]])
    rows = [[f"{i}.wav", i % 2 + rng.normal(0, 0.05), rng.normal()] for i in range(12)]
    for part, own in {"train": rows[:6], "test": rows[6:]}.items():
        write_csv(tmp_path / f"Own.{part}.csv", [["name", "f0", "f1"], *own])
    data, name = write_csv(tmp_path / "labels.csv", labels), f"table:{tmp_path}/Own.*.csv"
    features = [name, f"{name}+prosody"]
    found = evaluate(data, target="mood", features=features, aggregate=["mean", "vote"], chunk=1)
    assert [each.summary()["uar"] for each in found.results[:2]] == [1, 1]
    assert len(found.results) == 4 and [each.file for each in found.skipped] == ["12.wav"]

    save_model(train(data, target="mood", features=name)[0], tmp_path / "m.tenormodel")
    model = load_model(tmp_path / "m.tenormodel")
    answers, skipped = predict([tmp_path / f"{i}.wav" for i in (0, 1, 12)], model)
    assert [each.label for each in answers.values()] == ["n", "y"]
    assert "no row" in skipped[0].reason

    for part in ("train", "test"):
        write_csv(tmp_path / f"Own.{part}.csv", [["name", "Mood", "f1"], *rows])
    with pytest.raises(TenorError, match="columns are not those"):
        predict(tmp_path / "0.wav", model)
    with pytest.raises(TenorError, match="has the target"):
        evaluate(data, target="mood", features=name)


def test_thousands_of_namesakes_are_told_apart_by_their_folders(tmp_path):
    names = [f"session{i}/audio.wav" for i in range(20_000)]
    values = np.arange(20_000, dtype=np.float32)[:, None]
    FeatureTable(values, ["x"], names).save(path := tmp_path / "features.csv")
    table = OwnTable(sound_sets(sets_in(f"table:{path}"))[0], quiet)
    found = table.joined([f"/corpus/{name}" for name in names])
    assert [rows[0, 0] for rows in found.values()] == list(range(20_000))
