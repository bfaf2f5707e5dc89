"""Mix channels to mono without losing a voice.

FFmpeg's own mix drops the LFE channel, makes a voice on one channel of eight 18 dB quieter, and
cancels one whose two channels were wired in opposite phase. A worker has to hear all of those.
"""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

OPPOSITE_PHASE_CORRELATION = -0.5


def to_mono(blocks: Iterable[NDArray[np.float32]]) -> Iterator[NDArray[np.int16]]:
    """Turn blocks of shape (samples, channels) into 16-bit mono, as loud as the loudest channel."""
    # Summed over everything so far, so that the weights settle and the volume does not pump.
    products = np.zeros((0, 0))
    for raw in blocks:
        block = np.clip(np.nan_to_num(raw), -1, 1)  # a float file can hold anything
        channels = block.shape[1]
        if channels == 1:
            mono = block[:, 0]
        else:
            if len(products) != channels:
                products = np.zeros((channels, channels))
            products += block.T @ block
            mono = block @ _weights(products).astype(np.float32)
            mono /= np.abs(mono).max(initial=1)
        yield np.clip(np.rint(mono * 32768), -32768, 32767).astype(np.int16)


def _weights(products: NDArray[np.float64]) -> NDArray[np.float64]:
    energy = products.diagonal()
    loudest = energy.argmax()
    if energy[loudest] == 0:
        return np.ones(len(energy))
    opposed = products[loudest] < OPPOSITE_PHASE_CORRELATION * np.sqrt(energy[loudest] * energy)
    signs = np.where(opposed, -1.0, 1.0)
    return signs * np.sqrt(energy[loudest] / max(signs @ products @ signs, energy[loudest]))
