"""The recent past of a stream, in fixed memory."""

import threading

import numpy as np


class Ring:
    """Rows are numbered from the start of the stream. One thread appends while others read."""

    def __init__(self, size: int, shape: tuple[int, ...] = (), kind: type = np.float32) -> None:
        self._rows: np.ndarray = np.zeros((size, *shape), kind)
        self._lock = threading.Lock()
        self.length = 0

    def append(self, rows: np.ndarray) -> None:
        size = len(self._rows)
        with self._lock:
            self.length += len(rows)
            rows = rows[-size:]
            at = (self.length - len(rows)) % size
            head, tail = rows[: size - at], rows[size - at :]
            self._rows[at : at + len(head)] = head
            self._rows[: len(tail)] = tail

    def read(self, start: int, stop: int) -> np.ndarray:
        """Return a copy of the rows from `start` to `stop`, or of as many as are still held."""
        size = len(self._rows)
        with self._lock:
            start = max(start, self.length - size, 0)
            count = max(min(stop, self.length) - start, 0)
            head = self._rows[start % size :][:count]
            return np.concatenate([head, self._rows[: count - len(head)]])
