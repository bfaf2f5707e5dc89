"""Decode an upload to mono 16-bit WAV, on the clock that its recogniser saw.

Recognisers read `ffmpeg -i FILE -f s16le -`, which lays the decoded samples end to end: encoder delay
is trimmed, damaged packets are dropped and the container's timestamps are ignored. So does this.
"""

import mmap
import os
import uuid
import wave
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain, groupby
from pathlib import Path
from typing import BinaryIO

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

# Only formats that carry their own audio. Others (concat, hls, dash) name files or URLs for FFmpeg to open.
CONTAINERS = "aac,aiff,asf,avi,caf,flac,matroska,mov,mp3,nistsphere,ogg,w64,wav"
OGG_FIRST_PAGE = b"OggS\x00\x02"


def decode(source: Path, target: Path) -> float:
    """Write the audio of `source` to `target`, whole or not at all, and return its length in seconds."""
    source.stat()  # A lost file is our fault, and must not be reported as a bad upload.
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with closing(_frames(source)) as frames, partial.open("wb") as file:
            seconds = _write(to_mono(_resampled(frames)), file)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except av.FFmpegError as error:
        raise Invalid(f"The audio cannot be decoded: {error.strerror}.", "audio") from error
    finally:
        partial.unlink(missing_ok=True)
    return seconds


def _open(source: Path, position: int) -> InputContainer:
    try:
        return av.open(
            f"file:{source}",
            container_options={
                "format_whitelist": CONTAINERS,
                "protocol_whitelist": "file",
                "skip_initial_bytes": str(position),
            },
            metadata_errors="replace",
        )
    except av.FFmpegError as error:
        raise Invalid(
            "The file is damaged, or is not audio or video in a known format "
            "such as wav, mp3, m4a, flac, ogg, opus, mp4, webm or mkv.",
            "audio",
        ) from error


def _track(container: InputContainer) -> av.AudioStream:
    """The track that ffmpeg picks: the default one, then the first with the most channels."""
    if not container.streams.audio:
        raise Invalid("The file has no audio track.", "audio")
    decodable = [track for track in container.streams.audio if track.codec_context is not None]
    if not decodable:
        raise Invalid("The audio track uses a codec that cannot be decoded.", "audio")
    return max(decodable, key=lambda track: (bool(track.disposition & Disposition.default), track.channels))


def _packets(source: Path) -> Iterator[tuple[av.AudioStream, av.Packet]]:
    position = 0
    while position >= 0:
        with _open(source, position) as container:
            track = _track(container)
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


def _frames(source: Path) -> Generator[av.AudioFrame, None, None]:
    sound = damaged = 0
    for track, packet in _packets(source):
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
            # Counted, since the length in a header may be missing, estimated or false.
            samples += len(block)
            if samples > MAX_AUDIO_SECONDS * SAMPLE_RATE:
                hours = MAX_AUDIO_SECONDS / 3600
                raise TooLarge(f"The audio is longer than the limit of {hours:g} hours.", "audio")
            wav.writeframesraw(block.tobytes())
    if not samples:
        raise Invalid("The audio track is empty.", "audio")
    return samples / SAMPLE_RATE
