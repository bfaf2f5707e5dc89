"""The model that tests listen with, and speech for it: the start of the demo's lecture."""

import io
import json
import os
import tempfile
import wave
from functools import cache
from pathlib import Path

import pysubs2
import pytest

from dispatcher.adaptation.tools import Tools
from dispatcher.audio.decoding import decode

MODEL = os.environ.get("EARMARK_TEST_WHISPER")
TOOLS = Tools(recogniser_model=MODEL)
SAMPLE = Path(__file__).parents[1] / "dispatcher" / "simulation" / "sample"

needs_whisper = pytest.mark.skipif(not MODEL, reason="EARMARK_TEST_WHISPER names no converted whisper-tiny")


@cache
def lecture(phrases):
    """A WAV of its first phrases, and Whisper base's draft of them."""
    document = json.loads((SAMPLE / "lecture.json").read_bytes())
    document["segments"] = document["segments"][:phrases]
    with tempfile.TemporaryDirectory() as folder:
        decode(SAMPLE / "lecture.opus", whole := Path(folder) / "whole.wav")
        with wave.open(str(whole)) as reader, wave.open(part := io.BytesIO(), "wb") as writer:
            writer.setparams(reader.getparams())
            writer.writeframes(reader.readframes(int((document["segments"][-1]["end"] + 0.3) * reader.getframerate())))
    return part.getvalue(), document


def subtitles(document):
    return pysubs2.load_from_whisper(document).to_string("srt")
