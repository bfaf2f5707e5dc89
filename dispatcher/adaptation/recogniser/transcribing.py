"""A draft from audio alone."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from dispatcher.adaptation.recogniser import Audio, Step
from dispatcher.errors import Invalid
from dispatcher.transcripts import reading, tokens
from dispatcher.transcripts.transcript import Transcript

if TYPE_CHECKING:
    from faster_whisper import WhisperModel

# faster-whisper takes the spectrum of all that it is given, at over 1 GB an hour.
STRETCH_SECONDS = 300.0
# A phrase that ends this near the end of a stretch may have been cut off, and is heard again in the next.
EDGE_SECONDS = 3.0


def steps(model: "WhisperModel", audio: Audio, done: Sequence[Step]) -> Iterator[Step]:
    """A step for each phrase, and one that finds nothing for a stretch that ends in silence."""
    reached = done[-1].reached if done else 0.0
    language = next((step.found["language"] for step in done if step.found), None)
    while reached < audio.seconds:
        since, until = reached, min(reached + STRETCH_SECONDS, audio.seconds)
        sure_until = until - EDGE_SECONDS if until < audio.seconds else until
        # Left to follow its own text, Whisper falls into loops; given silence, it makes words up.
        phrases, info = model.transcribe(
            audio.between(since, until),
            language,
            word_timestamps=True,
            vad_filter=True,
            condition_on_previous_text=False,
        )
        for phrase in phrases:
            if until < audio.seconds and since + phrase.end > sure_until and phrase.start > EDGE_SECONDS:
                reached = max(reached, since + phrase.start - EDGE_SECONDS)
                break
            language, reached = info.language, min(since + phrase.end, until)
            yield Step(reached, _as_data(phrase, since, until) | {"language": language})
        else:
            reached = max(reached, sure_until)
            yield Step(reached, None)


def draft(name: str, done: Sequence[Step]) -> Transcript:
    phrases = [step.found for step in done if step.found and any(tokens.comparable(step.found["text"].split()))]
    if not phrases:
        raise Invalid("no speech was heard in it")
    document = {"language": phrases[0]["language"], "segments": phrases}
    return replace(reading.read(json.dumps(document).encode(), "")[0], name=name)


def _as_data(phrase: Any, since: float, until: float) -> dict[str, Any]:
    """As Whisper writes a segment."""

    def span(part: Any) -> dict[str, float]:
        return {"start": round(min(since + part.start, until), 3), "end": round(min(since + part.end, until), 3)}

    words = [{"word": word.word, "probability": float(word.probability), **span(word)} for word in phrase.words]
    return {"text": phrase.text, "avg_logprob": phrase.avg_logprob, "words": words, **span(phrase)}
