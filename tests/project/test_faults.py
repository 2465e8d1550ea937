"""A full disk, and damaged or oversized files."""

import contextlib
import shutil
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DEMO, FIXTURES, write_wav

from tenor.core import TenorError, load_model, open_data
from tenor.core.audio.sound import Sound
from tenor.core.display.overview import Listing, Tally
from tenor.core.project.store import read_project

FILL_THE_DISK = """
import resource, signal, sys
from pathlib import Path
from tenor.core import TenorError, extract_features
from tenor.core.project import edits
from tenor.core.project.store import Project

project = Project(Path(sys.argv[1]))
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
try:
    for i in range(99):
        edits.set_values(project, list(project.corpus.recordings), f"note {i}", "x" * 3000)
except TenorError as error:
    table = extract_features(project.corpus, "mrcg", target="arousal")
    print(i, len(project.corpus.tiers), len(table.ids), error)
"""


@pytest.mark.usefixtures("linux")
def test_a_full_disk_loses_no_confirmed_edit_and_features_still_come(tmp_path, empty_cache):
    shutil.copytree(FIXTURES / "v1", tmp_path, dirs_exist_ok=True)
    command = [sys.executable, "-B", "-c", FILL_THE_DISK, tmp_path / "demo.tenor"]
    from tenor.core.features import mrcg

    mrcg.vector(Sound.load(DEMO / "story-01.opus").read())
    done, tiers, rows, message = subprocess.check_output(command, text=True).split(" ", 3)
    assert "the last change was not made" in message
    assert len(read_project(tmp_path / "demo.tenor").tiers) == int(tiers) == 5 + int(done) > 5
    assert rows == "6"


DAMAGE = st.lists(
    st.tuples(st.floats(0, 1, exclude_max=True), st.integers(0, 255)), min_size=1, max_size=30
)


def damaged(source, folder, damage, reach=None):
    content = bytearray(source.read_bytes())
    # Most of a database page is empty, so aim at the bytes that hold something.
    used = [i for i, byte in enumerate(content[:reach]) if byte]
    for place, byte in damage:
        content[used[int(place * len(used))]] = byte
    (path := folder.mktemp("damaged") / source.name).write_bytes(content)
    return path


@given(DAMAGE)
def test_a_damaged_project_opens_or_is_refused(tmp_path_factory, damage):
    with contextlib.suppress(TenorError):
        corpus = open_data(damaged(FIXTURES / "v1/demo.tenor", tmp_path_factory, damage[:3]))
        assert len(Listing.of(corpus).recordings) >= len(Tally.of(corpus, "arousal").speakers)


@given(DAMAGE)
def test_a_damaged_model_is_refused_or_unchanged(tmp_path_factory, damage):
    source = FIXTURES / "v1/demo.tenormodel"
    with contextlib.suppress(TenorError):
        assert (
            load_model(damaged(source, tmp_path_factory, damage, 30_000)).score
            == load_model(source).score
        )


@given(DAMAGE, st.sampled_from(["a.wav", "a.flac", "a.ogg", "a.mp3"]))
def test_damaged_media_gives_sound_or_a_cause(tmp_path_factory, speech, damage, name):
    source = write_wav(tmp_path_factory.mktemp("whole") / name, speech[:8000], subtype=None)
    with contextlib.suppress(TenorError):
        assert Sound.load(damaged(source, tmp_path_factory, damage[:4], 120)).seconds > 0


def test_oversized_tables_are_refused_before_they_are_read(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(201_000_000)
    with zipfile.ZipFile(
        tmp_path / "packed.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as book:
        for i in range(51):
            book.writestr(f"xl/{i}.xml", bytes(10_000_000))
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1000000"] = "file", "stray"
    book.save(tmp_path / "stray.xlsx")
    for name, cause in {
        "huge.csv": "200 MB",
        "packed.xlsx": "500 MB",
        "stray.xlsx": "XFD1000000",
    }.items():
        with pytest.raises(TenorError, match=f"{name}: .*{cause}"):
            open_data(tmp_path / name)
