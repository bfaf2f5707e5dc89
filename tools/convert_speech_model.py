"""Copy Silero VAD's weights out of its makers' wheel, for dispatcher/audio/detector.py.

    pip download --no-deps silero-vad==6.3
    python tools/convert_speech_model.py silero_vad-6.3-py3-none-any.whl

Needs safetensors. After a change of model, fit the error model's priors again.
"""

import sys
import zipfile
from pathlib import Path

import numpy as np
from safetensors.numpy import load

TARGET = Path(__file__).parents[1] / "dispatcher" / "audio"

if __name__ == "__main__":
    with zipfile.ZipFile(sys.argv[1]) as wheel:
        weights = load(wheel.read("silero_vad/data/silero_vad_16k.safetensors"))
        [licence] = (name for name in wheel.namelist() if name.endswith("/LICENSE"))
        (TARGET / "silero_vad.LICENSE").write_bytes(wheel.read(licence))
    np.savez_compressed(TARGET / "silero_vad.npz", **dict(sorted(weights.items())))
