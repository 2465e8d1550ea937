"""The command that gives practice feedback."""

from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from tenor.cli import output
from tenor.cli.progress import progress_bar
from tenor.core.errors import FileError, TenorError
from tenor.core.runtime.media import clock
from tenor.core.runtime.places import check_writable

if TYPE_CHECKING:
    from tenor.core.feedback.measures import Conversation


def feedback(options: Namespace) -> None:
    """Give practice feedback on a consultation or a talk."""
    from tenor.core.feedback.analysis import Choices, OneVoice, analyse, load_sound
    from tenor.core.feedback.edits import choose_learner
    from tenor.core.feedback.measures import Conversation
    from tenor.core.feedback.report import Contents, write_report
    from tenor.core.feedback.summary import read_attempt, summary_of

    if options.out:
        check_writable(options.out)
        if options.out.suffix.lower() not in (".html", ".htm"):
            raise FileError(options.out, "a report's name must end in .html; the window makes PDF")
    earlier = [read_attempt(path) for path in options.earlier]
    choices = Choices(
        "monologue" if options.monologue else "consultation",
        options.two_voices,
        not options.no_recognition,
        options.language,
        options.model,
        options.jobs,
    )
    with progress_bar() as progress:
        sound = load_sound(options.file, progress) if options.file else None
        try:
            review = analyse(options.file, sound, options.turns, choices, progress)
        except OneVoice as error:
            other = "--two-voices if there are two" if error.heard else "the other's --turns"
            raise TenorError(f"{error}. Add --monologue for a talk, or {other}.") from None
    if options.clinician:
        review = choose_learner(review, options.clinician)
    review = replace(review, person=options.person)
    if options.out:
        contents = Contents(not options.no_audio, not options.no_words, earlier)
        write_report(options.out, review, sound, contents)
    if options.json:
        found = summary_of(Conversation(review))
        if options.no_words:
            found["turns"] = [turn | {"text": ""} for turn in found["turns"]]
        output.as_json(found)
    else:
        _show(Conversation(review))


def _show(c: "Conversation") -> None:
    from tenor.core.feedback import ribbon
    from tenor.core.feedback.measures import measures_of
    from tenor.core.feedback.moments import moments_of
    from tenor.core.feedback.review import KINDS, PRACTICE_AID, SOURCES

    review, measures = c.review, measures_of(c.review)
    output.line(f"{review.title}: feedback for {review.speakers[review.learner]}")
    output.line()
    rows = [[m.title, *(m.text(own[m.key]) for own in c.values)] for m in measures]
    output.table([["", *review.speakers], *rows])
    output.line()
    for note in dict.fromkeys(
        f"{m.title}: {own[m.key].note}" for m in measures for own in c.values if own[m.key].note
    ):
        output.line(note)
    output.line()
    for each in moments_of(c):
        output.line(f"{clock(each.start)}  {KINDS[each.kind]}: {each.title}. {each.why}")
    output.line()
    if review.ribbon:
        for who, name in enumerate(review.speakers):
            shares = ", ".join(
                f"{label} {share:.0%}" for label, share in ribbon.shares(review, who)
            )
            output.line(f"{name} sounded to {review.ribbon.name}: {shares or 'too brief to say'}")
        output.line(f"{ribbon.CAUTION} {review.ribbon.score}")
    if review.mode == "consultation":
        output.line(SOURCES[review.source])
    output.line(PRACTICE_AID)


def declare(command: Callable[..., ArgumentParser]) -> None:
    add = command(feedback).add_argument
    add("file", nargs="?", type=Path, metavar="FILE", help="a recording")
    for flag, kind, text in (
        ("--turns", "FILE", "who spoke when: RTTM, TextGrid, ELAN or WebVTT"),
        ("--earlier", "JSON", "an earlier attempt's --json output, to compare with in the report"),
    ):
        add(flag, action="append", default=[], type=Path, metavar=kind, help=f"{text}; repeatable")
    add("--out", type=Path, metavar="REPORT", help="write the report, as one HTML file")
    for flag, kind, text in (
        ("--clinician", "SPEAKER", "the speaker whom the feedback is for; by default a guess"),
        ("--person", "NAME", "the student's name, for the report"),
        ("--model", "MODEL_OR_NAME", "show how the voices sounded to a saved or starter model"),
        ("--language", "CODE", "such as en or de; by default it is detected"),
    ):
        add(flag, default="", metavar=kind, help=text)
    for flag, text in (
        ("--monologue", "one speaker, as in a vlog or a talk"),
        ("--two-voices", "find two speakers even where they sound like one"),
        ("--no-recognition", "do not recognise words: quicker, with fewer measures"),
        ("--no-audio", "leave the sound out of the report"),
        ("--no-words", "leave the words out of the report and the JSON"),
        ("--no-cache", SUPPRESS),
    ):
        add(flag, action="store_true", help=text)
