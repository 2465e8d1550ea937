"""Whisper's encoder as a feature extractor: run at the clip's true length, every layer kept."""

import threading
from collections.abc import Iterator

import numpy as np
import onnxruntime
from numpy.lib.stride_tricks import sliding_window_view
from onnxruntime.capi import onnxruntime_pybind11_state as faults

from tenor.core.arrays import Floats
from tenor.core.audio.media import RATE
from tenor.core.features.whisper_graph import build, product_graph
from tenor.core.hub import HubFile
from tenor.core.places import cache_folder, replacing
from tenor.core.work import Progress

_GRAPH_VERSION = 1
_LONGEST = 30 * RATE
_WINDOW = np.hanning(401)[:-1].astype(np.float32)
_PROVIDERS = ["CPUExecutionProvider"]


def _products_saturate() -> bool:
    """Say whether this processor clips sums of int8 products, as x86 does without VNNI.

    The cure halves the speed, so it is used only where a trial product comes out wrong.
    """
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(product_graph(), options, _PROVIDERS)
    return bool((session.run(None, {"x": np.ones((8, 64), np.float32)})[0] < 63).any())


class Encoder:
    def __init__(self, graph: str) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Whole chunks run side by side, which uses the cores better than splitting one.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        options.log_severity_level = 4
        if _products_saturate():
            options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = onnxruntime.InferenceSession(graph, options, _PROVIDERS)
        self._layers, _, self._width = self._session.get_outputs()[0].shape

    def _states(self, samples: Floats) -> Iterator[Floats]:
        """Yield shape (layers, steps, width) for equal pieces of at most 30 s."""
        for piece in np.array_split(samples, -(-len(samples) // _LONGEST)):
            windows = sliding_window_view(np.pad(piece, 200, "reflect"), 400)[::160][:-1]
            power = np.square(np.abs(np.fft.rfft(windows * _WINDOW)), dtype=np.float32)
            yield self._session.run(None, {"power": power[None]})[0]

    def vector(self, samples: Floats) -> Floats:
        means = [states.mean(axis=1).ravel() for states in self._states(samples)]
        return np.asarray(np.mean(means, axis=0))

    def frames(self, samples: Floats) -> Floats:
        return np.vstack([np.hstack(list(states)) for states in self._states(samples)])

    def columns(self) -> list[str]:
        return [f"layer{i + 1}_{j}" for i in range(self._layers) for j in range(self._width)]

    frame_columns = columns


_loaded: dict[HubFile, Encoder] = {}
_building = threading.Lock()


def load(weights: HubFile, progress: Progress) -> Encoder:
    """Return the encoder, downloading its weights and building its graph the first time."""
    if weights not in _loaded:
        source = weights.fetch(progress)
        progress(f"Loading {weights.repo}", 0, 0)
        with _building:
            graph = cache_folder() / f"encoder-{weights.revision[:12]}-{_GRAPH_VERSION}.onnx"
            try:
                _loaded[weights] = Encoder(str(graph))
            except (faults.NoSuchFile, faults.InvalidProtobuf, faults.InvalidArgument, faults.Fail):
                with replacing(graph) as scratch:
                    build(source, scratch)
                _loaded[weights] = Encoder(str(graph))
    return _loaded[weights]
