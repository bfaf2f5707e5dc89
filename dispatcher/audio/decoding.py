"""Decode an upload to mono 16-bit WAV, on the clock that its recogniser saw.

Recognisers read `ffmpeg -i FILE -f s16le -`, which lays the decoded samples end to end: encoder delay
is trimmed, damaged packets are dropped and the container's timestamps are ignored. So does this.
"""

import mmap
import os
import uuid
import wave
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import accumulate, chain, groupby
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import av
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from numpy.typing import NDArray

from dispatcher.audio import SAMPLE_RATE
from dispatcher.audio.mixing import to_mono
from dispatcher.errors import Invalid, TooLarge

MAX_AUDIO_SECONDS = 24 * 3600  # 2.8 GB decoded, within the 4 GB that a WAV file can hold
BLOCK_SAMPLES = 4 * SAMPLE_RATE
READ_BYTES = 1 << 18
MOST_TRACKS = 8
OGG_FIRST_PAGE = b"OggS\x00\x02"
# Before PyAV 19, which Python 3.11 cannot have, a tag that is not UTF-8 is an error unless this is given.
LENIENT_TAGS: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.partition(".")[0]) < 19 else {}


class AudioTrack(NamedTuple):
    number: int
    """Among the file's audio tracks, from 0."""
    delay_seconds: float
    """How long after the file's first picture or sound it begins."""


def tracks(source: Path) -> list[AudioTrack]:
    """In the order in which ffmpeg prefers them: the default one, then the first with the most channels."""
    with _open(source) as container:
        if not container.streams.audio:
            raise Invalid("The file has no audio track.", "audio")
        decodable = [pair for pair in enumerate(container.streams.audio) if pair[1].codec_context is not None]
        if not decodable:
            raise Invalid("The audio track uses a codec that cannot be decoded.", "audio")
        decodable.sort(
            key=lambda pair: (not pair[1].disposition & Disposition.default, -pair[1].codec_context.channels)
        )
        begins = (container.start_time or 0) / av.time_base
        return [
            AudioTrack(number, max(_seconds(stream.start_time, stream) - begins, 0.0))
            for number, stream in decodable[:MOST_TRACKS]
        ]


def decode(source: Path, target: Path, track: AudioTrack | None = None) -> float:
    """Write a track of `source` to `target`, whole or not at all, and return its length in seconds."""
    number = (track or tracks(source)[0]).number
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        _refuse_if_long(source, number)
        with closing(_frames(source, number)) as frames, partial.open("wb") as file:
            seconds = _write(to_mono(_resampled(frames)), file)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except av.FFmpegError as error:
        raise Invalid(f"The audio cannot be decoded: {error.strerror}.", "audio") from error
    finally:
        partial.unlink(missing_ok=True)
    return seconds


@contextmanager
def _open(source: Path, position: int = 0) -> Iterator[InputContainer]:
    # Playlists (concat, hls, dash) name files or URLs for FFmpeg to open. It gets this one file, and no protocol.
    options = {"protocol_whitelist": "none", "skip_initial_bytes": str(position)}
    with source.open("rb") as file:
        try:
            container = av.open(file, "r", container_options=options, buffer_size=READ_BYTES, **LENIENT_TAGS)
        except av.FFmpegError as error:
            raise Invalid(
                "The file is damaged, or is not audio or video in a known format "
                "such as wav, mp3, m4a, flac, ogg, opus, mp4, webm or mkv.",
                "audio",
            ) from error
        with container:
            yield container


def _seconds(ticks: int | None, stream: av.AudioStream) -> float:
    return (ticks or 0) * float(stream.time_base or 0)


def _refuse_if_long(source: Path, number: int) -> None:
    """Without decoding. The length in a header may be missing, estimated or false, so it alone refuses nothing."""
    with _open(source) as container:
        if 0 < (container.duration or 0) <= MAX_AUDIO_SECONDS * av.time_base:
            return
        tick_seconds = _seconds(1, container.streams.audio[number])
    most_ticks = (MAX_AUDIO_SECONDS + 1) / tick_seconds
    with closing(_packets(source, number)) as packets:
        if any(ticks > most_ticks for ticks in accumulate(packet.duration or 0 for _, packet in packets)):
            raise _too_long()


def _too_long() -> TooLarge:
    return TooLarge(f"The audio is longer than the limit of {MAX_AUDIO_SECONDS / 3600:g} hours.", "audio")


def _packets(source: Path, number: int) -> Generator[tuple[av.AudioStream, av.Packet], None, None]:
    position = 0
    while position >= 0:
        with _open(source, position) as container:
            if number >= len(container.streams.audio):
                return
            track = container.streams.audio[number]
            try:
                # A file that breaks off is good up to there. The caller checks that it covers its draft.
                with suppress(av.InvalidDataError, av.EOFError):
                    for packet in container.demux(track):
                        position = max(position, packet.pos or 0)
                        yield track, packet
                return
            except av.error.PatchWelcomeError:
                # FFmpeg stops where Ogg files with different channels were joined, so open the next afresh.
                if container.format.name != "ogg":
                    raise
        with source.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            position = content.find(OGG_FIRST_PAGE, position + 1)


def _frames(source: Path, number: int) -> Generator[av.AudioFrame, None, None]:
    sound = damaged = 0
    for track, packet in _packets(source, number):
        try:
            frames = track.decode(packet)
        except av.FFmpegError:
            damaged += 1
        else:
            sound += 1
            yield from frames
    if damaged > sound:
        raise Invalid("Most of the audio is too damaged to decode.", "audio")


def _resampled(frames: Iterable[av.AudioFrame]) -> Iterator[NDArray[np.float32]]:
    """Blocks of shape (samples, channels) at `SAMPLE_RATE`."""
    # A resampler takes one kind of input, and files that were joined change theirs in mid-stream.
    for _, alike in groupby(frames, lambda frame: (frame.sample_rate, frame.format.name, frame.layout.name)):
        resampler = av.AudioResampler("flt", rate=SAMPLE_RATE, frame_size=BLOCK_SAMPLES)
        for frame in chain(alike, [None]):  # None flushes
            for block in resampler.resample(frame):
                yield np.asarray(block.to_ndarray(), np.float32).reshape(block.samples, -1)


def _write(blocks: Iterable[NDArray[np.int16]], file: BinaryIO) -> float:
    samples = 0
    with wave.open(file, "wb") as wav:
        wav.setnchannels(1)
        wav.setsampwidth(2)
        wav.setframerate(SAMPLE_RATE)
        for block in blocks:
            samples += len(block)
            if samples > MAX_AUDIO_SECONDS * SAMPLE_RATE:
                raise _too_long()
            wav.writeframesraw(block.tobytes())
    if not samples:
        raise Invalid("The audio track is empty.", "audio")
    return samples / SAMPLE_RATE
