"""Images, and reading the text in them with Tesseract."""

import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager

import pytesseract
from PIL import Image, ImageOps

from dispatcher.adaptation.materials import entries
from dispatcher.errors import Invalid, TooLarge

MAX_PIXELS = 80_000_000
LONGEST_SIDE = 5000
PAGE_SECONDS = 60
FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "GIF", "BMP")
WHAT_TO_INSTALL = "install Tesseract (on Debian, apt install tesseract-ocr) and add the file again"


def installed() -> bool:
    return shutil.which("tesseract") is not None


def page_count(data: bytes) -> int:
    with _opened(data, 0) as image:
        # The further frames of other formats are animation or thumbnails.
        return getattr(image, "n_frames", 1) if image.format == "TIFF" else 1


def picture(data: bytes, number: int) -> Image.Image:
    with _opened(data, number) as image:
        upright = ImageOps.exif_transpose(image).convert("RGBA")
    upright.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright).convert("L")


def paragraphs(page: Image.Image, languages: str) -> list[str]:
    try:
        text = pytesseract.image_to_string(page, languages, timeout=PAGE_SECONDS)
    except pytesseract.TesseractNotFoundError:
        raise Invalid(f"it has pictures of text; {WHAT_TO_INSTALL}") from None
    except RuntimeError as error:
        raise Invalid(f"Tesseract could not read it: {error.args[-1]}") from None
    return list(entries.unwrapped(text.splitlines()))


@contextmanager
def _opened(data: bytes, number: int) -> Iterator[Image.Image]:
    """The size is checked from the header, before any pixel is unpacked."""
    too_large = TooLarge(f"it has more than {MAX_PIXELS // 10**6} million pixels")
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            image.seek(number)
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            yield image
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise too_large from None
    except (OSError, ValueError, SyntaxError, TypeError, EOFError):
        raise Invalid("it is a damaged image") from None
