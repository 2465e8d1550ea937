"""Calls in a helper process."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tenor.core.errors import Cancelled, TenorError
from tenor.core.runtime.helper import Helper


@pytest.fixture
def helper():
    with closing(Helper()) as made:
        yield made


def test_threads_share_one_helper_and_each_gets_its_own_answer(helper):
    texts = [f"{n} \u00fc\n\U0001f600" * n for n in range(200)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda text: helper.call("builtins:str", text), texts)) == texts
        assert len(set(pool.map(helper.call, ["os:getpid"] * 8)) - {os.getpid()}) == 1


def test_what_a_call_prints_is_not_taken_for_its_answer(helper):
    assert helper.call("builtins:print", "[1, 2]") is None
    assert helper.call("builtins:abs", -3) == 3


def test_a_cancelled_call_leaves_no_answer_for_the_next(helper):
    def cancel():
        raise Cancelled

    with pytest.raises(Cancelled):
        helper.call("time:sleep", 600, check=cancel)
    assert helper.call("builtins:abs", -3) == 3


def test_a_failure_or_a_crash_is_a_message_and_the_next_call_works(helper, tmp_path):
    with pytest.raises(TenorError, match=r"gone\.bin"):
        helper.call("os:remove", str(tmp_path / "gone.bin"))
    with pytest.raises(TenorError, match="stopped early"):
        helper.call("os:_exit", 9)
    assert helper.call("builtins:abs", -3) == 3


def test_a_file_in_the_working_folder_is_not_run(helper, tmp_path, monkeypatch):
    (tmp_path / "json.py").write_text("raise SystemExit")
    monkeypatch.chdir(tmp_path)
    assert helper.call("builtins:abs", -3) == 3


@pytest.mark.extended
def test_the_libraries_that_would_stall_the_window_stay_out_of_its_process(empty_cache, tmp_path):
    script = tmp_path / "unguarded.py"
    script.write_text(
        "import sys\n"
        "from tenor.core import extract_features\n"
        "print(extract_features('demo', 'whisper-tiny+sentence').values.shape[1])\n"
        "print(*{'onnx', 'tokenizers'} & sys.modules.keys())\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True).split() == ["1920"]
