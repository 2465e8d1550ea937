"""A real Dask scheduler and two worker processes, all on loopback."""

import json
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
from distributed import Client
from support import DEMO, tenor, tenor_json

from tenor.core import evaluate, extract_features

CHOICES = {"features": ["mrcg", "mrcg+words"], "classifier": ["lda", "svm", "forest"], "trees": 20}


@pytest.fixture
def cluster(tmp_path):
    def start(*arguments):
        options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        options += ["--scheduler-file", tmp_path / "scheduler.json"]
        command = [sys.executable, "-m", "dask", *arguments, *options]
        return subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path)

    scheduler = start("scheduler", "--port", "0")
    workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
    try:
        with Client(
            scheduler_file=str(tmp_path / "scheduler.json"), timeout=60, set_as_default=False
        ) as client:
            client.wait_for_workers(2, timeout=60)
            yield json.loads((tmp_path / "scheduler.json").read_text())["address"], workers, client
    finally:
        for process in (*workers, scheduler):
            process.kill()
            process.wait()


def essence(results):
    return [
        (each["features"], each["classifier"], each["confusion"], each["choices"])
        for each in results
    ]


def test_features_and_cells_come_out_the_same(cluster, tmp_path):
    address, _, client = cluster
    shutil.copytree(DEMO, folder := tmp_path / "data")
    (folder / "story-02.opus").write_bytes(b"not sound")
    here, there = (
        extract_features(folder, "mrcg", cache=False, scheduler=s) for s in (None, address)
    )
    np.testing.assert_array_equal(there.values, here.values)
    assert there.skipped == here.skipped != []
    options = ["evaluate", folder, "--features", "mrcg+words", "--classifier", "svm", "--no-cache"]
    found = tenor_json(*options, "--scheduler", address)
    assert essence(found["results"]) == essence(tenor_json(*options)["results"])
    done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert min(done.values()) > 0 and sum(done.values()) >= 2 * 63 + 3


@pytest.mark.parametrize("stage", ["Extracting", "Cross-validating"])
def test_a_worker_killed_midway_changes_nothing(cluster, stage):
    address, workers, _ = cluster

    def progress(name, done, total):
        if name.startswith(stage) and done > 0.1 * total:
            workers[0].kill()

    there = evaluate("demo", cache=False, scheduler=address, progress=progress, **CHOICES)
    assert workers[0].wait(10) == -9
    assert essence(there.to_dict()["results"]) == essence(
        evaluate("demo", **CHOICES).to_dict()["results"]
    )


def test_a_scheduler_that_does_not_answer_is_one_message():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert (
            "No Dask scheduler answers"
            in tenor("evaluate", "demo", "--scheduler", address, status=1).stderr
        )
