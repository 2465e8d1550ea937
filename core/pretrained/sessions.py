"""Run a pretrained network's graph, which is built the first time that it is needed.

onnxruntime is imported late, so that `hub` has turned its telemetry off by then.
"""

import threading
from contextlib import closing, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tenor.core.pretrained.hub import HubFile
from tenor.core.runtime.helper import Helper
from tenor.core.runtime.places import cache_folder, replacing
from tenor.core.runtime.work import Check, Preparing, Progress, unchecked


class Build(NamedTuple):
    """The function, as `module:name`, that makes a graph. Raise `version` when that changes."""

    function: str
    version: int


_TRIAL = Build("tenor.core.pretrained.graphs:product_graph", version=1)
PROVIDERS = ["CPUExecutionProvider"]
_loaded: dict[HubFile, Any] = {}
_building = threading.Lock()


def _plain_options() -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Whole chunks run side by side, which uses the cores better than splitting one.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    return options


def _open(name: str, build: Build, sources: list[Path], options: Any, check: Check) -> Any:
    """Open a graph in the cache, after building it if it is missing or damaged."""
    import onnxruntime
    from onnxruntime.capi import onnxruntime_pybind11_state as faults

    graph = cache_folder() / f"{name}-{build.version}.onnx"
    load = partial(onnxruntime.InferenceSession, str(graph), options, PROVIDERS)
    with suppress(faults.NoSuchFile, faults.InvalidProtobuf, faults.InvalidArgument, faults.Fail):
        return load()
    with replacing(graph) as scratch, closing(Helper()) as helper:
        files = map(str, [scratch, *sources])
        helper.call("tenor.core.pretrained.graphs:write", build.function, *files, check=check)
    return load()


@cache
def _products_saturate() -> bool:
    """Say whether this processor clips sums of int8 products, as x86 does without VNNI.

    The cure halves the speed, so it is used only where a trial product comes out wrong.
    """
    trial = _open("trial", _TRIAL, [], _plain_options(), unchecked)
    return bool((trial.run(None, {"x": np.ones((8, 64), np.float32)})[0] < 63).any())


def session_options() -> Any:
    """Return the onnxruntime options that every network runs under."""
    options = _plain_options()
    if _products_saturate():
        options.add_session_config_entry("session.x64quantprecision", "1")
    return options


def session(weights: HubFile, build: Build, progress: Progress) -> Any:
    """Return a network's session, downloading its weights and building its graph if need be."""
    if weights not in _loaded:
        source, name = weights.fetch(progress), f"encoder-{weights.revision[:12]}"
        check = partial(progress, Preparing(f"Loading {weights.repo}"), 0, 0)
        check()
        with _building:
            if weights not in _loaded:
                _loaded[weights] = _open(name, build, [source], session_options(), check)
    return _loaded[weights]
