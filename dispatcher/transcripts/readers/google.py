"""Google Cloud Speech-to-Text v1 and v2, as REST and the client libraries write them."""

from functools import cache
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from dispatcher.transcripts.punctuating import follow_texts
from dispatcher.transcripts.raw import Item, Passage, RawDraft, first_of, number

NAME = "Google"


def recognises(document: dict[str, Any]) -> bool:
    results = document.get("results")
    if isinstance(results, dict):
        return any("://" in key for key in results)
    return isinstance(results, list) and any(
        not first_of(result.get("alternatives")).keys().isdisjoint(("transcript", "words"))
        for result in results
        if isinstance(result, dict)
    )


def read(document: dict[str, Any]) -> list[RawDraft]:
    results = document["results"]
    if isinstance(results, list):
        return [_draft(results, None)]
    # A v2 batch is keyed by audio address. Only its last part names a recording: the rest can be secret.
    return [
        _draft(
            ((_field(file, "inlineResult") or file).get("transcript") or {}).get("results") or [],
            PurePosixPath(uri.partition("?")[0]).stem if len(results) > 1 else None,
        )
        for uri, file in results.items()
    ]


def _draft(results: list[Any], name: str | None) -> RawDraft:
    channels: dict[Any, list[Passage]] = {}
    language = None
    for result in results:
        if result.get("stability") and not _field(result, "isFinal"):
            continue
        best, channel = first_of(result.get("alternatives")), _field(result, "channelTag") or None
        language = language or _field(result, "languageCode")
        earlier = channels.setdefault(channel, [])
        items = [_item(word) for word in best.get("words") or ()]
        if _repeats(items, earlier):
            continue
        start = (earlier[-1].end if earlier else 0) if not items else None
        end = _seconds(_field(result, "resultEndTime", "resultEndOffset"))
        start = None if end is None else start
        # A confidence of 0 means that it was not set.
        earlier.append(
            Passage(items, best.get("transcript"), start, end, best.get("confidence") or None, channel=channel)
        )
    passages = [passage for own in channels.values() for passage in own]
    follow_texts(passages)
    return RawDraft(passages, name, language)


def _repeats(items: list[Item], earlier: list[Passage]) -> bool:
    """With diarization a result gives all the words so far again, now with speakers. They replace the old."""
    opening = next((passage.items[0] for passage in earlier if passage.items), None)
    if not items or opening is None or items[0][1] is None or items[0][1:3] != opening[1:3]:
        return False
    remaining = iter(items)
    for passage in earlier:
        passage.items, passage.text = list(islice(remaining, len(passage.items))), None
    earlier[-1].items += remaining
    return True


def _item(word: dict[str, Any]) -> Item:
    start, end = (_seconds(_field(word, "startTime", "startOffset")), _seconds(_field(word, "endTime", "endOffset")))
    # Japanese words come with their readings, as in "今日|キョウ", and some models mark a word's start.
    text = word.get("word", "").partition("|")[0].replace("▁", "")
    speaker = _field(word, "speakerLabel") or _field(word, "speakerTag") or None
    # A zero is left out, like any default value.
    return (text, 0.0 if start is None and end is not None else start, end, word.get("confidence") or None, speaker)


def _field(message: dict[str, Any], *names: str) -> Any:
    """The first of some fields that is there, in camel case or in snake case."""
    for name in names:
        for key in (name, _snake_case(name)):
            if key in message:
                return message[key]
    return None


@cache
def _snake_case(name: str) -> str:
    return "".join("_" + letter.lower() if letter.isupper() else letter for letter in name)


def _seconds(duration: Any) -> float | None:
    if isinstance(duration, dict):
        return number(duration.get("seconds") or 0) + number(duration.get("nanos") or 0) / 1e9
    return None if duration is None else number(str(duration).strip().removesuffix("s"))
