"""ELAN's annotation format, `.eaf`."""

import html
import mimetypes
import os
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from tenor.core.errors import FileError
from tenor.core.formats.annotations.model import Cue, FileTier, Target, by_voice, fault_of
from tenor.core.formats.annotations.reading import text_of
from tenor.core.formats.annotations.writing import (
    in_milliseconds,
    layered,
    one_line,
    printable,
    renamed,
    reworded,
)
from tenor.core.wording import counted

_ALIGNED, _REFERRING = "ANNOTATION/ALIGNABLE_ANNOTATION", "ANNOTATION/REF_ANNOTATION"
_MILLISECONDS = re.compile(r"-?\d{1,15}(?:\.\d*)?")
_DOCUMENT = """\
<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="" DATE="{date}" FORMAT="2.8" VERSION="2.8" \
xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" \
xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv2.8.xsd">
    <HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">
{media}        <PROPERTY NAME="lastUsedAnnotationId">{count}</PROPERTY>
    </HEADER>
{sections}    <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="default-lt" TIME_ALIGNABLE="true" />
</ANNOTATION_DOCUMENT>
"""

_Links = dict[Element, tuple[str, str]]
"""A tier's aligned annotations, each with its two time slots."""


def read(path: Path, notes: list[str]) -> list[FileTier]:
    root = _document(path)
    tiers = {tier: _links(tier) for tier in root.findall("TIER")}
    spans = _spans(tiers, _slots(path, root, tiers.values()))
    media = root.find("HEADER/MEDIA_DESCRIPTOR")
    origin = 0.0 if media is None else _milliseconds(path, media.get("TIME_ORIGIN") or "0")
    tracks = []
    for tier, links in tiers.items():
        name, cues = tier.get("TIER_ID", ""), []
        for each in (*links, *tier.findall(_REFERRING)):
            if each not in spans:
                raise _fault(path, name, each, "refers to a time or annotation that is not there")
            (start, end), text = spans[each], each.findtext("ANNOTATION_VALUE", "")
            cue = Cue((start + origin) / 1000, (end + origin) / 1000, text)
            if fault := fault_of(cue):
                raise _fault(path, name, each, fault)
            if each in links or text.strip():
                cues.append(cue)
        tracks.append(FileTier(name, "interval", cues))
    if any(tier.get("PARENT_REF") for tier in tiers):
        notes.append("Dependent tiers became tiers of their own, timed by their parents.")
    return tracks


def _fault(path: Path, tier: str, annotation: Element, fault: str) -> FileError:
    where = f"annotation {annotation.get('ANNOTATION_ID')} on the tier {tier!r}"
    return FileError(path, f"{where} {fault}")


def _document(path: Path) -> Element:
    try:
        root = fromstring(text_of(path).lstrip(" \t\n"))
    except ParseError as error:
        raise FileError(path, f"this is not well-formed XML ({error})") from None
    except DefusedXmlException:
        raise FileError(path, "it defines XML entities, which ELAN files never do") from None
    if root.tag != "ANNOTATION_DOCUMENT":
        raise FileError(path, "this is XML, but not an ELAN annotation document")
    for header in root.findall("HEADER"):
        if (units := header.get("TIME_UNITS", "milliseconds")) != "milliseconds":
            raise FileError(path, f"its times are in {units!r}; only milliseconds can be read")
    return root


def _milliseconds(path: Path, typed: str) -> float:
    if not _MILLISECONDS.fullmatch(bare := typed.strip()):
        raise FileError(path, f"the time {typed[:30]!r} is not a number of milliseconds")
    return float(bare)


def _links(tier: Element) -> _Links:
    return {
        each: (each.get("TIME_SLOT_REF1", ""), each.get("TIME_SLOT_REF2", ""))
        for each in tier.findall(_ALIGNED)
    }


def _slots(path: Path, root: Element, tiers: Iterable[_Links]) -> dict[str, float]:
    """Time every slot. Unaligned ones are spread evenly between their aligned neighbours."""
    typed = {s.get("TIME_SLOT_ID", ""): s.get("TIME_VALUE") for s in root.iterfind("*/TIME_SLOT")}
    times = {slot: _milliseconds(path, value) for slot, value in typed.items() if value}
    if len(times) in (0, len(typed)):
        return times
    for links in tiers:
        following = dict(links.values())
        for first, slot in links.values():
            run = []
            while first in times and slot not in times and slot in following and slot in typed:
                run.append(slot)
                slot = following.pop(slot)
            if run and slot in times:
                step = (times[slot] - times[first]) / (len(run) + 1)
                times |= {each: times[first] + i * step for i, each in enumerate(run, 1)}
    import numpy as np

    # What no tier links to an aligned slot has only its place in the list of slots.
    places, known = zip(*((i, times[s]) for i, s in enumerate(typed) if s in times), strict=True)
    return dict(zip(typed, np.interp(range(len(typed)), places, known).tolist(), strict=True))


def _spans(
    tiers: dict[Element, _Links], times: dict[str, float]
) -> dict[Element, tuple[float, float]]:
    """Time every annotation. Those that subdivide a parent share its span evenly."""
    spans = {}
    families: dict[str | None, dict[Element, list[Element]]] = defaultdict(dict)
    for tier, links in tiers.items():
        for each, (first, last) in links.items():
            if first in times and last in times:
                spans[each] = times[first], times[last]
        for each in tier.findall(_REFERRING):
            families[each.get("ANNOTATION_REF")].setdefault(tier, []).append(each)
    waiting = list(spans)
    while waiting and families:
        parent = waiting.pop()
        start, end = spans[parent]
        for children in families.pop(parent.get("ANNOTATION_ID", ""), {}).values():
            edges = [start + (end - start) * i / len(children) for i in range(len(children))]
            borders = zip(edges, [*edges[1:], end], strict=True)
            spans |= zip(_in_order(children), borders, strict=True)
            waiting += children
    return spans


def _in_order(children: list[Element]) -> list[Element]:
    after = {each.get("PREVIOUS_ANNOTATION"): each for each in children}
    chain, last = [], None
    while last in after:
        chain.append(after.pop(last))
        last = chain[-1].get("ANNOTATION_ID")
    return chain if len(chain) == len(children) else children


def write(tracks: list[FileTier], target: Target, notes: list[str]) -> str:
    tracks = reworded(by_voice(tracks), printable, "control characters became spaces", notes)
    tracks = renamed(tracks, lambda name: one_line(name) or "tier", notes)
    tracks = layered(_with_lengths(in_milliseconds(tracks, notes), notes), notes)
    times = [round(time * 1000) for track in tracks for cue in track.cues for time in cue[:2]]
    order = sorted(range(len(times)), key=times.__getitem__)
    slots = {i: f"ts{number}" for number, i in enumerate(order, 1)}
    listed = (
        f'        <TIME_SLOT TIME_SLOT_ID="{slot}" TIME_VALUE="{times[i]}" />\n'
        for i, slot in slots.items()
    )
    sections, done = [_section("TIME_ORDER", "", listed)], 0
    for track in tracks:
        annotations = (
            "        <ANNOTATION>\n"
            f'            <ALIGNABLE_ANNOTATION ANNOTATION_ID="a{i + 1}" '
            f'TIME_SLOT_REF1="{slots[2 * i]}" TIME_SLOT_REF2="{slots[2 * i + 1]}">\n'
            f"                <ANNOTATION_VALUE>{html.escape(cue.text, False)}</ANNOTATION_VALUE>\n"
            "            </ALIGNABLE_ANNOTATION>\n"
            "        </ANNOTATION>\n"
            for i, cue in enumerate(track.cues, done)
        )
        name = html.escape(track.name, False).replace('"', "&quot;")
        attributes = f' LINGUISTIC_TYPE_REF="default-lt" TIER_ID="{name}"'
        sections.append(_section("TIER", attributes, annotations))
        done += len(track.cues)
    media = target.media and _media(target.media.absolute(), target.path.absolute().parent)
    return _DOCUMENT.format(
        date=datetime.now().astimezone().isoformat(timespec="seconds"),
        media=f"        {media}\n" if media else "",
        count=done,
        sections="".join(sections),
    )


def _section(tag: str, attributes: str, children: Iterable[str]) -> str:
    inside = "".join(children)
    return f"    <{tag}{attributes}" + (f">\n{inside}    </{tag}>\n" if inside else " />\n")


def _with_lengths(tracks: list[FileTier], notes: list[str]) -> list[FileTier]:
    def lasting(cue: Cue) -> Cue:
        return cue if cue.start < cue.end else cue._replace(end=round(cue.start + 0.001, 3))

    if points := sum(cue.start == cue.end for track in tracks for cue in track.cues):
        notes.append(f"ELAN has no points, so {counted(points)} got a length of 1 ms.")
    return [FileTier(track.name, "interval", list(map(lasting, track.cues))) for track in tracks]


def _media(media: Path, folder: Path) -> str:
    kind = mimetypes.guess_type(media.name)[0] or "unknown"
    if media.suffix.lower() == ".wav":  # ELAN draws a waveform for this name of the type alone.
        kind = "audio/x-wav"
    link = Element("MEDIA_DESCRIPTOR", MEDIA_URL=media.as_uri(), MIME_TYPE=kind)
    # On Windows no relative path leads to another drive.
    with suppress(ValueError):
        relative = printable(Path(os.path.relpath(media, folder)).as_posix())
        link.set("RELATIVE_MEDIA_URL", relative if relative.startswith("../") else f"./{relative}")
    return tostring(link, "unicode")
