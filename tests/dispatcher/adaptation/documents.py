"""Made-up materials of each kind."""

import io
import shutil

import docx
import pptx
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image, ImageDraw, ImageFont

needs_tesseract = pytest.mark.skipif(not shutil.which("tesseract"), reason="Tesseract is not installed")


def saved(document, **options):
    file = io.BytesIO()
    document.save(file, **options)
    return file.getvalue()


def slides():
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[1])
    slide.shapes.title.text = "Hidden Markov models"
    slide.placeholders[1].text = "Viterbi\nBaum-Welch\vKalman"
    inner = slide.shapes.add_group_shape().shapes.add_group_shape()
    inner.shapes.add_textbox(0, 0, 9, 9).text = "Trellis"
    table = slide.shapes.add_table(2, 2, 0, 0, 90, 90).table
    for cell, text in zip(table.iter_cells(), ["Term", "Author", "Backoff", "Katz"], strict=True):
        cell.text = text
    slide.shapes.add_picture(io.BytesIO(saved(picture("x"), format="png")), 0, 0)
    slide.notes_slide.notes_text_frame.text = "Mention Jelinek here."
    return saved(deck)


def notes():
    document = docx.Document()
    document.add_heading("Smoothing")
    paragraph = document.add_paragraph("It is due to Kne")
    inserted = paragraph._p.makeelement(docx.oxml.ns.qn("w:ins"))
    inserted.append(paragraph.add_run("ser and Ney.")._r)
    paragraph._p.append(inserted)
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Witten-Bell"
    table.cell(1, 0).text = "Good-Turing"
    table.cell(1, 1).add_table(1, 1).cell(0, 0).text = "Laplace"
    return saved(document)


def pdf(*pages):
    """Each page is a list of lines or a picture."""
    file = io.BytesIO()
    with PdfPages(file) as document:
        for page in pages:
            figure = Figure((9, 2))
            if isinstance(page, Image.Image):
                figure.figimage(page)
            else:
                for row, line in enumerate(page):
                    figure.text(0.02, 0.85 - 0.12 * row, line)
            document.savefig(figure)
    return file.getvalue()


def picture(text, mode="RGB", paper="white"):
    image = Image.new(mode, (900, 200), paper)
    ImageDraw.Draw(image).text((40, 60), text, "black", ImageFont.load_default(48))
    return image
