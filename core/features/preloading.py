"""Load PyTorch's large libraries without holding the interpreter lock, as its import would."""

import ctypes
import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path


@cache
def preload_torch() -> None:
    """Load them in PyTorch's own order and modes. What fails here is left for it to load."""
    if sys.platform == "linux" and (spec := find_spec("torch")) and spec.origin:
        # A call through ctypes releases the lock; opening a library with it does not.
        dlopen, folder = ctypes.CDLL(None).dlopen, Path(spec.origin).with_name("lib")
        dlopen.restype = ctypes.c_void_p
        if dlopen(bytes(folder / "libtorch_global_deps.so"), os.RTLD_NOW | os.RTLD_GLOBAL):
            dlopen(bytes(folder / "libtorch.so"), sys.getdlopenflags())
