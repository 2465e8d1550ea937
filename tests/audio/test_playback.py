import subprocess
import time

import numpy as np
from scipy.signal import correlate

from tenor.core.audio.playback import Player
from tenor.core.audio.sound import Sound


def test_the_chosen_span_reaches_the_device_and_the_position_moves(room, speech, tmp_path):
    command = ["parec", "--format=float32le", "--rate=16000", "--channels=1", "--latency-msec=20"]
    with (
        (tmp_path / "heard").open("wb") as file,
        subprocess.Popen(command, stdout=file) as listener,
    ):
        while not (tmp_path / "heard").stat().st_size and listener.poll() is None:
            time.sleep(0.02)
        player, positions = Player(), []
        player.play(Sound(speech), 1.0, 2.0)
        while (position := player.position()) is not None:
            positions.append(position)
            time.sleep(0.02)
        time.sleep(0.3)
        listener.terminate()
    heard = np.fromfile(tmp_path / "heard", np.float32)
    # Short pieces are matched, so that a busy machine's drop-outs do not matter.
    pieces = speech[16_000:32_000].reshape(10, -1)
    assert np.median([correlate(heard, piece).max() / (piece @ piece) for piece in pieces]) > 0.8
    assert heard @ heard < 1.2 * np.square(pieces).sum()
    assert positions[0] >= 1 and 1.7 < max(positions) <= 2
