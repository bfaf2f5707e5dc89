"""Make the demo's recording and draft from `lecture.ref.txt`, and the editor's practice clip.

A Piper voice reads the text, noise is added, and Whisper transcribes the very file that is shipped.
With ffmpeg on the path, and in an environment apart from Earmark's:

    python -m venv ../sample-venv
    ../sample-venv/bin/pip install torch piper-tts openai-whisper huggingface_hub safetensors scipy
    ../sample-venv/bin/python tools/make_sample.py

The models come from Hugging Face. Piper samples its speech, so each run gives slightly different errors,
and the word times in the editor's `practice.js` need setting again.
"""

import json
import re
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
import whisper
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from piper import PiperConfig, PiperVoice, SynthesisConfig
from safetensors.torch import load_file
from scipy.signal import lfilter

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "dispatcher" / "simulation" / "sample"
PRACTICE_CLIP = ROOT / "api" / "pages" / "editor" / "static" / "practice.mp3"
CODECS = {".opus": "libopus", ".mp3": "libmp3lame"}
VOICE = "en/en_GB/cori/high/en_GB-cori-high.onnx"
RECOGNISER = "openai/whisper-base"
PRACTICE = "The quick ferry leaves the harbour at seven every morning."
PAUSE_SECONDS = 0.5
SIGNAL_TO_NOISE_DB = 18

# The hub names Whisper's weights as Transformers does. The original program, whose output is wanted, differs.
WEIGHT_NAMES = {
    r"^model\.": "",
    r"\.layers\.": ".blocks.",
    r"self_attn_layer_norm": "attn_ln",
    r"encoder_attn_layer_norm": "cross_attn_ln",
    r"final_layer_norm": "mlp_ln",
    r"self_attn": "attn",
    r"encoder_attn": "cross_attn",
    r"q_proj": "query",
    r"k_proj": "key",
    r"v_proj": "value",
    r"out_proj": "out",
    r"fc1": "mlp.0",
    r"fc2": "mlp.2",
    r"embed_tokens": "token_embedding",
    r"embed_positions\.weight": "positional_embedding",
    r"encoder\.layer_norm": "encoder.ln_post",
    r"decoder\.layer_norm": "decoder.ln",
}


def hub_json(repository: str, name: str) -> dict[str, Any]:
    return json.loads(Path(hf_hub_download(repository, name)).read_text(encoding="utf-8"))


def load_voice() -> PiperVoice:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return PiperVoice(
        session=onnxruntime.InferenceSession(hf_hub_download("rhasspy/piper-voices", VOICE), options),
        config=PiperConfig.from_dict(hub_json("rhasspy/piper-voices", f"{VOICE}.json")),
    )


def load_recogniser() -> whisper.Whisper:
    config = hub_json(RECOGNISER, "config.json")
    model = whisper.Whisper(
        whisper.ModelDimensions(
            n_mels=config["num_mel_bins"],
            n_vocab=config["vocab_size"],
            n_audio_ctx=config["max_source_positions"],
            n_audio_state=config["d_model"],
            n_audio_head=config["encoder_attention_heads"],
            n_audio_layer=config["encoder_layers"],
            n_text_ctx=config["max_target_positions"],
            n_text_state=config["d_model"],
            n_text_head=config["decoder_attention_heads"],
            n_text_layer=config["decoder_layers"],
        )
    )
    weights = {}
    for name, tensor in load_file(hf_hub_download(RECOGNISER, "model.safetensors")).items():
        for pattern, replacement in WEIGHT_NAMES.items():
            name = re.sub(pattern, replacement, name)
        weights[name] = tensor
    model.load_state_dict(weights)

    heads = torch.zeros(model.dims.n_text_layer, model.dims.n_text_head, dtype=torch.bool)
    for layer, head in hub_json(RECOGNISER, "generation_config.json")["alignment_heads"]:
        heads[layer, head] = True
    model.alignment_heads = heads.to_sparse()
    return model


def speak(voice: PiperVoice, sentences: list[str], slowness: float = 1.0) -> NDArray[np.floating]:
    config = SynthesisConfig(length_scale=slowness)
    half_pause = round(PAUSE_SECONDS / 2 * voice.config.sample_rate)
    chunks = (chunk for sentence in sentences for chunk in voice.synthesize(sentence, config))
    return np.concatenate([np.pad(chunk.audio_float_array, half_pause) for chunk in chunks])


def add_noise(speech: NDArray[np.floating], generator: np.random.Generator) -> NDArray[np.floating]:
    """A soft hiss, like a lecture hall's ventilation."""
    noise = lfilter([1], [1, -0.9], generator.standard_normal(len(speech)))
    return speech + noise * speech.std() / noise.std() * 10 ** (-SIGNAL_TO_NOISE_DB / 20)


def save_audio(audio: NDArray[np.floating], rate: int, path: Path) -> None:
    samples = (0.8 * audio / np.abs(audio).max()).astype("<f4")
    raw = ["-f", "f32le", "-ar", str(rate), "-ac", "1", "-i", "-"]
    coded = ["-c:a", CODECS[path.suffix], "-b:a", "32k", "-fflags", "+bitexact", str(path)]
    subprocess.run(["ffmpeg", "-v", "error", "-y", *raw, *coded], input=samples.tobytes(), check=True)


def transcribe(path: Path) -> dict[str, Any]:
    draft = load_recogniser().transcribe(str(path), language="en", word_timestamps=True, fp16=False)
    for segment in draft["segments"]:
        del segment["tokens"]
    return draft


def main() -> None:
    torch.set_num_threads(1)
    voice = load_voice()
    rate = voice.config.sample_rate
    save_audio(speak(voice, [PRACTICE], slowness=1.3), rate, PRACTICE_CLIP)

    sentences = (SAMPLE / "lecture.ref.txt").read_text(encoding="utf-8").splitlines()
    save_audio(add_noise(speak(voice, sentences), np.random.default_rng(0)), rate, SAMPLE / "lecture.opus")
    draft = transcribe(SAMPLE / "lecture.opus")
    (SAMPLE / "lecture.json").write_text(json.dumps(draft, ensure_ascii=False) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
