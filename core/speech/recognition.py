"""Speech to timed text, on this machine, with Whisper through onnx-asr."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tenor.core.audio.sound import Sound
from tenor.core.errors import FileError, TenorError
from tenor.core.pretrained.hub import HubFile
from tenor.core.pretrained.sessions import PROVIDERS, session_options
from tenor.core.runtime.media import RATE
from tenor.core.runtime.work import Progress, cores, in_parallel, quiet
from tenor.core.speech.detection import Stretch, audible, own_detector
from tenor.core.speech.phrases import timed

DEFAULT_RECOGNISER = "whisper-base"
_PIECE_SECONDS = 28
_LONG_PAUSE = 3.0


def _files(name: str, revision: str, encoder: int, decoder: int) -> list[HubFile]:
    sizes = {
        "onnx/encoder_model.onnx": encoder,
        "onnx/decoder_model_merged.onnx": decoder,
        "vocab.json": 1_036_584,
        "added_tokens.json": 34_604,
        "config.json": 2_243,
    }
    return [HubFile(f"onnx-community/{name}", revision, *each) for each in sizes.items()]


RECOGNISERS = {
    "whisper-base": _files(
        "whisper-base", "27a07b4b52b3a4c5886134bb4320e93e1a4bbc7c", 82_468_078, 208_521_528
    ),
    "whisper-small": _files("whisper-small", "main", 353_000_000, 615_000_000),
}

LANGUAGES = {
    "ar": "Arabic", "zh": "Chinese", "cs": "Czech", "da": "Danish", "nl": "Dutch",
    "en": "English", "fi": "Finnish", "fr": "French", "de": "German", "el": "Greek",
    "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian", "id": "Indonesian", "it": "Italian",
    "ja": "Japanese", "ko": "Korean", "no": "Norwegian", "fa": "Persian", "pl": "Polish",
    "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "es": "Spanish", "sv": "Swedish",
    "th": "Thai", "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese",
}  # fmt: skip
"""Those offered by name. Any other code that Whisper knows works too."""


class Phrase(NamedTuple):
    start: float
    end: float
    text: str


def download_size(model: str) -> int:
    return sum(file.size for file in RECOGNISERS.get(model, ()) if not file.on_disk())


_loading = threading.Lock()


@lru_cache(maxsize=1)
def _loaded(folder: Path) -> Any:
    import onnx_asr

    options = session_options()
    try:
        return onnx_asr.load_model("whisper", folder, sess_options=options, providers=PROVIDERS)
    except Exception as error:  # onnx-asr's own errors, and onnxruntime's.
        raise FileError(folder, f"this is not an ONNX export of Whisper ({error})") from error


class Recogniser:
    """Only detected speech reaches Whisper, which invents words for silence.

    Args:
        model: a name in `RECOGNISERS`, or a folder that holds another export of Whisper.
        language: a code such as `de`, or its name; empty detects it.
    """

    def __init__(
        self,
        model: str = DEFAULT_RECOGNISER,
        language: str = "",
        *,
        jobs: int | None = None,
        progress: Progress = quiet,
    ) -> None:
        if model not in RECOGNISERS and not Path(model).is_dir():
            known = ", ".join(RECOGNISERS)
            raise TenorError(f"There is no recogniser {model!r}. Choose {known}, or a folder.")
        codes = {name.lower(): code for code, name in LANGUAGES.items()}
        self._language = codes.get(language.strip().lower(), language.strip().lower())
        self._model, self._progress, self._cores = model, progress, cores(jobs)

    def _folder(self) -> Path:
        if self._model not in RECOGNISERS:
            return Path(self._model)
        return [file.fetch(self._progress) for file in RECOGNISERS[self._model]][-1].parent

    def texts(self, pieces: Sequence[tuple[Sound, Sequence[Stretch]]]) -> Iterator[str]:
        """Yield the words of each piece: stretches of one sound, under 30 s from first to last."""
        if not pieces:
            return
        with _loading:
            whisper = _loaded(self._folder())

        def heard(piece: tuple[Sound, Sequence[Stretch]]) -> str:
            sound, stretches = piece
            gap = np.zeros(RATE // 5, np.float32)
            parts = [sound.read(round(a * RATE), round(b * RATE)) for a, b in stretches]
            samples = np.concatenate([each for part in parts for each in (part, gap)])[: 30 * RATE]
            try:
                text = whisper.recognize(audible(samples), language=self._language or None)
            except KeyError:
                raise TenorError(
                    f"Whisper does not know the language {self._language!r}."
                ) from None
            # Whisper can get stuck, and repeat a few words until it runs out of room.
            return re.sub(r"(.{2,60}?)\1{4,}", r"\1", str(text)).strip()

        yield from in_parallel(heard, pieces, self._cores)

    def transcribe(
        self,
        sound: Sound,
        spans: Sequence[tuple[float, float | None]] = ((0, None),),
        done: Callable[[float], None] = lambda share: None,
    ) -> list[list[Phrase]]:
        """Return each span's phrases. Words are never carried from one span to another."""
        detector = own_detector()
        pieces = [
            (i, piece)
            for i, (start, end) in enumerate(spans)
            for piece in pieces_of(detector.stretches(sound, start, end, reached=lambda _: done(0)))
        ]
        found: list[list[Phrase]] = [[] for _ in spans]
        texts = self.texts([(sound, piece) for _, piece in pieces])
        for count, ((i, piece), text) in enumerate(zip(pieces, texts, strict=True), 1):
            found[i] += map(Phrase._make, timed(text, sound, piece))
            done(count / len(pieces))
        return found


def pieces_of(stretches: Sequence[Stretch]) -> list[list[Stretch]]:
    """Gather stretches into long pieces: Whisper takes as long over 2 s as over 30 s."""
    pieces: list[list[Stretch]] = []
    for start, end in stretches:
        last = pieces[-1] if pieces else None
        if last and end - last[0][0] <= _PIECE_SECONDS and start - last[-1][1] < _LONG_PAUSE:
            last.append((start, end))
        else:
            pieces.append([(start, end)])
    return pieces
