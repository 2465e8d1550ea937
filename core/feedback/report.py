"""The student's report: one HTML file that needs nothing else, and a plain form for printing."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import Any

from tenor.core.audio.sound import Sound
from tenor.core.feedback import ribbon
from tenor.core.feedback.charts import UNSURE_COLOUR, timeline_figure
from tenor.core.feedback.findings import Findings, findings_of
from tenor.core.feedback.measures import Conversation, duration, measures_of
from tenor.core.feedback.review import KINDS, PRACTICE_AID, SOURCES, Review
from tenor.core.feedback.summary import MOST_EARLIER, Attempt, attempt_of
from tenor.core.reports.drawing import Figure
from tenor.core.runtime.media import RATE, clock
from tenor.core.runtime.places import replacing
from tenor.core.speech.detection import audible


@dataclass(frozen=True)
class Contents:
    """What a report holds. `earlier` is in order of time."""

    audio: bool = True
    words: bool = True
    earlier: Sequence[Attempt] = ()


def comparison(c: Conversation, earlier: Sequence[Attempt]) -> list[list[str]]:
    """Return a heading row, then a row for each measure that can be compared."""
    attempts = [*earlier[-MOST_EARLIER:], attempt_of(c)]
    rows = [
        [each.title, *(each.shown(attempt.numbers[each.key]) for attempt in attempts)]
        for each in measures_of(c.review)
        if sum(attempt.numbers[each.key] is not None for attempt in attempts) > 1
    ]
    heads = [f"{each.title}\n{each.date[:10]}" for each in attempts[:-1]]
    return [["", *heads, "This attempt"], *rows] if rows else []


def _clip(sound: Sound, start: float, end: float) -> str:
    """Return a span as MP3, which every browser plays, in base 64."""
    import av

    samples = audible(sound.read(round(start * RATE), round(end * RATE))).clip(-1, 1)
    if not len(samples):
        return ""
    data = io.BytesIO()
    with av.open(data, "w", format="mp3") as container:
        stream: Any = container.add_stream("libmp3lame", rate=RATE, layout="mono")
        stream.codec_context.bit_rate = 40_000
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.sample_rate, frame.pts = RATE, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return base64.b64encode(data.getvalue()).decode()


def picture_of(found: Findings) -> Figure:
    return timeline_figure(found.conversation.review, found.moments, found.trends)


def report_html(
    review: Review, sound: Sound | None, contents: Contents, *, printed: bool = False
) -> str:
    """With `printed`, keep to Qt's rich text, and name the picture `timeline`."""
    import jinja2

    found = findings_of(review)
    c = found.conversation
    order = sorted(range(len(review.speakers)), key=lambda who: who != review.learner)
    playable = sound if contents.audio and not printed else None
    moments = [
        {
            **each._asdict(),
            "lines": c.words_between(each.start, each.end) if contents.words else [],
            "comment": review.comments.get(each.key, ""),
            "clip": "" if playable is None else _clip(playable, each.start, each.end),
        }
        for each in found.moments
    ]
    pages = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = (files("tenor.resources") / "templates" / "feedback.html").read_text("utf-8")
    return pages.from_string(template).render(
        review=review,
        printed=printed,
        contents=contents,
        moments=moments,
        order=order,
        measures=measures_of(review),
        values=found.values,
        picture=picture_of(found).svg,
        comparison=comparison(c, contents.earlier),
        sounded={who: ribbon.shares(review, who) for who in order},
        caution=ribbon.CAUTION,
        unsure_colour=UNSURE_COLOUR,
        source=SOURCES[review.source],
        practice_aid=PRACTICE_AID,
        kinds=KINDS,
        clock=clock,
        duration=duration,
    )


def write_report(path: Path, review: Review, sound: Sound | None, contents: Contents) -> None:
    text = report_html(review, sound, contents)
    with replacing(path) as scratch:
        scratch.write_text(text, "utf-8", "replace")
