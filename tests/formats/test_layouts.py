import http.server
import io
import threading
import unicodedata
import zipfile
from collections import Counter

import pytest
from support import write_csv

from tenor.core import TenorError, open_data
from tenor.core.formats import emodb as download
from tenor.core.learning.items import items_of, targets_of


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def labels(corpus, *tiers):
    items = items_of(corpus, targets_of(corpus)[0])
    return {item.name: (item.label, *map(item.value, tiers)) for item in items}


def test_sub_folders_are_classes_and_litter_is_passed_over(tmp_path):
    touch(tmp_path, "sad/x.wav", "Grüße 音声/x.MP4", "sad/._x.wav", "__MACOSX/sad/x.wav", "a.txt")
    assert labels(open_data(tmp_path)) == {
        "sad/x.wav": ("sad",),
        "Grüße 音声/x.MP4": ("Grüße 音声",),
    }


def test_partition_folders_are_not_classes(tmp_path):
    touch(tmp_path, "train/sad/x.wav", "test/glad/x.wav")
    assert set(labels(open_data(tmp_path), "partition").values()) == {
        ("sad", "train"),
        ("glad", "test"),
    }


@pytest.mark.parametrize("shape", ["{who}/{what}/x.wav", "{what}/{who}/x.wav"])
def test_a_level_of_speakers_is_kept_on_one_side(tmp_path, shape):
    pairs = {(what, who) for what in ("happy", "sad") for who in ("ann", "bo")}
    touch(tmp_path, *(shape.format(what=what, who=who) for what, who in pairs))
    assert set(labels(open_data(tmp_path), "source").values()) == pairs


def test_emodb_names_say_what_its_table_says(emodb):
    by_table, by_name = open_data(emodb), open_data(emodb, pattern="emodb")
    assert labels(by_name, "speaker") == labels(by_table, "speaker")
    assert len(by_name.recordings) == 535


def test_ravdess_is_recognised_before_its_actor_folders(tmp_path):
    touch(tmp_path, "Actor_01/03-01-05-01-02-01-01.wav", "Actor_12/03-01-06-02-02-01-12.wav")
    assert list(labels(open_data(tmp_path), "speaker").values()) == [
        ("angry", "01"),
        ("fearful", "12"),
    ]


def test_a_pattern_of_ones_own(tmp_path):
    touch(tmp_path, "ann/sad_1.wav", "bo/glad_take_2.wav", "odd.wav")
    corpus = open_data(tmp_path, pattern="{Speaker}/{mood}_*.wav")
    assert set(labels(corpus, "speaker").values()) == {("sad", "ann"), ("glad", "bo"), ("", "")}
    assert [each.file for each in corpus.problems] == ["odd.wav"]


@pytest.mark.parametrize("opened", ["", "lab/labels.csv"])
def test_atmajas_chunks_join_into_stories(tmp_path, opened):
    stories = [("train_1", "L", 0), ("train_2", "H", 2), ("devel_1", "M", 1), ("test_1", "?", "?")]
    rows = [
        [f"{story}_{k}.wav", f"{story}.txt", story[:-2], letter, "H", digit, 2]
        for story, letter, digit in stories
        for k in range(3)
    ]
    header = [
        "filename_audio",
        "filename_text",
        "partition",
        "V_cat",
        "A_cat",
        "V_cat_no",
        "A_cat_no",
    ]
    write_csv(tmp_path / "lab/labels.csv", [header, *rows])
    touch(tmp_path, *(f"wav/{row[0]}" for row in rows))
    (tmp_path / "train_1.txt").write_text("Es war\neinmal")
    corpus = open_data(tmp_path / opened)
    items = items_of(corpus, corpus.tier("V_cat").name)
    assert [(i.label, len(i.spans)) for i in items] == [
        ("low", 3),
        ("high", 3),
        ("medium", 3),
        ("", 3),
    ]
    assert items[0].value("transcript") == "Es war einmal"


def test_names_match_in_either_unicode_form_but_never_in_another_folder(tmp_path):
    touch(tmp_path, unicodedata.normalize("NFD", "Grüße/x.wav"), "b/x.wav")
    rows = [
        ["file", "label"],
        ["Grüße/x.wav", "a"],
        ["b/x.wav", "b"],
        ["c/x.wav", "c"],
        ["x.wav", "d"],
    ]
    corpus = open_data(write_csv(tmp_path / "t.csv", rows))
    assert [label for (label,) in labels(corpus).values()] == ["a", "b"]
    assert ["not found" in corpus.problems[0].reason, "could be" in corpus.problems[1].reason] == [
        True
    ] * 2


def test_a_table_of_transcripts_needs_no_files(shared):
    corpus = open_data(shared / "data/mosi-text")
    items = items_of(corpus, targets_of(corpus)[0])
    assert Counter(item.label for item in items)["neutral"] == 96
    assert len({item.value("source") for item in items}) == 93


@pytest.fixture
def server(monkeypatch):
    class Handler(http.server.BaseHTTPRequestHandler):
        body, sent = b"", None

        def do_GET(self):
            self.send_response(200 if self.headers["User-Agent"].startswith("Tenor/") else 403)
            self.send_header("Content-Length", str(len(self.body)))
            self.end_headers()
            self.wfile.write(self.body[: self.sent])

        def log_message(self, *_):
            pass

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as local:
        threading.Thread(target=local.serve_forever, daemon=True).start()
        monkeypatch.setattr(download, "URL", f"http://127.0.0.1:{local.server_port}/emodb.zip")
        yield Handler
        local.shutdown()


def test_get_emodb_survives_a_cut_download_and_finds_clips_anywhere(server, emodb):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for i, clip in enumerate(sorted(emodb.glob("*.flac"))):
            zipped.writestr(f"{['emodb/wav/', '', 'a/b/'][i % 3]}{clip.stem}.wav", b"RIFF")
        zipped.writestr("__MACOSX/._03a01Fa.wav", b"litter")
        zipped.writestr("emodb/db.yaml", b"")
    server.body, server.sent = archive.getvalue(), 1000
    with pytest.raises(TenorError, match="could not be downloaded"):
        download.get_emodb()
    assert not download.emodb_folder().exists()
    server.sent, reports = None, []
    folder = download.get_emodb(lambda *report: reports.append(report))
    assert {path.read_bytes() for path in folder.iterdir()} == {b"RIFF"}
    assert Counter(label for (label,) in labels(open_data(folder)).values())["anger"] == 127
    assert ("Downloading EmoDB", len(server.body), len(server.body)) in reports
