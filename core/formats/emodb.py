"""Download the Berlin Database of Emotional Speech (Burkhardt et al. 2005, CC BY 4.0)."""

import shutil
import zipfile
import zlib
from importlib.metadata import version
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from tenor.core.errors import TenorError
from tenor.core.formats.patterns import PRESETS
from tenor.core.runtime.places import home_folder
from tenor.core.runtime.work import Progress, quiet

URL = "https://zenodo.org/record/7447302/files/emodb.zip"
CLIPS = 535
_LARGEST_ARCHIVE = 500 * 10**6
_LARGEST_CLIP = 5 * 10**6
_STAGE = "Downloading EmoDB"


class _Meter:
    """The progress bar that pooch expects."""

    def __init__(self, progress: Progress) -> None:
        self.total = self._done = 0
        self._progress = progress

    def update(self, size: int) -> None:
        self._done += size
        if max(self._done, self.total) > _LARGEST_ARCHIVE:
            raise TenorError("The download is far larger than EmoDB, so it was stopped.")
        self._progress(_STAGE, self._done, self.total)

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        self._progress("Unpacking EmoDB", 0, 0)


def emodb_folder() -> Path:
    return home_folder() / "EmoDB"


def get_emodb(progress: Progress = quiet) -> Path:
    """Return the folder of EmoDB's WAV files, downloading them unless they are all there."""
    import pooch

    folder = emodb_folder()
    if len(list(folder.glob("*.wav"))) >= CLIPS:
        return folder
    progress(_STAGE, 0, 0)
    with TemporaryDirectory(dir=home_folder()) as scratch:
        archive = Path(scratch, "emodb.zip")
        try:
            # Zenodo refuses a client that goes by the name of its HTTP library.
            agent = {"User-Agent": f"Tenor/{version('tenor')}"}
            download = pooch.HTTPDownloader(_Meter(progress), 2**16, headers=agent)
            download(URL, str(archive), None)
            clips = _unpack(archive, Path(scratch))
        except (OSError, zipfile.BadZipFile, zlib.error) as error:
            raise TenorError(
                f"EmoDB could not be downloaded ({type(error).__name__}). Check the connection "
                f"and try again, or fetch {URL} yourself and open the unpacked folder."
            ) from error
        folder.mkdir(exist_ok=True)
        for clip in clips:
            clip.replace(folder / clip.name)
    return folder


def _unpack(archive: Path, into: Path) -> list[Path]:
    """Take the clips by name, wherever they lie. No path in the archive is ever followed."""
    with zipfile.ZipFile(archive) as zipped:
        named = {PurePosixPath(each.filename.replace("\\", "/")): each for each in zipped.filelist}
        waves = [path for path in named if path.suffix.lower() == ".wav"]
        fits = PRESETS["emodb"].read([path.stem for path in waves])[1]
        members = {
            into / f"{path.stem}.wav": named[path]
            for path, fit in zip(waves, fits, strict=True)
            if fit and path.stem.isalnum() and named[path].file_size <= _LARGEST_CLIP
        }
        if len(members) != CLIPS:
            raise TenorError(f"The download holds {len(members)} EmoDB clips, not {CLIPS}.")
        for path, member in members.items():
            with zipped.open(member) as source, path.open("wb") as target:
                shutil.copyfileobj(source, target)
    return list(members)
