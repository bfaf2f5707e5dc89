"""Processor seconds to read large materials, and to refuse those past a limit: python -m tests.bench.materials"""

import io
import time
from contextlib import suppress

import docx
import pptx
import pypdfium2

from dispatcher.adaptation.materials import reading
from dispatcher.errors import TooLarge
from tests.dispatcher.adaptation import documents
from tests.dispatcher.adaptation.test_materials import PROSE, archive


def files():
    deck, notes, book = pptx.Presentation(), docx.Document(), pypdfium2.PdfDocument.new()
    for _ in range(500):
        deck.slides.add_slide(deck.slide_layouts[1]).placeholders[1].text = "\n".join(PROSE * 4)
    for _ in range(5000):
        notes.add_paragraph(" ".join(PROSE))
    book.import_pages(pypdfium2.PdfDocument(documents.pdf(PROSE * 3)), [0] * 1000)
    book.save(pages := io.BytesIO())
    return {
        "500 slides": documents.saved(deck),
        "5,000 paragraphs of docx": documents.saved(notes),
        "1,000 pages of pdf": pages.getvalue(),
        "100,000 terms": "\n".join(f"Term number {index}" for index in range(100_000)).encode(),
        "a docx that unpacks to 500 MiB": archive("word/document.xml", bytes(500 * 2**20)),
    }


if __name__ == "__main__":
    for name, data in files().items():
        began = time.process_time()
        with suppress(TooLarge):
            reading.read(data, name)
        print(f"{name}: {time.process_time() - began:.2f} s")
