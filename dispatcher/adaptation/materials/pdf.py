"""PDF files: their text, and pictures of the pages that have none."""

import math
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager

import pypdfium2
from PIL.Image import Image

from dispatcher.adaptation.materials import entries
from dispatcher.errors import Invalid, TooLarge

MAX_PAGES = 3000
MAX_SECONDS = 60
# A scan may have a page number or a stamp as real text.
LETTERS_OF_A_TEXT_PAGE = 20
SCAN_SCALE = 300 / 72
SCAN_PIXELS = 12_000_000

# PDFium is not thread-safe, even across documents.
_lock = threading.Lock()


def pages(data: bytes) -> Generator[tuple[list[str], bool], None, None]:
    """Each page's paragraphs, and whether it is a picture that may hold more."""
    with _opened(data) as document:
        if len(document) > MAX_PAGES:
            raise TooLarge(f"it has more than {MAX_PAGES:,} pages")
        # Other PDFs wait meanwhile. PDFium cannot be stopped within a page.
        deadline = time.monotonic() + MAX_SECONDS
        for page in document:
            with closing(page), closing(page.get_textpage()) as layer:
                text = layer.get_text_range()
                is_scan = sum(map(str.isalpha, text)) < LETTERS_OF_A_TEXT_PAGE and any(
                    page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_IMAGE])
                )
            if time.monotonic() > deadline:
                raise TooLarge(f"it takes over {MAX_SECONDS} s to read; split the file, or save its text as txt")
            yield list(entries.unwrapped(text.splitlines())), is_scan


def picture(data: bytes, number: int) -> Image:
    with _opened(data) as document, closing(document[number]) as page:
        scale = min(SCAN_SCALE, math.sqrt(SCAN_PIXELS / max(1, math.prod(page.get_size()))))
        with closing(page.render(scale, grayscale=True)) as bitmap:
            return bitmap.to_pil().copy()


@contextmanager
def _opened(data: bytes) -> Iterator[pypdfium2.PdfDocument]:
    try:
        with _lock, closing(pypdfium2.PdfDocument(data)) as document:
            yield document
    except pypdfium2.PdfiumError as error:
        locked = "password" in str(error)
        raise Invalid("it needs a password; save a copy without one" if locked else "it is a damaged PDF") from None
