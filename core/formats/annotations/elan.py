"""ELAN's annotation format, `.eaf`."""

import mimetypes
import os
import re
from collections import defaultdict
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, tostring

import numpy as np
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from tenor.core.errors import FileError
from tenor.core.formats.annotations.model import Cue, Target, Track, by_voice, fault_of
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
_TYPE = "default-lt"


def read(path: Path, notes: list[str]) -> list[Track]:
    root = _document(path)
    tiers = root.findall("TIER")
    spans = _spans(tiers, _slots(path, root, tiers))
    media = root.find("HEADER/MEDIA_DESCRIPTOR")
    origin = 0.0 if media is None else _milliseconds(path, media.get("TIME_ORIGIN") or "0")
    tracks = []
    for tier in tiers:
        name, cues = tier.get("TIER_ID", ""), []
        for each in (*tier.findall(_ALIGNED), *tier.findall(_REFERRING)):
            where = f"annotation {each.get('ANNOTATION_ID')} on the tier {name!r}"
            if each not in spans:
                raise FileError(path, f"{where} refers to a time or annotation that is not there")
            start, end = ((time + origin) / 1000 for time in spans[each])
            cue = Cue(start, end, each.findtext("ANNOTATION_VALUE", ""))
            if fault := fault_of(cue):
                raise FileError(path, f"{where} {fault}")
            if cue.text.strip() or each.tag == "ALIGNABLE_ANNOTATION":
                cues.append(cue)
        tracks.append(Track(name, "interval", cues))
    if any(tier.get("PARENT_REF") for tier in tiers):
        notes.append("Dependent tiers became tiers of their own, timed by their parents.")
    return tracks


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
    if not re.fullmatch(r"-?\d{1,15}(\.\d*)?", typed.strip()):
        raise FileError(path, f"the time {typed[:30]!r} is not a number of milliseconds")
    return float(typed.strip())


def _ends(annotation: Element) -> tuple[str, str]:
    return annotation.get("TIME_SLOT_REF1", ""), annotation.get("TIME_SLOT_REF2", "")


def _slots(path: Path, root: Element, tiers: list[Element]) -> dict[str, float]:
    """Time every slot. Unaligned ones are spread evenly between their aligned neighbours."""
    typed = {s.get("TIME_SLOT_ID", ""): s.get("TIME_VALUE") for s in root.iterfind("*/TIME_SLOT")}
    times = {slot: _milliseconds(path, value) for slot, value in typed.items() if value}
    for tier in tiers:
        links = [_ends(each) for each in tier.findall(_ALIGNED)]
        following = dict(links)
        for first, slot in links:
            run = []
            while first in times and slot not in times and slot in following and slot in typed:
                run.append(slot)
                slot = following.pop(slot)
            if run and slot in times:
                step = (times[slot] - times[first]) / (len(run) + 1)
                times |= {each: times[first] + i * step for i, each in enumerate(run, 1)}
    if not times:
        return times
    # What no tier links to an aligned slot has only its place in the list of slots.
    places, known = zip(*((i, times[s]) for i, s in enumerate(typed) if s in times), strict=True)
    return dict(zip(typed, np.interp(range(len(typed)), places, known).tolist(), strict=True))


def _spans(tiers: list[Element], times: dict[str, float]) -> dict[Element, tuple[float, float]]:
    """Time every annotation. Those that subdivide a parent share its span evenly."""
    spans = {}
    families: dict[str | None, dict[Element, list[Element]]] = defaultdict(dict)
    for tier in tiers:
        for each in tier.findall(_ALIGNED):
            with suppress(KeyError):
                spans[each] = times[_ends(each)[0]], times[_ends(each)[1]]
        for each in tier.findall(_REFERRING):
            families[each.get("ANNOTATION_REF")].setdefault(tier, []).append(each)
    waiting = list(spans)
    while waiting:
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


def write(tracks: list[Track], target: Target, notes: list[str]) -> str:
    tracks = reworded(by_voice(tracks), printable, "control characters became spaces", notes)
    tracks = renamed(tracks, lambda name: one_line(name) or "tier", notes)
    tracks = layered(_with_lengths(in_milliseconds(tracks, notes), notes), notes)
    root = Element(
        "ANNOTATION_DOCUMENT",
        {
            "AUTHOR": "",
            "DATE": datetime.now().astimezone().isoformat(timespec="seconds"),
            "FORMAT": "2.8",
            "VERSION": "2.8",
            "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
            "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv2.8.xsd",
        },
    )
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if target.media:
        header.append(_media(target.media.absolute(), target.path.absolute().parent))
    times = [round(t * 1000) for track in tracks for c in track.cues for t in (c.start, c.end)]
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(len(times) // 2)
    order = SubElement(root, "TIME_ORDER")
    slots = {i: f"ts{n}" for n, i in enumerate(sorted(range(len(times)), key=times.__getitem__), 1)}
    for i, slot in slots.items():
        SubElement(order, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(times[i]))
    done = 0
    for track in tracks:
        tier = SubElement(root, "TIER", LINGUISTIC_TYPE_REF=_TYPE, TIER_ID=track.name)
        for cue in track.cues:
            annotation = SubElement(
                SubElement(tier, "ANNOTATION"),
                "ALIGNABLE_ANNOTATION",
                ANNOTATION_ID=f"a{done + 1}",
                TIME_SLOT_REF1=slots[2 * done],
                TIME_SLOT_REF2=slots[2 * done + 1],
            )
            SubElement(annotation, "ANNOTATION_VALUE").text = cue.text
            done += 1
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=_TYPE, TIME_ALIGNABLE="true")
    indent(root, "    ")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, "unicode")}\n'


def _with_lengths(tracks: list[Track], notes: list[str]) -> list[Track]:
    def lasting(cue: Cue) -> Cue:
        return cue._replace(end=max(cue.end, round(cue.start + 0.001, 3)))

    if points := sum(cue.start == cue.end for track in tracks for cue in track.cues):
        notes.append(f"ELAN has no points, so {counted(points)} got a length of 1 ms.")
    return [Track(track.name, "interval", list(map(lasting, track.cues))) for track in tracks]


def _media(media: Path, folder: Path) -> Element:
    kind = mimetypes.guess_type(media.name)[0] or "unknown"
    link = Element("MEDIA_DESCRIPTOR", MEDIA_URL=media.as_uri(), MIME_TYPE=kind)
    # On Windows no relative path leads to another drive.
    with suppress(ValueError):
        relative = printable(Path(os.path.relpath(media, folder)).as_posix())
        link.set("RELATIVE_MEDIA_URL", relative if relative.startswith("../") else f"./{relative}")
    return link
