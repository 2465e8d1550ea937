"""An output never replaces an input, and is never taken for one."""

import shutil

import pytest
from support import DEMO, FIXTURES, tenor, tenor_json, write_csv

from tenor.cli.main import main
from tenor.core import TenorError, evaluate, extract_features, load_model, open_data, save_model
from tenor.core.learning.items import targets_of

QUICK = "--features words --target arousal --split random:2"


@pytest.fixture
def study(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "v1", tmp_path / "study"))
    return tmp_path / "study"


def contents(folder):
    return {p: p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.mark.parametrize(
    ("command", "what"),
    [
        (f"train demo.tenor {QUICK} --out demo.tenor", "a Tenor project"),
        (f"evaluate demo.tenor {QUICK} --report demo.tenor", "a Tenor project"),
        (f"evaluate . {QUICK} --report renamed.bak", "a Tenor project"),
        (f"train . {QUICK} --out story-02.opus", "a recording"),
        ("features . --features words --out labels.csv", "one of the inputs"),
        ("features . --pattern story-{n} --features mrcg --out labels.csv", "one of the inputs"),
        (f"evaluate labels.csv {QUICK} --save-recipe ../study/labels.csv", "one of the inputs"),
        (f"evaluate scores.csv {QUICK} --export .", "one of the inputs"),
        (f"evaluate . {QUICK} --recipe recipe.toml --save-recipe recipe.toml", "one of the inputs"),
        ("evaluate demo --features words --test-on . --report labels.csv", "one of the inputs"),
        ("evaluate labels.csv --features table:own.*.csv --report own.a.csv", "inputs"),
        ("features labels.csv --features table:own.a.csv --out own.a.csv", "one of the inputs"),
        ("convert cues.srt cues.srt", "one of the inputs"),
    ],
)  # fmt: skip
def test_a_command_refuses_to_replace_what_it_must_keep(study, capsys, command, what):
    shutil.copy("labels.csv", "scores.csv")
    shutil.copy("demo.tenor", "renamed.bak")
    (study / "cues.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\nHello\n")
    extract_features("labels.csv", "words").save("own.a.csv")
    before = contents(study)
    assert main(command.split()) == 1
    assert f"{what}, so it was not replaced" in capsys.readouterr().err
    assert contents(study) == before


def test_python_keeps_the_table_but_may_save_what_it_opened_again(study):
    before = contents(study)
    table = extract_features(".", "words")
    with pytest.raises(TenorError, match="one of the inputs"):
        table.save("labels.csv")
    assert contents(study) == before
    table.save("mine.csv")
    evaluate(".", features="table:mine.csv", target="arousal", split="random:2")
    table.save("mine.csv")
    save_model(model := load_model("demo.tenormodel"), "demo.tenormodel")
    assert load_model("demo.tenormodel").score == model.score


@pytest.fixture
def class_folders(tmp_path):
    for i, path in enumerate(sorted(DEMO.glob("*.opus"))[:8]):
        (folder := tmp_path / ("sad", "happy")[i % 2]).mkdir(exist_ok=True)
        shutil.copy(path, folder)
    return tmp_path


def test_tenors_own_output_is_replaced_and_never_read_as_labels(class_folders):
    run = "evaluate", class_folders, "--features", "prosody", "--split", "random:2"
    clean = tenor_json(*run)
    for _ in range(2):
        for name in ("features.csv", "labels.csv"):
            main(
                [
                    "features",
                    str(class_folders),
                    "--features=prosody",
                    f"--out={class_folders / name}",
                ]
            )
        assert tenor_json(*run, "--export", class_folders)["results"] == clean["results"]
    assert clean["results"][0]["classes"] == ["happy", "sad"]
    assert (
        "features, not labels" in tenor("evaluate", class_folders / "features.csv", status=1).stderr
    )


def test_anothers_features_give_way_to_folders_but_ratings_do_not(class_folders):
    names = [p.relative_to(class_folders).as_posix() for p in class_folders.glob("*/*")]
    wide = [["file", *range(30)], *([n, *[i / 7] * 30] for i, n in enumerate(names))]
    write_csv(class_folders / "smile.csv", wide)
    assert targets_of(open_data(class_folders)) == ["label"]
    rated = [["id", "arousal"], *([n, 1.5 + i % 2] for i, n in enumerate(names))]
    write_csv(class_folders / "rated.csv", rated, lineterminator="\n")
    assert targets_of(open_data(class_folders)) == ["arousal"]
