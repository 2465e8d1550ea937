import contextlib

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tenor.core import TenorError, open_data
from tenor.core.formats import table
from tenor.core.formats.text import parse_time
from tenor.core.learning.items import items_of

ROWS = [
    ["file", "start", "end", "speaker", "emotion", "transcript"],
    ["sub/a.wav", "0.5", "62.5", "007", "happy", "Grüße, schöne Welt"],
    ["sub/b.wav", "1", "2", "NA", "sad", "Ça ne va pas – déjà"],  # noqa: RUF001
    ["c.wav", "1", "2", "=1+1", "<b>", "None"],
]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "sub").mkdir()
    for row in ROWS[1:]:
        (tmp_path / row[0]).touch()
    return tmp_path


def text(rows=ROWS, separator=","):
    return "".join(
        separator.join(f'"{c}"' if separator in c else c for c in r) + "\n" for r in rows
    )


def reading(path):
    corpus = open_data(path)
    return [
        (i.spans[0].path.name, *i.spans[0][1:], i.value("speaker"), i.label, i.value("transcript"))
        for i in items_of(corpus, corpus.tier("emotion").name)
    ]


CLEAN = [(r[0].split("/")[-1], float(r[1]), float(r[2]), *r[3:]) for r in ROWS[1:]]
VARIANTS = {
    "clean": text().encode(),
    "semicolons": text(separator=";").replace("0.5", "0,5").replace("62.5", "62,5").encode(),
    "tabs": text(separator="\t").encode(),
    "bom and crlf": text().replace("\n", "\r\n").encode("utf-8-sig"),
    "old mac lines": text().replace("\n", "\r").encode(),
    "utf-16": text(separator="\t").encode("utf-16"),
    "windows-1252": text(separator=";").encode("cp1252"),
    "title": ("Labels, second round\n\n" + text()).encode(),
    "title of one cell": ("Speaker\n" + text()).encode(),
    "sep line": ("sep=;\n" + text(separator=";")).encode(),
    "empty rows": text().replace("\n", "\n,,,,,\n\n").encode(),
    "empty columns": text().replace("\n", ",,\n").encode(),
    "headers": text(
        [["File Name", "Begin", "END", "Speaker_ID", "Emotion", "Text"], *ROWS[1:]]
    ).encode(),
    "spaces": text(separator=", ").encode(),
    "backslashes": text().replace("sub/", "sub\\").encode(),
    "another machine": text().replace("sub/", "C:\\Users\\Me\\SUB\\").encode(),
    "bare names": text().replace("sub/", "").replace(".wav", "").encode(),
    "full-width digits": text().replace("62.5", "\uff16\uff12\uff0e\uff15").encode(),
    "clock times": text().replace("62.5", "1:02.5").encode(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_table_as_people_save_it_reads_as_the_clean_one(folder, variant):
    (folder / "labels.csv").write_bytes(VARIANTS[variant])
    assert reading(folder) == CLEAN
    assert not open_data(folder).problems


def test_a_workbook_reads_as_the_clean_table(folder):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the corpus"])
    sheet = book.create_sheet()
    for row in [
        ["Round 2"],
        [],
        ROWS[0],
        *([r[0], float(r[1]), float(r[2]), *r[3:]] for r in ROWS[1:]),
    ]:
        sheet.append(row)
    sheet["D6"].data_type = "s"
    book.save(folder / "labels.xlsx")
    assert reading(folder) == CLEAN


def test_spellings_are_one_class_and_a_question_mark_is_none(folder):
    rows = [["file", "start", "end", "emotion"]]
    rows += [
        ["c.wav", str(i), str(i + 1), x]
        for i, x in enumerate(["Happy", "happy ", "HAPPY", "?", ""])
    ]
    (folder / "t.csv").write_text(text(rows))
    labels = [item.label for item in items_of(open_data(folder / "t.csv"), "emotion")]
    assert labels == ["happy", "happy", "happy", "", ""]


def test_unmatched_and_conflicting_rows_are_listed(folder):
    (folder / "d.wav").touch()
    rows = (
        "file,emotion\nc.wav,sad\ngone.wav,sad\nsub/a.wav,sad\nsub/a.wav,glad\nd.wav,x\nd.wav,X\n"
    )
    (folder / "labels.csv").write_text(rows)
    corpus = open_data(folder)
    problems = {each.file: each.reason for each in corpus.problems}
    assert problems.keys() == {"gone.wav", "sub/a.wav", "sub/b.wav"}
    assert "not found (line 3" in problems["gone.wav"]
    assert "'glad'" in problems["sub/a.wav"]
    labels = {item.name: item.label for item in items_of(corpus, "emotion")}
    assert labels == {"c.wav": "sad", "sub/a.wav": "", "d.wav": "x", "sub/b.wav": ""}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("file,emotion\n", "no rows"),
        ("c.wav,sad\nsub/a.wav,glad\n", "no header"),
        ("colour,emotion\nred,sad\n", "needs a `file`"),
        ("file,emotion,Emotion\nc.wav,a,b\n", "two columns"),
        ("file,emotion\nc.wav,sad,very\n", "line 2 has 3 cells"),
        ('file,emotion\nc.wav,"sad\nsub/a.wav,glad\n', "line 2 has a stray quotation"),
        ("file,start,emotion\nc.wav,1,sad\n", "`end`"),
        ("file,start,end,emotion\nc.wav,soon,2,sad\n", "'soon', is not a time"),
    ],
)
def test_a_broken_table_names_the_file_and_the_cause(folder, content, cause):
    (folder / "labels.csv").write_text(content)
    with pytest.raises(TenorError, match=f"labels.csv: .*{cause}"):
        open_data(folder)


@pytest.mark.parametrize("ending", ["\n", "\r"])
@pytest.mark.parametrize("row", ["a.wav,x\n", "a.wav,x\nfile,label\n"])
def test_a_table_past_the_limit_is_refused_and_never_cut_short(tmp_path, monkeypatch, row, ending):
    monkeypatch.setattr(table, "MOST_ROWS", 200)
    (path := tmp_path / "t.csv").write_bytes(
        f"file,label\n{row * 300}".replace("\n", ending).encode()
    )
    with pytest.raises(TenorError, match=r"t\.csv: more than the limit of 200 rows"):
        table.read_table(path)


def test_empty_rows_and_lines_inside_a_cell_do_not_count_towards_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(table, "MOST_ROWS", 200)
    (path := tmp_path / "t.csv").write_text("file,text\n" + 'a.wav,"one\ntwo"\n\n , \n' * 200)
    assert len(table.read_table(path).rows) == 200


PIECES = st.sampled_from(
    [*ROWS[0], "a.wav", ",", ";", "\t", "\n", '"', "1:2", "\0", "..", "é", "story"]
)


@given(
    st.one_of(st.binary(max_size=80), st.lists(PIECES, max_size=30).map("".join).map(str.encode))
)
def test_any_bytes_give_a_corpus_or_a_clear_error(tmp_path_factory, content):
    path = tmp_path_factory.mktemp("fuzz") / "t.csv"
    path.write_bytes(content)
    with contextlib.suppress(TenorError):
        assert open_data(path).recordings


@given(st.integers(0, 11), st.integers(0, 59), st.integers(0, 59_999))
def test_clock_times(hours, minutes, millis):
    typed = f"{hours}:{minutes:02}:{millis // 1000:02},{millis % 1000:03}"
    assert parse_time(typed) == pytest.approx(3600 * hours + 60 * minutes + millis / 1000)


@pytest.mark.parametrize("typed", ["", ".", "nan", "1e999", "-1", "e5", "1.2.3"])
def test_what_is_not_a_time(typed):
    assert parse_time(typed) is None
