import wave

import numpy as np
import pytest


@pytest.fixture
def read_wav():
    """Reads a path or an open file, which must be 16 kHz mono 16-bit."""

    def read(source):
        with wave.open(source if hasattr(source, "read") else str(source)) as wav:
            assert (wav.getnchannels(), wav.getsampwidth(), wav.getframerate()) == (1, 2, 16_000)
            samples = np.frombuffer(wav.readframes(wav.getnframes()), np.int16)
            assert len(samples) == wav.getnframes()
            return samples

    return read
