"""Run a pretrained network's graph, which is built the first time that it is needed.

onnxruntime is imported late, so that `hub` has turned its telemetry off by then.
"""

import threading
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from tenor.core.hub import HubFile
from tenor.core.places import cache_folder, replacing
from tenor.core.work import Progress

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


@cache
def _products_saturate() -> bool:
    """Say whether this processor clips sums of int8 products, as x86 does without VNNI.

    The cure halves the speed, so it is used only where a trial product comes out wrong.
    """
    import onnxruntime

    from tenor.core.graphs import product_graph

    session = onnxruntime.InferenceSession(product_graph(), _plain_options(), PROVIDERS)
    return bool((session.run(None, {"x": np.ones((8, 64), np.float32)})[0] < 63).any())


def session_options() -> Any:
    """Return the onnxruntime options that every network runs under."""
    options = _plain_options()
    if _products_saturate():
        options.add_session_config_entry("session.x64quantprecision", "1")
    return options


def _open(graph: Path) -> Any:
    import onnxruntime

    return onnxruntime.InferenceSession(str(graph), session_options(), PROVIDERS)


def session(
    weights: HubFile, build: Callable[[Path, Path], None], version: int, progress: Progress
) -> Any:
    """Return a network's session. `build` writes the graph of some weights to a path."""
    if weights not in _loaded:
        from onnxruntime.capi import onnxruntime_pybind11_state as faults

        source = weights.fetch(progress)
        progress(f"Loading {weights.repo}", 0, 0)
        with _building:
            graph = cache_folder() / f"encoder-{weights.revision[:12]}-{version}.onnx"
            try:
                _loaded[weights] = _loaded.get(weights) or _open(graph)
            except (faults.NoSuchFile, faults.InvalidProtobuf, faults.InvalidArgument, faults.Fail):
                with replacing(graph) as scratch:
                    build(source, scratch)
                _loaded[weights] = _open(graph)
    return _loaded[weights]
