"""Reading a draft in any known format, recognised by its content."""

import json
from pathlib import PureWindowsPath

import charset_normalizer

from dispatcher.errors import Invalid
from dispatcher.transcripts.readers import ctm, whisper
from dispatcher.transcripts.repair import repair
from dispatcher.transcripts.transcript import Transcript

MAX_DRAFT_BYTES = 256 * 2**20


def read(data: bytes, filename: str) -> list[Transcript]:
    text = str(charset_normalizer.from_bytes(data).best() or "").strip()
    try:
        raws = whisper.read(json.loads(text)) if text.startswith("{") else ctm.read(text)
        found = [repair(raw, raw.name or PureWindowsPath(filename).stem) for raw in raws]
        if not any(found):
            raise Invalid("it holds no words")
    except (Invalid, ValueError, KeyError) as error:
        raise Invalid(f"{filename}: {error}") from None
    return found
