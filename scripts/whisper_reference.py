"""Write the layer means that transformers gives, which the tests hold Tenor's encoder to.

Needs the `deep` extra. Run from the project's folder: python scripts/whisper_reference.py
"""

from pathlib import Path

import numpy as np
import torch
from transformers import WhisperFeatureExtractor, WhisperModel

from tenor.core.audio.sound import Sound

ROOT = Path(__file__).parent.parent


def layer_means(name: str, samples: np.ndarray) -> np.ndarray:
    mel = WhisperFeatureExtractor()(samples, sampling_rate=16_000, padding="longest")
    steps = len(samples) // 320
    encoder = WhisperModel.from_pretrained(f"openai/{name}").encoder.eval()
    # The encoder insists on the length of its position table, so that is cut to the clip's.
    encoder.config.max_source_positions = steps
    positions = encoder.embed_positions.weight[:steps]
    encoder.embed_positions = torch.nn.Embedding.from_pretrained(positions)
    with torch.no_grad():
        states = encoder(torch.tensor(np.array(mel.input_features)), output_hidden_states=True)
    return torch.cat(states.hidden_states[1:]).mean(dim=1).numpy().astype(np.float16)


if __name__ == "__main__":
    speech = Sound.load(ROOT / "resources/demo/story-01.opus").read(0, 48_000)
    means = {
        f"whisper-{size}": layer_means(f"whisper-{size}", speech)
        for size in ("tiny", "base", "small")
    }
    np.savez(ROOT / "tests/fixtures/whisper_layers.npz", **means)
