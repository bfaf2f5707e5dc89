"""From a draft to the arrays that planning works on."""

import zlib

import numpy as np

from dispatcher.adaptation import spelling
from dispatcher.audio.speech import DETECTOR_LAG_SECONDS, Speech
from dispatcher.planning.features import Words
from dispatcher.planning.pieces import Pieces, cut_pieces, slot_edges
from dispatcher.transcripts import tokens, vocabulary
from dispatcher.transcripts.transcript import Transcript


def pieces_of(draft: Transcript, duration: float = 0.0, priority: float = 1.0) -> Pieces:
    return cut_pieces(draft.start, draft.end, draft.speaker, duration, priority)


def words_of(draft: Transcript, language: str | None, duration: float = 0.0, speech: Speech | None = None) -> Words:
    distinct = {word: index for index, word in enumerate(dict.fromkeys(draft.words))}
    which = np.fromiter(map(distinct.__getitem__, draft.words), np.intp, len(draft))
    keys = tokens.comparable(list(distinct))
    start, end = slot_edges(draft.start, draft.end, duration)
    return Words(
        confidence=draft.confidence,
        segment_confidence=draft.segment_confidence,
        speaker=draft.speaker,
        key=np.array([zlib.crc32(key.encode()) for key in keys], np.int64)[which],
        letters=np.array([len(key) for key in keys], np.float64)[which],
        zipf=np.array([vocabulary.zipf(word, language) for word in distinct])[which],
        punctuated=np.array([tokens.ends_sentence(word) or tokens.ends_clause(word) for word in distinct])[which],
        filler=np.array([key in spelling.FILLERS for key in keys])[which],
        voiced=speech.seconds_in(start + DETECTOR_LAG_SECONDS, end + DETECTOR_LAG_SECONDS)
        if speech
        else np.full(len(start), np.nan),
        slot_seconds=end - start,
    )
