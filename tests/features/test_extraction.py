import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import soundfile
from support import DEMO, write_csv, write_wav

from tenor.core import extract_features
from tenor.core.errors import Cancelled
from tenor.core.features import mrcg


@pytest.fixture
def calls(monkeypatch, empty_cache):
    """Counts the chunks that are really computed."""
    made, real = [], mrcg.vector
    monkeypatch.setattr(mrcg, "vector", lambda samples: made.append(1) or real(samples))
    return made


@pytest.fixture
def folder(tmp_path, speech):
    for i in range(3):
        write_wav(tmp_path / f"{i}.wav", speech[i * 8000 :])
    return tmp_path


def test_only_what_changed_is_computed_again(folder, calls, speech):
    first = extract_features(folder, "mrcg")
    (folder / "0.wav").rename(folder / "00.wav")
    np.testing.assert_array_equal(extract_features(folder, "mrcg").values, first.values)
    assert len(calls) == 3
    write_wav(folder / "1.wav", speech[8000:][::-1])
    assert not np.array_equal(extract_features(folder, "mrcg").values[1], first.values[1])
    assert len(calls) == 4
    extract_features(folder, "mrcg", trim=True)
    extract_features(folder, "mrcg", cache=False)
    assert len(calls) == 10


@pytest.mark.parametrize("start", [0, 100_000])
def test_a_damaged_cache_rebuilds(folder, calls, empty_cache, start):
    first = extract_features(folder, "mrcg")
    with (empty_cache / "features.sqlite").open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 30_000)
    for _ in range(2):
        np.testing.assert_array_equal(extract_features(folder, "mrcg").values, first.values)
    computed = len(calls)
    extract_features(folder, "mrcg")
    assert len(calls) == computed > 3


def test_bad_files_and_spans_are_named_and_the_rest_goes_on(folder):
    (folder / "empty.wav").touch()
    spans = [
        ["0.wav", 0, 1],
        ["0.wav", 1, 1.01],
        ["0.wav", 9, 10],
        ["empty.wav", 0, 1],
        ["1.wav", 1, 99],
    ]
    rows = [["file", "start", "end", "label"], *([*span, i] for i, span in enumerate(spans))]
    (folder / "2.wav").unlink()
    table = extract_features(write_csv(folder / "t.csv", rows), "librosa")
    assert table.ids == ["0.wav 0:00.00-0:01.00", "1.wav 0:01.00-1:39.00"]
    causes = [(each.file, each.reason) for each in table.skipped]
    assert [file for file, _ in causes] == ["0.wav", "0.wav", "empty.wav"]
    assert all(w in c for w, (_, c) in zip(["too short", "after", "empty"], causes, strict=True))


def test_aggregates_follow_from_the_chunks(tmp_path, speech):
    sound = np.concatenate([speech, speech[::-1], speech[:8000]])
    path = write_wav(tmp_path / "a.wav", sound, subtype="FLOAT")
    chunks = np.array([mrcg.vector(sound[:48_000]), mrcg.vector(sound[48_000:])])
    wanted = {
        "mean": chunks.mean(0),
        "max": chunks.max(0),
        "mean+std": np.r_[chunks.mean(0), chunks.std(0)],
    }
    for how, row in wanted.items():
        table = extract_features(path, "mrcg", chunk=3, aggregate=how)
        np.testing.assert_allclose(table.values[0], row, atol=1e-5)
        assert len(table.columns) == len(row)


def test_the_number_of_cores_changes_nothing(tmp_path):
    shutil.copy(DEMO / "story-01.opus", tmp_path)
    one, many = (extract_features(tmp_path, "mrcg", chunk=1, jobs=n, cache=False) for n in (1, 8))
    np.testing.assert_array_equal(one.values, many.values)


def test_cancelling_stops_the_work(calls):
    def progress(stage, done, total):
        if len(calls) > 5:
            raise Cancelled

    with pytest.raises(Cancelled):
        extract_features("demo", "mrcg", progress=progress)
    assert len(calls) < 60


def test_without_a_network_the_message_is_plain_and_other_sets_run(folder, empty_cache):
    offline = os.environ | {"HF_HUB_CACHE": str(folder / "hub"), "HF_HUB_OFFLINE": "1"}

    def run(name):
        code = "import sys; from tenor.cli.main import main; sys.exit(main())"
        arguments = ["features", folder, "--features", name, "--out", folder / "f.npz"]
        command = [sys.executable, "-c", code, *arguments]
        return subprocess.run(command, env=offline, capture_output=True, text=True)

    failed = run("whisper-tiny")
    assert failed.returncode == 1 and "could not be downloaded" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert run("mrcg").returncode == 0


def test_a_two_hour_recording_reports_progress_and_can_be_cancelled(tmp_path, speech, calls):
    with soundfile.SoundFile(tmp_path / "long.flac", "w", 16_000, 1) as file:
        for _ in range(120):
            file.write(np.pad(speech, (0, 57 * 16_000)))
    shares = []

    def progress(stage, done, total):
        shares.append(done / total)
        if shares[-1] > 0.02:
            raise Cancelled

    with pytest.raises(Cancelled):
        extract_features(tmp_path / "long.flac", "mrcg", progress=progress)
    assert 28 < len(calls) < 200 and len(set(shares)) > 28
