"""Speed of reading, storing, aligning and writing transcripts: python -m tests.bench.formats"""

import json
import random
import time

from dispatcher.transcripts import codec, reading, writing
from dispatcher.transcripts.applying import apply_changes
from dispatcher.transcripts.difference import difference

SIZES = (100_000, 1_000_000)
REPEATS = 3
SEGMENT_WORDS = 20


def spoken_words(count):
    """(text, start, end, confidence) at about 160 words a minute, from a vocabulary with Zipf's law."""
    rng = random.Random(0)
    vocabulary = ["".join(rng.choices("etaoinshrdlué", k=rng.randint(2, 8))) for _ in range(20_000)]
    clock = 0.0
    for word in rng.choices(vocabulary, [1 / rank for rank in range(1, 20_001)], k=count):
        start = clock + (0.6 if rng.random() < 0.1 else 0)
        clock = start + rng.uniform(0.1, 0.5)
        yield word + "." * (rng.random() < 0.07), round(start, 2), round(clock, 2), rng.random()


def as_ctm(words):
    return "".join(f"talk A {s:.2f} {e - s:.2f} {text} {p:.2f}\n" for text, s, e, p in words).encode()


def as_whisper(words):
    segments = []
    for first in range(0, len(words), SEGMENT_WORDS):
        own = words[first : first + SEGMENT_WORDS]
        segments.append(
            {
                "start": own[0][1],
                "end": own[-1][2],
                "text": "".join(" " + word[0] for word in own),
                "tokens": list(range(1000, 1025)),
                "avg_logprob": -own[0][3],
                "words": [{"word": " " + text, "start": s, "end": e, "probability": p} for text, s, e, p in own],
            }
        )
    return json.dumps({"text": "".join(s["text"] for s in segments), "segments": segments}).encode()


def measure(label, count, function, *args, **options):
    """Print the best processor time of a few runs, which other work on the machine disturbs least."""
    seconds = []
    for _ in range(REPEATS):
        began = time.process_time()
        result = function(*args, **options)
        seconds.append(time.process_time() - began)
    print(f"{label:<20} {count:>9,} words {min(seconds):>8.3f} s {count / min(seconds):>12,.0f} words/s")
    return result


def main():
    for count in SIZES:
        words = list(spoken_words(count))
        measure("read CTM", count, reading.read, as_ctm(words), "talk.ctm")
        (draft,) = measure("read Whisper JSON", count, reading.read, as_whisper(words), "talk.json")
        measure("unpack", count, codec.unpack, measure("pack", count, codec.pack, draft))
        text = " ".join("other" if confidence < 0.1 else word for word, _, _, confidence in words)
        changes = measure("align", count, difference, draft, 0, count, text)
        measure("apply", count, apply_changes, draft, changes)
        measure("write SRT", count, writing.write, draft, "srt")


if __name__ == "__main__":
    main()
