#!/usr/bin/env bash
# Turn one of OpenAI's Whisper models into a folder that faster-whisper can load, unless that is there already:
#   tools/convert_whisper.sh openai/whisper-tiny .tools/whisper-tiny
# PyTorch is needed only for this, so it goes into an environment that is thrown away.
set -euo pipefail
model=${1:?give a model on the Hugging Face hub} folder=${2:?give the folder to make}
[ -f "$folder/model.bin" ] && exit
[ -e "$folder" ] && { echo "$folder is already there, and holds no model" >&2; exit 1; }

mkdir -p "$(dirname "$folder")"
scratch=$(mktemp -d "$folder.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
python3 -m venv "$scratch/venv"
"$scratch/venv/bin/pip" install --quiet torch==2.13.0 transformers==5.27.1 ctranslate2==4.9.5
"$scratch/venv/bin/ct2-transformers-converter" --model "$model" --output_dir "$scratch/model" \
  --quantization int8 --copy_files tokenizer.json preprocessor_config.json
mv "$scratch/model" "$folder"
