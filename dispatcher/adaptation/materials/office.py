"""PowerPoint and Word files."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any

import docx
import pptx
from docx.oxml.ns import qn
from pptx.shapes.group import GroupShape

from dispatcher.adaptation.materials import entries
from dispatcher.errors import Invalid, TooLarge

MAX_PARTS = 20_000
MAX_UNPACKED_BYTES = 512 * 2**20
MAX_MARKUP_BYTES = 64 * 2**20
MAX_TAGS = 2_000_000


def paragraphs(data: bytes) -> list[str]:
    try:
        names = _checked_parts(data)
        if "ppt/presentation.xml" in names:
            return list(_of_slides(data))
        if any(name.startswith("word/document") for name in names):
            return list(_of_blocks(docx.Document(io.BytesIO(data)).element.body))
    except Invalid:
        raise
    except Exception as error:
        # Zip, XML and the two readers each have errors of their own for a damaged file.
        raise Invalid("it is damaged, or is a template or has macros; save it again as pptx, docx or pdf") from error
    if "xl/workbook.xml" in names:
        raise Invalid("it is a spreadsheet; save it as csv")
    raise Invalid("it is an archive, but not of PowerPoint or Word; save it as pdf, pptx or docx")


def _checked_parts(data: bytes) -> list[str]:
    """A part never unpacks to more than its stated size, so these sums bound the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = archive.infolist()
        if len(parts) > MAX_PARTS:
            raise TooLarge(f"it has more than {MAX_PARTS:,} parts")
        # Pictures and films hardly pack at all, so what does is counted as markup whatever its name.
        markup = [part for part in parts if part.filename.endswith(".xml") or part.file_size > 4 * part.compress_size]
        if _size(markup) > MAX_MARKUP_BYTES or _size(parts) > MAX_UNPACKED_BYTES:
            raise TooLarge(
                f"it unpacks to more than {MAX_MARKUP_BYTES >> 20} MiB of text or {MAX_UNPACKED_BYTES >> 20} MiB in all"
            )
        if sum(archive.read(part).count(b"<") for part in markup) > MAX_TAGS:
            raise TooLarge(f"its markup has more than {MAX_TAGS:,} tags; split the file, or save it as pdf")
    return [part.filename for part in parts]


def _size(parts: list[zipfile.ZipInfo]) -> int:
    return sum(part.file_size for part in parts)


def _of_slides(data: bytes) -> Iterator[str]:
    for slide in pptx.Presentation(io.BytesIO(data)).slides:
        yield from _of_shapes(slide.shapes)
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_text_frame):
            yield from notes.text.splitlines()


def _of_shapes(shapes: Iterable[Any]) -> Iterator[str]:
    for shape in shapes:
        if isinstance(shape, GroupShape):
            yield from _of_shapes(shape.shapes)
        elif shape.has_text_frame:
            yield from shape.text_frame.text.splitlines()
        elif getattr(shape, "has_table", False):
            yield from entries.cells([cell.text for cell in row.cells] for row in shape.table.rows)


def _of_blocks(parent: Any) -> Iterator[str]:
    """Walks the markup, as the library's own walk misses text boxes, content controls and tracked insertions."""
    for child in parent:
        if child.tag == qn("w:tbl"):
            rows = child.iterchildren(qn("w:tr"))
            yield from entries.cells(["\n".join(_of_blocks(cell)) for cell in row] for row in rows)
        elif child.tag == qn("w:p") and len(child):
            runs = child.xpath("./w:r | ./*[not(self::w:del or self::w:moveFrom)]/w:r | ./w:sdt/w:sdtContent/w:r")
            yield from "".join(run.text for run in runs).splitlines()
            yield from _of_blocks(child)
        elif not str(child.tag).endswith("}Fallback"):
            yield from _of_blocks(child)
