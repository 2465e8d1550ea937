import csv
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from support import DEMO, tenor, tenor_json, write_wav

from tenor.cli.parser import parser
from tenor.core import evaluate

ONE = DEMO / "story-01.opus"


def test_evaluate_prints_only_json_and_agrees_with_the_api():
    options = [
        "--features",
        "mrcg",
        "--features",
        "mrcg+words",
        "--classifier",
        "lda",
        "--classifier",
        "svm",
    ]
    found = tenor_json("evaluate", "demo", "--target", "Arousal", *options)
    wanted = evaluate(
        "demo", target="arousal", features=["mrcg", "mrcg+words"], classifier=["lda", "svm"]
    )
    assert found == wanted.to_dict()
    assert [(r["features"], r["classifier"]) for r in found["results"]][1:3] == [
        ("mrcg", "svm"),
        ("mrcg+words", "lda"),
    ]
    first = found["results"][0]
    assert np.sum(first["confusion"], axis=1).tolist() == [21, 21, 21]
    assert 0.6 < first["uar"] < 1
    assert "synthetic" in first["notes"][0]


def test_an_unreadable_file_is_listed_and_the_run_goes_on(tmp_path):
    shutil.copytree(DEMO, tmp_path, dirs_exist_ok=True)
    (tmp_path / "story-02.opus").write_bytes(b"")
    found = tenor_json("evaluate", tmp_path, "--features", "mrcg", "--jobs", "1")
    assert found["skipped"] == [{"file": "story-02.opus", "reason": "the file is empty"}]
    assert found["results"][0]["items"] == 62


@pytest.mark.usefixtures("linux")
def test_without_a_display_the_demo_runs_in_the_terminal():
    bare = {
        k: v
        for k, v in os.environ.items()
        if k not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    done = tenor(env=bare)
    assert "no display" in done.stderr
    assert all(word in done.stdout for word in ("UAR", "recall", "synthetic"))


def test_features_are_the_same_in_each_format(tmp_path):
    shutil.copy(ONE, tmp_path / "=it's, 1.opus")
    for name in ("f.npz", "f.csv", "f.arff"):
        tenor(
            "features", tmp_path / "=it's, 1.opus", "--features", "mrcg", "--out", tmp_path / name
        )
    stored = np.load(tmp_path / "f.npz")
    assert (stored["values"].shape, stored["ids"].tolist()) == ((1, 6912), ["=it's, 1.opus"])
    with (tmp_path / "f.csv").open() as file:
        header, row = csv.reader(file)
    assert (header[1:], row[0]) == (stored["columns"].tolist(), "'=it's, 1.opus")
    np.testing.assert_array_equal(np.array(row[1:], np.float32), stored["values"][0])
    arff = (tmp_path / "f.arff").read_text()
    assert arff.count("@attribute") == 6913
    assert arff.endswith("@data\n'=it\\'s, 1.opus'," + ",".join(row[1:]) + "\n")


def test_frames(tmp_path, speech):
    path = write_wav(tmp_path / "a.wav", speech)
    tenor("features", path, "--features", "mrcg", "--frames", "--out", tmp_path / "f.npz")
    assert np.load(tmp_path / "f.npz")["values"].shape == (300, 768)


def test_train_then_predict(tmp_path):
    tenor("train", "demo", "--target", "arousal", "--features", "mrcg", "--out", tmp_path / "m")
    silence = write_wav(tmp_path / "silence.wav", np.zeros(16_000))
    spoken, silent = tenor_json("predict", ONE, silence, "--model", tmp_path / "m")
    assert spoken["label"] == max(spoken["probabilities"], key=spoken["probabilities"].get)
    assert silent == {
        "file": str(silence),
        "status": "no speech",
        "label": None,
        "probabilities": {},
    }


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["evaluate", "nowhere"], "nowhere: there is no such file"),
        (["evaluate", "demo", "--features", "mrgc"], "no feature set 'mrgc'"),
        (["evaluate", "demo", "--jobs", "0"], "1 or more"),
        (["features", "demo", "--out", "f.txt"], ".csv, .arff or .npz"),
        (["train", "demo", "--out", "no/folder/m"], "folder does not exist"),
        (["predict", ONE, "--model", ONE], "not a Tenor model"),
    ],
)
def test_a_failure_is_one_message(arguments, cause):
    done = tenor(*arguments, "--json", status=1)
    assert cause in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)


def test_the_list_of_commands_loads_no_library_and_each_has_its_own_help(capsys):
    code = (
        "import sys; from tenor.cli.parser import parser; text = parser('-h').format_help();"
        "print({'numpy', 'av', 'bs4'} & set(sys.modules), text)"
    )
    listed = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert listed.startswith("set()")
    for name in ("evaluate", "train", "features", "predict", "transcribe", "convert", "feedback"):
        assert name in listed
        with pytest.raises(SystemExit):
            parser(name).parse_args([name, "--help"])
        assert "--json" in capsys.readouterr().out
