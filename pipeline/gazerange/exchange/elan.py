"""ELAN's annotation files, in format 3.0 (EAFv3.0.xsd)."""

import logging
import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from gazerange.errors import InputError, suggestion
from gazerange.exchange.intervals import CodedInterval
from gazerange.exchange.playback import Playback
from gazerange.paths import relative_path
from gazerange.runs.label_sets import labels_of
from gazerange.runs.manual import manual_labels
from gazerange.runs.run import Run

log = logging.getLogger(__name__)

COLUMN_OF_TIER = {"label": "final", "object": "object"}
SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


def elan_files(run: Run, out: Path) -> Iterator[tuple[Path, str]]:
    for name in run.recordings:
        document = _document(run, name, out)
        ElementTree.indent(document)
        text = ElementTree.tostring(document, encoding="unicode")
        # XML cannot hold control characters at all.
        text = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", text)
        yield out / f"{name}.eaf", f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _document(run: Run, name: str, out: Path) -> Element:
    playback, frames = (
        Playback.of(run, name),
        run.frame_labels(name, "auto", "final", "object", "final_object"),
    )
    # Format 1 has no final_object. There, an object does not outlast the label that it gave.
    uncorrected = frames["object"].where(frames["final"] == frames["auto"], "")
    frames["object"] = frames["final_object"].astype("str").fillna(uncorrected)
    date = datetime.fromisoformat(run.manifest.created).isoformat()
    document = Element(
        "ANNOTATION_DOCUMENT", SCHEMA, AUTHOR="gazerange", DATE=date, FORMAT="3.0", VERSION="3.0"
    )
    header = SubElement(document, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if len(playback.lengths_s) > 1:
        log.warning("%s: ELAN cannot play videos end to end, so only the first part is linked.", name)
    if video := next(iter(playback.lengths_s), None):
        SubElement(
            header,
            "MEDIA_DESCRIPTOR",
            MEDIA_URL=video.as_uri(),
            RELATIVE_MEDIA_URL=relative_path(video, out).as_posix(),
            MIME_TYPE="video/mp4" if video.suffix.lower() == ".mp4" else "video/*",
        )

    slots = SubElement(document, "TIME_ORDER")
    intervals = {tier: playback.intervals_ms(frames[column]) for tier, column in COLUMN_OF_TIER.items()}
    times_ms, number = {}, 0
    for tier_id, own in intervals.items():
        tier = SubElement(document, "TIER", TIER_ID=tier_id, LINGUISTIC_TYPE_REF=tier_id)
        for start_ms, stop_ms, value in own.itertuples(index=False):
            number += 1
            start, stop = f"ts{2 * number - 1}", f"ts{2 * number}"
            times_ms[start], times_ms[stop] = start_ms, stop_ms
            attributes = {"ANNOTATION_ID": f"a{number}", "TIME_SLOT_REF1": start, "TIME_SLOT_REF2": stop}
            annotation = SubElement(SubElement(tier, "ANNOTATION"), "ALIGNABLE_ANNOTATION", attributes)
            SubElement(annotation, "ANNOTATION_VALUE").text = value
    for slot in sorted(times_ms, key=times_ms.__getitem__):
        SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=slot, TIME_VALUE=str(times_ms[slot]))
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(number)
    _add_tier_types(document, run)
    return document


def _add_tier_types(document: Element, run: Run) -> None:
    """The labels are a controlled vocabulary, so ELAN offers them in a list."""
    aligned = {"TIME_ALIGNABLE": "true", "GRAPHIC_REFERENCES": "false"}
    SubElement(
        document, "LINGUISTIC_TYPE", aligned, LINGUISTIC_TYPE_ID="label", CONTROLLED_VOCABULARY_REF="labels"
    )
    SubElement(document, "LINGUISTIC_TYPE", aligned, LINGUISTIC_TYPE_ID="object")
    SubElement(document, "LANGUAGE", LANG_ID="und", LANG_LABEL="undetermined (und)")
    vocabulary = SubElement(document, "CONTROLLED_VOCABULARY", CV_ID="labels")
    meanings = {name: label.meaning for name, label in run.manifest.scene.labels.items()}
    for number, word in enumerate(manual_labels(labels_of(run))):
        entry = SubElement(vocabulary, "CV_ENTRY_ML", CVE_ID=f"label{number}")
        SubElement(entry, "CVE_VALUE", LANG_REF="und", DESCRIPTION=meanings.get(word, "")).text = word


def read_elan(path: Path, tier_ids: Sequence[str]) -> list[CodedInterval]:
    """Without `tier_ids`: the tier `label`, or else the only one with annotations."""
    try:
        document = ElementTree.parse(path).getroot()
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path}: not an ELAN file that can be read: {error}") from None
    tiers = {tier.get("TIER_ID", ""): tier for tier in document.iter("TIER")}
    filled = [tier_id for tier_id, tier in tiers.items() if len(tier)]
    if not filled:
        raise InputError(f"{path}: has no annotations.")
    if not tier_ids and "label" not in tiers and len(filled) > 1:
        raise InputError(f"{path}: name the tier of labels with --annotator. It has: {', '.join(filled)}.")
    descriptors = document.findall("HEADER/MEDIA_DESCRIPTOR")
    videos = (one for one in descriptors if not one.get("MIME_TYPE", "").startswith("audio"))
    video = next(videos, Element("none"))
    media, spans = unquote(video.get("MEDIA_URL", "")), _Spans(path, document, video)
    intervals = []
    for tier_id in tier_ids or (["label"] if "label" in tiers else filled):
        if tier_id not in tiers:
            raise InputError(f"{path}: no tier '{tier_id}'. {suggestion(tier_id, tiers)}")
        for annotation in tiers[tier_id].findall("ANNOTATION/*"):
            if value := annotation.findtext("ANNOTATION_VALUE", "").strip():
                intervals.append(CodedInterval(*spans.of(annotation), value, tier_id, media=media))
    return intervals


class _Spans:
    def __init__(self, path: Path, document: Element, video: Element) -> None:
        self.path, self.origin_ms = path, video.get("TIME_ORIGIN", "0")
        self.times_ms = {
            slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE", "") for slot in document.iter("TIME_SLOT")
        }
        self.annotations = {one.get("ANNOTATION_ID"): one for one in document.findall("TIER/ANNOTATION/*")}
        self.most_parents = len(document.findall("TIER"))

    def of(self, annotation: Element) -> tuple[float, float]:
        """In the video's seconds. An annotation on a dependent tier has its parent's times."""
        aligned = annotation
        for _ in range(self.most_parents):
            if (parent := aligned.get("ANNOTATION_REF")) not in self.annotations:
                break
            aligned = self.annotations[parent]
        try:
            start_ms, stop_ms = (int(self.times_ms[aligned.get(f"TIME_SLOT_REF{n}")]) for n in (1, 2))
            return (start_ms + int(self.origin_ms)) / 1000, (stop_ms + int(self.origin_ms)) / 1000
        except (KeyError, ValueError):
            raise InputError(
                f"{self.path}: annotation {annotation.get('ANNOTATION_ID')} has no times. Align it in ELAN."
            ) from None
