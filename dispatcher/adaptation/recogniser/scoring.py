"""Word times and confidences for a draft that has none, by forcing Whisper through its text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
import regex
from numpy.typing import NDArray

from dispatcher.adaptation.recogniser import Audio, Step
from dispatcher.adaptation.recogniser.model import WINDOW_SECONDS, language_of
from dispatcher.transcripts import timing
from dispatcher.transcripts.transcript import Transcript

if TYPE_CHECKING:
    from faster_whisper import WhisperModel

# Whisper has 448 places, and a few go to its own marks.
MOST_TOKENS = 400
MOST_WORD_TOKENS = 20
MARGIN_SECONDS = 0.2
SHORTEST_SECONDS = 0.5
# Inside a cue that is longer than a window: the text to take, in case it is spoken more slowly than was estimated,
# and the share of it to keep, since its last words are stretched over the speech that follows.
LOOSE_SECONDS, LOOSE_SHARE = 20.0, 0.75
# Below this mean confidence the text is not what was said, and its alignment means nothing.
LEAST_TO_ALIGN = 0.3

_MARKS_AROUND = regex.compile(r"(?s)(\s?\p{P}*)(.*?)(\p{P}*)")


def lacks_confidences(draft: Transcript) -> bool:
    return bool(np.isnan(draft.confidence).mean() >= 0.5)


def is_needed(draft: Transcript) -> bool:
    return lacks_confidences(draft) or bool(_untimed(draft).mean() >= 0.5)


def steps(
    model: "WhisperModel", audio: Audio, draft: Transcript, language: str | None, done: Sequence[Step]
) -> Iterator[Step]:
    """A step for each window, which finds [start, end, confidence] for each of its words."""
    from faster_whisper.tokenizer import Tokenizer

    language = language_of(model, language, audio, draft.start[0])
    tokenizer = Tokenizer(model.hf_tokenizer, model.model.is_multilingual, "transcribe", language)
    spelled = [_tokens(tokenizer, word, joined) for word, joined in zip(draft.words, draft.joined, strict=True)]
    tokens_before = np.cumsum([0, *(len(ids) for ids, _ in spelled)])
    ended = np.maximum.accumulate(draft.audible_end)
    is_edge = np.append(draft.audible_start[1:] > draft.audible_start[:-1], True)
    first, reached = sum(len(step.found) for step in done), done[-1].reached if done else 0.0
    while first < len(draft):
        since = draft.audible_start[first] if first == 0 or is_edge[first - 1] else reached
        fitting = int(np.searchsorted(tokens_before, tokens_before[first] + MOST_TOKENS, "right")) - 1
        edges = first + 1 + np.flatnonzero((is_edge & (ended <= since + WINDOW_SECONDS))[first:fitting])
        if len(edges):
            end = _best_edge(draft, edges)
            kept, until = end - first, min(ended[end - 1] + MARGIN_SECONDS, since + WINDOW_SECONDS)
        else:
            end = first + max(1, int((draft.end[first:fitting] <= draft.start[first] + LOOSE_SECONDS).sum()))
            kept, until = max(1, int(LOOSE_SHARE * (end - first))), since + WINDOW_SECONDS
        found = _aligned(model, tokenizer, audio.between(since, until), spelled[first:end])[:kept]
        found[:, :2] += since
        if not found[:, 2].mean() >= LEAST_TO_ALIGN:
            found[:, :2] = np.nan
        first += kept
        reached = float(np.fmax(since, found[-1, 1]) if np.isfinite(found[-1, 1]) else draft.end[first - 1])
        yield Step(reached, np.where(np.isnan(found), None, found.round(4)).tolist())  # type: ignore[call-overload]


def scored(draft: Transcript, done: Sequence[Step]) -> Transcript:
    """The same words and cues. Times and confidences that the draft had of its own stay too."""
    start, end, confidence = np.array([word for step in done for word in step.found], np.float64).T
    timed = _untimed(draft) & ~np.isnan(start)
    start, end = (
        np.where(timed, np.clip(new, draft.audible_start, draft.audible_end), old)
        for new, old in ((start, draft.start), (end, draft.end))
    )
    start, end = timing.separate(start, end, draft.speaker)
    within = (np.where(timed, np.nan, edge) for edge in (draft.audible_start, draft.audible_end))
    audible_start, audible_end = timing.audible(next(within), next(within), start, end)
    return replace(
        draft,
        start=start,
        end=end,
        audible_start=audible_start,
        audible_end=audible_end,
        confidence=confidence if lacks_confidences(draft) else draft.confidence,
    )


def _untimed(draft: Transcript) -> NDArray[np.bool_]:
    return (draft.audible_start < draft.start) | (draft.audible_end > draft.end)


def _best_edge(draft: Transcript, edges: NDArray[np.intp]) -> int:
    """The longest pause late in the window, as a word that is cut in two would seem wrong."""
    if edges[-1] == len(draft):
        return len(draft)
    late = edges[draft.audible_end[edges - 1] >= draft.audible_end[edges[-1] - 1] - WINDOW_SECONDS / 4][::-1]
    return int(late[np.argmax((draft.audible_start[late] - draft.audible_end[late - 1]).round(1))])


def _tokens(tokenizer: Any, word: str, joined: bool) -> tuple[list[int], slice]:
    """A word's tokens, and which of them are spoken: how likely a comma is says nothing of the word."""
    before, spoken, after = _MARKS_AROUND.fullmatch(word if joined else f" {word}").groups()
    if not before.strip() or not spoken:
        before, spoken = "", before + spoken
    # Text such as <|endoftext|> would be read as one of Whisper's own marks.
    head, body, tail = (
        [min(token, tokenizer.eot - 1) for token in tokenizer.encode(part)[:MOST_WORD_TOKENS]]
        for part in (before, spoken, after)
    )
    return head + body + tail, slice(len(head), len(head) + len(body))


def _aligned(
    model: "WhisperModel", tokenizer: Any, samples: NDArray[np.float32], words: list[tuple[list[int], slice]]
) -> NDArray[np.float64]:
    from faster_whisper.audio import pad_or_trim

    if len(samples) < SHORTEST_SECONDS * model.feature_extractor.sampling_rate:
        return np.full((len(words), 3), np.nan)
    features = model.feature_extractor(samples)[:, :-1]
    text = list(chain.from_iterable(ids for ids, _ in words))
    [result] = model.model.align(model.encode(pad_or_trim(features)), tokenizer.sot_sequence, [text], features.shape[1])
    # The path gives each token, and the end of the text, a run of frames.
    token, frame = np.array(result.alignments).T
    begins = frame[np.searchsorted(token, np.arange(len(text) + 1)).clip(max=len(frame) - 1)] / model.tokens_per_second
    rows, at = [], 0
    for ids, spoken in words:
        first, end = at + spoken.start, at + spoken.stop
        rows.append((begins[first], begins[end], np.mean(result.text_token_probs[first:end])))
        at += len(ids)
    return np.array(rows)
