"""Reading a material of any known kind, recognised by its content."""

import re
from contextlib import closing
from typing import NamedTuple

from dispatcher.adaptation.materials import entries, ocr, office, pdf, plain
from dispatcher.errors import Invalid, TooLarge
from dispatcher.transcripts.reading import decode

MAX_BYTES = 200 * 2**20
MAX_CHARACTERS = 5_000_000
MAX_SCANS = 500
KINDS = "materials are pdf, pptx, docx, txt or csv files, or images"

_IMAGE = re.compile(rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*|RIFF....WEBP|GIF8[79]a|BM....\0\0\0\0", re.DOTALL)
_OTHER_KINDS = {
    b"\xd0\xcf\x11\xe0": "it is in an old Office format, or needs a password; save it as pptx, docx, csv or pdf",
    b"{\\rtf": "it is rich text; save it as docx or txt",
}


class Reading(NamedTuple):
    lines: list[str]
    scans: list[int]
    """The pages that only OCR can read, counted from 0."""


def read(data: bytes, filename: str) -> Reading:
    """All that can be had quickly. Raises only `Invalid` or `TooLarge`."""
    if len(data) > MAX_BYTES:
        raise TooLarge(f"it is larger than {MAX_BYTES >> 20} MiB")
    paragraphs: list[str] = []
    scans: list[int] = []
    if _is_pdf(data):
        paragraphs, scans = _of_pdf(data)
    elif _IMAGE.match(data):
        scans = list(range(ocr.page_count(data)))
    elif data.startswith(b"PK\x03\x04"):
        paragraphs = office.paragraphs(data)
    else:
        text = _text(data)
        paragraphs = plain.table(text) if filename.lower().endswith((".csv", ".tsv")) else plain.paragraphs(text)
    _refuse_if_long(sum(map(len, paragraphs)))
    if len(scans) > MAX_SCANS:
        raise TooLarge(f"it has more than {MAX_SCANS} scanned pages; split the file")
    return Reading(list(entries.of(paragraphs)), scans)


def read_scan(data: bytes, number: int, languages: str) -> list[str]:
    page = (pdf if _is_pdf(data) else ocr).picture(data, number)
    return list(entries.of(ocr.paragraphs(page, languages)))


def _is_pdf(data: bytes) -> bool:
    return data[:1024].lstrip().startswith(b"%PDF-")


def _of_pdf(data: bytes) -> tuple[list[str], list[int]]:
    paragraphs, scans, characters = [], [], 0
    with closing(pdf.pages(data)) as pages:
        for number, (found, is_scan) in enumerate(pages):
            _refuse_if_long(characters := characters + sum(map(len, found)))
            paragraphs += found
            if is_scan:
                scans.append(number)
    return paragraphs, scans


def _text(data: bytes) -> str:
    for start, cause in _OTHER_KINDS.items():
        if data.startswith(start):
            raise Invalid(cause)
    # No encoding has more than four bytes to a character.
    _refuse_if_long(len(data) // 4)
    try:
        text = decode(data)
    except Invalid:
        raise Invalid(f"it is of an unknown kind; {KINDS}") from None
    _refuse_if_long(len(text))
    return text


def _refuse_if_long(characters: int) -> None:
    if characters > MAX_CHARACTERS:
        raise TooLarge(f"it has more than {MAX_CHARACTERS:,} characters of text; split the file")
