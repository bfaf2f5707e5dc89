"""Speech detection, by Silero VAD (Silero Team, MIT): four convolutions and an LSTM over 32 ms frames.

The makers' weights are run in NumPy. Their own package needs PyTorch; ONNX Runtime adds 70 MB and sends telemetry;
and the compiled ports lack wheels for some platforms, or slow tenfold on busy cores.
"""

import wave
from functools import cache
from pathlib import Path

import numpy as np
from numba import njit
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.special import expit

from dispatcher.audio.speech import FRAME_SAMPLES, Speech

WEIGHTS_FILE = Path(__file__).with_name("silero_vad.npz")
CONTEXT_SAMPLES, HOP_SAMPLES = 64, 128
STRIDES = {"conv1": 1, "conv2": 2, "conv3": 2, "conv4": 1}
STATE_SIZE = 128
FRAMES_AT_ONCE = 512

Floats = NDArray[np.float32]


def detect(wav: Path) -> Speech:
    """From a file that `decode` wrote."""
    weights, chances, decibels = _weights(), [], []
    context, state = np.zeros(CONTEXT_SAMPLES, np.float32), np.zeros((2, STATE_SIZE), np.float32)
    with wav.open("rb") as file, wave.open(file, "rb") as recording:
        while block := recording.readframes(FRAMES_AT_ONCE * FRAME_SAMPLES):
            samples = np.frombuffer(block, "<i2").astype(np.float32)
            samples = np.pad(samples, (0, -len(samples) % FRAME_SAMPLES))
            decibels.append(10 * np.log10(np.square(samples).reshape(-1, FRAME_SAMPLES).mean(axis=1) + 1))
            samples = np.append(context, samples / 2**15)
            context = samples[-CONTEXT_SAMPLES:]
            frames = sliding_window_view(samples, CONTEXT_SAMPLES + FRAME_SAMPLES)[::FRAME_SAMPLES]
            hidden = np.maximum(_lstm(_gate_inputs(frames), weights["lstm_cell.weight_hh"], state), 0)
            chances.append(expit(hidden @ weights["final_conv.weight"].ravel() + weights["final_conv.bias"]))
    return Speech.of(np.concatenate(chances), np.concatenate(decibels))


def _gate_inputs(frames: Floats) -> Floats:
    """All of the network that does not depend on earlier frames."""
    weights = _weights()
    padded = np.pad(frames, ((0, 0), (0, CONTEXT_SAMPLES)), "reflect")
    real, imaginary = np.split(_convolve(padded[:, :, None], weights["stft_conv.weight"], HOP_SAMPLES), 2, axis=2)
    x = np.sqrt(real * real + imaginary * imaginary)
    for layer, stride in STRIDES.items():
        x = _convolve(np.pad(x, ((0, 0), (1, 1), (0, 0))), weights[f"{layer}.weight"], stride)
        x = np.maximum(x + weights[f"{layer}.bias"], 0)
    return x[:, 0] @ weights["lstm_cell.weight_ih"].T + weights["lstm_cell.bias_ih"] + weights["lstm_cell.bias_hh"]


def _convolve(x: Floats, kernel: Floats, stride: int) -> Floats:
    """`x` is by [frame, time, channel], and `kernel` by [channel out, channel in, time]."""
    return np.tensordot(sliding_window_view(x, kernel.shape[2], axis=1)[:, ::stride], kernel, ((2, 3), (1, 2)))


@njit(cache=True, nogil=True)
def _lstm(inputs: Floats, recurrent: Floats, state: Floats) -> Floats:
    """The hidden state after each frame. `state` holds it and the cell, and is updated."""
    hidden, cell, one = state[0], state[1], np.float32(1)
    outputs = np.empty((len(inputs), STATE_SIZE), np.float32)
    for frame in range(len(inputs)):
        gates = (inputs[frame] + recurrent @ hidden).reshape(4, STATE_SIZE)
        for unit in range(STATE_SIZE):
            take, keep, new, show = gates[0, unit], gates[1, unit], gates[2, unit], gates[3, unit]
            cell[unit] = cell[unit] / (one + np.exp(-keep)) + np.tanh(new) / (one + np.exp(-take))
            hidden[unit] = np.tanh(cell[unit]) / (one + np.exp(-show))
        outputs[frame] = hidden
    return outputs


@cache
def _weights() -> dict[str, Floats]:
    with np.load(WEIGHTS_FILE) as stored:
        return dict(stored)
