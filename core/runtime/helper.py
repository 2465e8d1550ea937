"""Make a call in a helper process, where its library would hold the interpreter lock for long.

The helper is a plain subprocess: one of `multiprocessing` would run the caller's script again, and
a cluster's workers may not start one. It ends when its input closes, so it never outlives Tenor.
"""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout, suppress
from functools import partial
from pkgutil import resolve_name
from typing import Any

from tenor.core.errors import TenorError, explain
from tenor.core.runtime.work import Check, awaited

_STOPPED = "A helper process of Tenor stopped early. There may not be enough memory for this job."


class Helper:
    """Threads may share a helper. It starts at the first call, and again once it has stopped."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._turn = threading.Lock()

    def call(self, function: str, *arguments: Any, check: Check | None = None) -> Any:
        """Call `module:name` with JSON values, and return its own. `check` can cancel it."""
        with self._turn, ThreadPoolExecutor(1, "tenor-helper") as waiter:
            try:
                ask = partial(_ask, self._started(), json.dumps([function, arguments]))
                value, problem = awaited(waiter.submit(ask), check) if check else ask()
            except BaseException:  # Its answer must not be left for the next call to read.
                self.close()
                raise
        if problem:
            raise TenorError(problem)
        return value

    def _started(self) -> "subprocess.Popen[bytes]":
        if self._process is None or self._process.poll() is not None:
            self.close()
            # With -P, no file in the working folder can stand in for a library.
            command, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
            )
        return self._process

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()


def _ask(process: "subprocess.Popen[bytes]", request: str) -> Any:
    assert process.stdin and process.stdout
    try:
        process.stdin.write(f"{request}\n".encode())
        process.stdin.flush()
        return json.loads(process.stdout.readline())
    except (OSError, ValueError):
        raise TenorError(_STOPPED) from None


def _serve() -> None:
    for line in sys.stdin:
        function, arguments = json.loads(line)
        try:
            with redirect_stdout(sys.stderr):
                reply = [resolve_name(function)(*arguments), ""]
        except Exception as error:
            reply = [None, explain(error)]
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    _serve()
