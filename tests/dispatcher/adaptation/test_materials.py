import io
import random
import zipfile
from contextlib import suppress

import pytest
from PIL import Image

from dispatcher.adaptation.materials import reading
from dispatcher.errors import Invalid, TooLarge
from tests.dispatcher.adaptation import documents

TERMS = ["Viterbi", "Baum-Welch", "Andrey Markov", "Kneser-Ney smoothing"]
PROSE = ["The forward algorithm sums over every path through the trellis, which is why it", "is so fast."]


def lines(data, name="material.txt"):
    return reading.read(data, name).lines


@pytest.mark.parametrize("name", ["terms.txt", "terms.CSV"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "typed",
    [
        "\n".join(TERMS),
        "\r\n\r\n".join(TERMS) + "\r\n",
        "\r".join(TERMS),
        ", ".join(TERMS),
        ",\n".join(TERMS),
        ";".join(TERMS) + ";",
        "\t".join(TERMS),
        ",".join(f'"{term}"' for term in TERMS),
        "Term\n" + "\n".join(TERMS),
        "Glossary:\n" + "; ".join(TERMS),
        "Week 3\n\nTerm;Also\n{};{}\n;\n{};{}\n".format(*TERMS),
        "".join(f"- {term}\n" for term in TERMS),
        "".join(f"{number}. {term}\u00a0\n" for number, term in enumerate(TERMS, 1)),
    ],
)
def test_a_glossary_gives_the_same_entries_however_it_was_typed(typed, encoding, name):
    assert lines(typed.encode(encoding), name) == TERMS


def test_sentences_and_numbers_keep_their_commas():
    kept = ["Well, yes, I think so.", "S&P 1,500", "When the model is small, most of its time goes on loading"]
    assert lines("\n\n".join(kept).encode()) == kept


def test_a_cell_keeps_what_is_quoted_in_it():
    table = 'sep=;\nterm;meaning\nHMM;"a chain of states; each one emits a sound, or so we say"\n'
    assert lines(table.encode(), "a.csv") == ["HMM", "a chain of states; each one emits a sound, or so we say"]


def test_lines_broken_at_the_margin_are_one_paragraph():
    page = [*PROSE, "Viterbi"]
    assert lines("\n".join(page).encode()) == lines(documents.pdf(page)) == [" ".join(PROSE), "Viterbi"]


def test_slides_give_their_groups_tables_and_notes():
    assert lines(documents.slides()) == [
        *("Hidden Markov models", "Viterbi", "Baum-Welch", "Kalman", "Trellis"),
        *("Backoff", "Katz", "Mention Jelinek here."),
    ]


def test_a_word_file_gives_its_tracked_insertions_and_each_cell_once():
    assert lines(documents.notes()) == [
        *("Smoothing", "It is due to Kneser and Ney."),
        *("Witten-Bell", "Good-Turing", "Laplace"),
    ]


@documents.needs_tesseract
def test_only_pages_that_are_pictures_are_left_to_ocr():
    data = documents.pdf(PROSE, documents.picture("Andrey Markov"), [])
    assert reading.read(data, "scan.pdf").scans == [1]
    assert reading.read_scan(data, 1, "eng") == ["Andrey Markov"]


@documents.needs_tesseract
def test_a_photo_is_turned_upright_and_a_clear_background_is_white():
    turned, clear = documents.picture("Andrey Markov").rotate(180), documents.picture("Markov", "RGBA", (0, 0, 0, 0))
    exif = Image.Exif()
    exif[0x0112] = 3
    assert reading.read_scan(documents.saved(turned, format="jpeg", exif=exif), 0, "eng") == ["Andrey Markov"]
    assert reading.read_scan(documents.saved(clear, format="png"), 0, "eng") == ["Markov"]


def archive(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        packed.writestr(name, content)
    return file.getvalue()


def test_small_files_that_unpack_to_huge_ones_are_refused():
    with pytest.raises(TooLarge, match="unpacks"):
        lines(archive("word/document.xml", bytes(65 * 2**20)))
    with pytest.raises(TooLarge, match="tags"):
        lines(archive("word/document.xml", b"<p/>" * 2_000_001))
    for side in (9000, 14_000):
        with pytest.raises(TooLarge, match="pixels"):
            lines(documents.saved(Image.new("1", (side, side)), format="png"))
    with pytest.raises(TooLarge, match="characters"):
        lines(b"word " * 1_100_000)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"%PDF-1.7 and no more", "damaged PDF"),
        (b"\x89PNG\r\n", "damaged image"),
        (b"PK\x03\x04", "damaged"),
        (archive("xl/workbook.xml", ""), "save it as csv"),
        (archive("content.xml", ""), "save it as pdf"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old Office format"),
        (b"{\\rtf1 Viterbi}", "rich text"),
        (bytes(range(256)) * 9, "unknown kind"),
    ],
    ids=range(8),
)
def test_what_cannot_be_read_says_why(data, cause):
    with pytest.raises(Invalid, match=cause):
        lines(data)


def test_damage_anywhere_in_a_file_is_read_past_or_refused():
    chance = random.Random(0)
    for whole in (documents.slides(), documents.notes(), documents.pdf(PROSE)):
        for _ in range(15):
            at = chance.randrange(len(whole))
            with suppress(Invalid):
                assert all(line.isprintable() for line in lines(whole[:at] + chance.randbytes(9) + whole[at + 9 :]))


def test_a_pdf_that_takes_too_long_is_refused_and_holds_up_no_other(monkeypatch):
    data = documents.pdf(PROSE)
    with monkeypatch.context() as patch:
        patch.setattr("dispatcher.adaptation.materials.pdf.MAX_SECONDS", -1)
        with pytest.raises(TooLarge, match="to read; split the file"):
            reading.read(data, "plots.pdf")
    assert lines(data) == [" ".join(PROSE)]
