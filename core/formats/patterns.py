"""Labels that are written into file names."""

import re
from dataclasses import dataclass, field

from tenor.core.errors import TenorError


@dataclass(frozen=True)
class Pattern:
    """A template over the end of a path, without its extension.

    `{speaker}` takes any text, `{speaker:2}` two characters, and `*` passes over any text.
    `/` separates folders. `codes` spells out a field's values, and a name with any other value
    does not fit.
    """

    template: str
    codes: dict[str, dict[str, str]] = field(default_factory=dict)

    def compiled(self) -> tuple[re.Pattern[str], list[str]]:
        pieces, fields = [], []
        template = self.template.strip().replace("\\", "/")
        template = re.sub(r"\.(wav|flac|mp3|mp4|ogg|opus|m4a)$", "", template, flags=re.I)
        for piece in re.split(r"(\{[^{}]*\}|\*+)", template):
            if match := re.fullmatch(r"\{\s*([^{}:]*[^{}:\s])\s*(?::(\d{1,3}))?\}", piece):
                fields.append(match[1])
                pieces.append(f"([^/]{{{match[2]}}})" if match[2] else "([^/]+?)")
            elif "{" in piece or "}" in piece:
                raise TenorError(f"{piece!r} is not a field. Write {{speaker}} or {{speaker:2}}.")
            else:
                pieces.append("[^/]*?" if piece.startswith("*") else re.escape(piece))
        if not fields or len(set(fields)) < len(fields):
            raise TenorError("A pattern names each field once, as in {speaker}_{emotion}_*.")
        return re.compile(f"(?:^|/){''.join(pieces)}$", re.I), fields

    def read(self, stems: list[str]) -> tuple[list[str], list[list[str] | None]]:
        """Return the field names, and each path's values, or None where it does not fit."""
        expression, fields = self.compiled()

        def values(stem: str) -> list[str] | None:
            if not (match := expression.search(stem)):
                return None
            found = [
                self.codes[name].get(value.upper(), "") if name in self.codes else value
                for name, value in zip(fields, match.groups(), strict=True)
            ]
            return found if all(found) else None

        return fields, [values(stem) for stem in stems]


def _numbered(names: str) -> dict[str, str]:
    return {f"{i:02}": name for i, name in enumerate(names.split(), 1)}


PRESETS = {
    "emodb": Pattern(
        "{speaker:2}{sentence code:3}{emotion:1}{take:1}",
        {
            "speaker": {f"{n:02}": f"{n:02}" for n in (3, *range(8, 17))},
            "emotion": {
                "W": "anger", "L": "boredom", "E": "disgust", "A": "fear", "F": "happiness",
                "T": "sadness", "N": "neutral",
            },
        },
    ),
    "ravdess": Pattern(
        "{modality:2}-{channel:2}-{emotion:2}-{intensity:2}-{statement:2}-{take:2}-{speaker:2}",
        {
            "modality": _numbered("audio-video video audio"),
            "channel": _numbered("speech song"),
            "emotion": _numbered("neutral calm happy sad angry fearful disgust surprised"),
            "intensity": _numbered("normal strong"),
        },
    ),
}  # fmt: skip
PRESET_TITLES = {"emodb": "EmoDB", "ravdess": "RAVDESS"}


def pattern_named(text: str) -> Pattern:
    """Return a preset, or else the pattern that the text spells."""
    return PRESETS.get(text.strip().lower()) or Pattern(text)
