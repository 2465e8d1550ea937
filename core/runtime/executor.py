"""Where work runs: on this machine's cores, or on the user's own Dask cluster."""

import copyreg
import tempfile
import uuid
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from importlib.metadata import PackageNotFoundError, version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol, TypeVar

from tenor.core.errors import TenorError
from tenor.core.runtime.places import install_command
from tenor.core.runtime.work import Check, awaited, unchecked

R = TypeVar("R")

_WAIT_SECONDS = 10

# Linux cannot unpickle a WindowsPath, nor Windows a PosixPath. Sent so, a path is the receiver's.
copyreg.pickle(type(Path()), lambda path: (Path, (path.as_posix(),)))


class Executor(Protocol):
    """Callers keep `slots` tasks going, each from a thread that waits in `run`."""

    def slots(self, local: int) -> int:
        """Return how many tasks to run at once, given how many this machine would."""

    def share(self, value: Any) -> Any:
        """Return what to pass to `run` in place of a large value that many tasks read."""

    def run(self, work: Callable[..., R], *arguments: Any, check: Check) -> R:
        """Return `work(*arguments, check)`."""

    def run_on_file(self, work: Callable[..., R], path: Path, *arguments: Any, check: Check) -> R:
        """Return `work(path, *arguments, check)`, where the path is one that the work can open."""


class Local:
    def slots(self, local: int) -> int:
        return local

    def share(self, value: Any) -> Any:
        return value

    def run(self, work: Callable[..., R], *arguments: Any, check: Check) -> R:
        return work(*arguments, check)

    def run_on_file(self, work: Callable[..., R], path: Path, *arguments: Any, check: Check) -> R:
        return work(path, *arguments, check)


class _Sealed:
    """Keeps Dask from searching a value for tasks and keys of its own."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _same(sealed: _Sealed) -> _Sealed:
    return sealed


def _call(work: Callable[..., R], *sealed: _Sealed) -> R | TenorError:
    try:
        return work(*(each.value for each in sealed), unchecked)
    except TenorError as error:  # Returned, so that the workers' logs are kept for real faults.
        return error


def _on_copy(work: Callable[..., R], name: str, content: bytes, *arguments: Any) -> R:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_bytes(content)
        return work(Path(folder, name), *arguments)


class Cluster:
    """Workers need Tenor, but no shared disk: each recording is sent with its task.

    The scheduler keeps every task's input, so it repeats the work of a worker that is lost.
    """

    def __init__(self, client: Any) -> None:
        self._client = client

    @property
    def connected(self) -> bool:
        return self._client.status == "running"

    def slots(self, local: int) -> int:
        return 2 * max(sum(self._client.nthreads().values()), 1)

    def share(self, value: Any) -> Any:
        return self._client.submit(_same, _Sealed(value), key=f"shared-{uuid.uuid4()}")

    def run(self, work: Callable[..., R], *arguments: Any, check: Check) -> R:
        import distributed

        sealed = (a if isinstance(a, distributed.Future) else _Sealed(a) for a in arguments)
        future = self._client.submit(_call, work, *sealed, key=f"tenor-{uuid.uuid4()}")
        try:
            result: R | TenorError = awaited(future, check)
        except (distributed.KilledWorker, CancelledError) as error:
            raise ConnectionError(0, f"The cluster could not finish a task: {error}") from error
        finally:
            future.release()
        if isinstance(result, TenorError):
            raise result
        return result

    def run_on_file(self, work: Callable[..., R], path: Path, *arguments: Any, check: Check) -> R:
        try:
            content = path.read_bytes()
        except OSError:  # Left to the work itself, which words the cause.
            return work(path, *arguments, check)
        return self.run(_on_copy, work, f"recording{path.suffix}", content, *arguments, check=check)


_clusters: dict[str, Cluster] = {}


def executor_at(scheduler: str | None) -> Executor:
    """Return the executor for a scheduler's address or, with none, for this machine."""
    if not scheduler:
        return Local()
    if scheduler not in _clusters or not _clusters[scheduler].connected:
        _clusters[scheduler] = Cluster(_connect(scheduler))
    return _clusters[scheduler]


def _connect(scheduler: str) -> Any:
    if not find_spec("distributed"):
        raise TenorError(f"A scheduler needs the cluster extra: {install_command('cluster')}")
    from distributed import Client

    warnings.filterwarnings("ignore", "Sending large graph")
    client: Any
    try:
        client = Client(scheduler, timeout=_WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TenorError(f"No Dask scheduler answers at {scheduler} ({error}).") from error
    problem = f"Every worker at {scheduler} needs Tenor {version('tenor')}."
    try:
        client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        if set(client.run(version, "tenor").values()) == {version("tenor")}:
            return client
    except TimeoutError:
        problem = f"The scheduler at {scheduler} has no workers."
    except PackageNotFoundError:
        pass
    client.close()
    raise TenorError(problem)
