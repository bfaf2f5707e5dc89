"""What the benchmarks share."""

import statistics
import time

from dispatcher.transcripts import reading
from tests.servers import SHARED_DATA


def median_seconds(action, repeats):
    action()
    return statistics.median(timed(action)[0] for _ in range(repeats))


def timed(action):
    began = time.perf_counter()
    result = action()
    return time.perf_counter() - began, result


def earnings_ctm(words):
    """So many real words, as one CTM file per call. Past 170,000 the calls repeat under new names."""
    calls = [path.read_text().splitlines() for path in sorted((SHARED_DATA / "earnings").glob("*.ctm"))]
    files = []
    while words > 0:
        lines = calls[len(files) % len(calls)][:words]
        files.append("".join(f"call{len(files)} {line.partition(' ')[2]}\n" for line in lines).encode())
        words -= len(lines)
    return files


def earnings_drafts(words):
    return [reading.read(file, "call.ctm")[0] for file in earnings_ctm(words)]
