"""Pretrained weights from the Hugging Face hub, fetched once."""

import os
import time
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO
from pathlib import Path
from typing import Any

from tenor.core.errors import Cancelled, TenorError
from tenor.core.runtime.work import Downloading, Progress

# The hub's plain transfer reports progress on the calling thread, so it can be cancelled.
os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")
os.environ.setdefault("HF_HUB_DISABLE_SYMLINKS_WARNING", "1")
# Neither library may report on its use. onnxruntime reads this once, as it is imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

_CHUNK_BYTES = 2**16


@dataclass(frozen=True)
class HubFile:
    """One file of a model, at a fixed revision so that its features never change.

    Attributes:
        size: the bytes of the file and its companions.
        companions: small files that are fetched with it, into the same folder.
    """

    repo: str
    revision: str
    name: str
    size: int
    companions: tuple[str, ...] = ()

    def on_disk(self) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        for name in (*self.companions, self.name):
            found = try_to_load_from_cache(self.repo, name, revision=self.revision)
            if not isinstance(found, str):
                return None
        return Path(str(found))

    def fetch(self, progress: Progress) -> Path:
        """Return the file, downloading it if need be."""
        if path := self.on_disk():
            return path
        from huggingface_hub import constants, hf_hub_download
        from tqdm import tqdm

        stage = Downloading(f"Downloading {self.repo} ({self.size / 1e6:.0f} MB)")
        size = self.size

        class Meter(tqdm):  # type: ignore[misc]
            def __init__(self, *args: Any, **options: Any) -> None:
                self.received = options.get("initial", 0)
                super().__init__(file=StringIO(), disable=True)

            def update(self, n: float | None = 1) -> None:
                self.received += n or 0
                progress(stage, self.received, size)

        # The client reports, and so can be cancelled, once a chunk. Its own are 10 MiB.
        constants.DOWNLOAD_CHUNK_SIZE = _CHUNK_BYTES
        progress(stage, 0, size)
        began = time.time()
        try:
            for name in (*self.companions, self.name):
                found = hf_hub_download(self.repo, name, revision=self.revision, tqdm_class=Meter)
        except Cancelled:
            raise
        except Exception as error:  # The client's own errors, its HTTP library's, and the disk's.
            raise TenorError(
                f"{self.repo} could not be downloaded ({type(error).__name__}). Check the "
                "connection and the free disk space, and try again. The mrcg, librosa and words "
                "feature sets need no download."
            ) from error
        finally:
            folder = Path(constants.HF_HUB_CACHE, f"models--{self.repo.replace('/', '--')}")
            _drop_unfinished(folder / "blobs", began)
        return Path(found)


def _drop_unfinished(folder: Path, before: float) -> None:
    """Delete what killed downloads have left. One that is still going has been written to since."""
    for path in folder.glob("*.incomplete"):
        with suppress(OSError):
            if path.stat().st_mtime < before:
                path.unlink()
