"""Makes media files with beeps at known times, and finds the beeps again."""

import av
import numpy as np

BEEPS = [0.5, 3.25, 7.0, 11.5]
SECONDS = 12


def beeps(rate):
    """Noise fills the first quarter, so that a variable bitrate really varies."""
    signal = np.zeros(SECONDS * rate)
    signal[: len(signal) // 4] = np.random.default_rng(0).uniform(-0.03, 0.03, len(signal) // 4)
    beep = 0.6 * np.sin(2 * np.pi * 1000 * np.arange(rate // 10) / rate)
    for time in BEEPS:
        first = round(time * rate)
        signal[first : first + len(beep)] = beep
    return signal


def heard(samples):
    """When each beep starts in 16 kHz samples."""
    loud = np.flatnonzero(np.abs(samples / 32768) > 0.25)
    return (loud[np.diff(loud, prepend=-16_000) > 4000] / 16_000).tolist()


def add_audio(container, codec, rate=48_000, layout="stereo", options=None):
    return container.add_stream(codec, rate=rate, layout=layout, options={"strict": "-2", **(options or {})})


def add_picture(container, codec="mpeg4", pixels="yuv420p", side=32):
    return container.add_stream(codec, rate=25, width=side, height=side, pix_fmt=pixels)


def write_audio(container, stream, gains=None):
    """The beeps, times each channel's gain."""
    signal = np.outer(beeps(stream.codec_context.rate), gains or [1] * stream.codec_context.channels).astype(np.float32)
    for first in range(0, len(signal), 1024):
        frame = av.AudioFrame.from_ndarray(
            signal[first : first + 1024].reshape(1, -1), "flt", stream.codec_context.layout.name
        )
        frame.sample_rate, frame.pts = stream.codec_context.rate, first
        container.mux(stream.encode(frame))
    container.mux(stream.encode(None))


def write_picture(container, stream):
    pixels = np.random.default_rng(0).integers(
        0, 256, (stream.codec_context.height, stream.codec_context.width, 3), np.uint8
    )
    container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
    container.mux(stream.encode(None))


def encode(path, format, codec, rate=48_000, layout="stereo", options=None, video=None, gains=None):
    with av.open(str(path), "w", format) as container:
        picture = add_picture(container, video) if video else None
        audio = add_audio(container, codec, rate, layout, options)
        if picture:
            write_picture(container, picture)
        write_audio(container, audio, gains)
    return path
