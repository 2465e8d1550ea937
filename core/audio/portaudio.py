"""Start PortAudio, which may be absent, or may find no sound system to talk to."""

from typing import Any

from tenor.core.errors import TenorError


def portaudio(lost: str, *, restart: bool = False) -> Any:
    """Return the `sounddevice` module, or raise `TenorError`.

    Args:
        lost: what the user must do without, to begin the message.
        restart: list the devices anew. That closes every stream, and may renumber the devices.
    """
    try:
        import sounddevice

        if restart and sounddevice._initialized:
            sounddevice._terminate()
        if not sounddevice._initialized:
            sounddevice._initialize()
    except OSError:
        raise TenorError(f"{lost}: PortAudio is not installed.") from None
    except Exception as error:  # A PortAudioError, which a failed import leaves without a name.
        raise TenorError(f"{lost}: the sound system did not start ({error}).") from error
    return sounddevice
