"""What the columns of a label table mean."""

import re
from collections.abc import Sequence
from pathlib import PurePath

from tenor.core.project.records import PARTITION, SOURCE, SPEAKER, STORY, TRANSCRIPT
from tenor.core.runtime.media import SUFFIXES

FILE, START, END, LABEL, IGNORED = "file", "start", "end", "label", "ignore"
SUGGESTED = "suggested"
"""The header of a column of yes and no, which says whether a label began as a suggestion."""

# Best first: where a table has several headers for one role, the earliest here takes it.
_HEADERS = {
    FILE: "file filename filepath path filenameaudio audio audiofile audiopath wav wavfile "
    "wavpath files filenames relativepath",
    START: "start starttime starts startsec startseconds begin begintime onset tmin xmin startms",
    END: "end endtime ends endsec endseconds stop stoptime offset tmax xmax endms",
    SPEAKER: "speaker speakerid speakers speakername speakerno speakernumber spk spkid spkr "
    "talker actor actorid participant participantid subjectid subject clientid person personid "
    "sprecher locuteur hablante",
    SOURCE: "source sourceid video videoid vlog vlogid",
    STORY: "story storyid filenametext",
    PARTITION: "partition split subset set",
    TRANSCRIPT: "transcript transcription transcripts text utterance sentence words",
}
_ROLE_OF = {
    header: (role, rank)
    for role, headers in _HEADERS.items()
    for rank, header in enumerate(headers.split())
}
_MAY_NAME_FILES = ("recording", "clip", "name", "id", "recordingid", "clipid")
MEANINGS = (LABEL, *_HEADERS, IGNORED)
"""What a column can be taken as. A `label` is any attribute, and can be a target."""

# The ComParE 2020 corpus that Atmaja used gives each label twice, as a letter and as a digit.
_RENAMED = {"vcat": "valence", "acat": "arousal"}


def plain(header: str) -> str:
    return re.sub(r"[\W_]", "", header.casefold())


def is_known(header: str) -> bool:
    return plain(header) in _ROLE_OF


def names_media(cell: str) -> bool:
    return PurePath(cell).suffix.lower() in SUFFIXES


def tier_name(header: str, meaning: str) -> str:
    return _RENAMED.get(plain(header), header) if meaning == LABEL else meaning


def guess_meanings(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """Give each column one of `MEANINGS`, from its header or else from its first cells."""
    meanings = [LABEL] * len(headers)
    known = {i: _ROLE_OF[plain(name)] for i, name in enumerate(headers) if is_known(name)}
    if not any(role == FILE for role, _ in known.values()):
        # Beside a transcript, a column such as `id` may only number the texts.
        has_texts = any(role == TRANSCRIPT for role, _ in known.values())
        for i, name in enumerate(headers):
            if any(names_media(row[i]) for row in rows[:20]):
                known[i] = FILE, 0
            elif plain(name) in _MAY_NAME_FILES and not has_texts:
                known[i] = FILE, 1
    for i in sorted(known, key=lambda i: known[i][1]):
        role, rank = known[i]
        # `sentence` or `text` may hold a code such as a01, which is an attribute.
        coded = role == TRANSCRIPT and rank > 2 and not any(_wordy(row[i]) for row in rows[:200])
        if role not in meanings and not coded:
            meanings[i] = role
    return meanings


def _wordy(cell: str) -> bool:
    return " " in cell or cell.isalpha() or not cell.isascii()
