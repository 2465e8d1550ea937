"""The real `sounddevice`, with the fault that the file named by `TENOR_FAULT` holds.

`hang`: the device stops asking for sound. `abort`: PortAudio aborts. `unplug`: this is a Mac,
whose default device changes. Stopping or closing a stream always hangs.
"""

import ctypes
import importlib
import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace

fault = Path(os.environ["TENOR_FAULT"])
sys.path.remove(str(Path(__file__).parent))
del sys.modules["sounddevice"]
real = importlib.import_module("sounddevice")


def struck(kind):
    """A fault strikes once."""
    if found := fault.exists() and fault.read_text() == kind:
        fault.unlink()
    return found


class Stream(real.RawOutputStream):
    def __init__(self, *arguments, callback, **options):
        def faulty(*given):
            if struck("abort"):
                os.abort()
            if struck("hang"):
                time.sleep(1000)
            callback(*given)

        super().__init__(*arguments, callback=faulty, **options)

    def stop(self, *_):
        time.sleep(1000)

    abort = close = stop


def default_device(system, address, size, qualifier, length, device):
    assert (system, address[0].to_bytes(4), address[1].to_bytes(4)) == (1, b"dOut", b"glob")
    device.contents.value = 40 + struck("unplug")


real.RawOutputStream = Stream
ctypes.CDLL = lambda _: SimpleNamespace(AudioObjectGetPropertyData=default_device)
sys.platform = "darwin"
