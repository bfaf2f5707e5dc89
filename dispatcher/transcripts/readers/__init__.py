"""One module per format. Each has `recognises(content)` and `read(content)`, which maps fields and no more.

A JSON reader's `recognises` must not fail on any object. Its `read` may assume the format's shape.
"""

from dispatcher.transcripts.readers import (
    assemblyai,
    aws,
    azure,
    azure_sdk,
    ctm,
    deepgram,
    earmark,
    elevenlabs,
    elevenlabs_editor,
    google,
    openai,
    revai,
    speechmatics,
    speechmatics_v1,
    subtitles,
    vosk,
    whisper,
    whisper_cpp,
)

# Several formats share `words` or `segments`, so those with a marker of their own come first.
JSON_READERS = (
    aws,
    azure,
    azure_sdk,
    deepgram,
    speechmatics,
    speechmatics_v1,
    google,
    revai,
    whisper_cpp,
    vosk,
    elevenlabs,
    elevenlabs_editor,
    earmark,
    assemblyai,
    openai,
    whisper,
)
# A list of these formats' documents can be one recording, sent piece by piece.
STREAMING_READERS = (azure_sdk, deepgram, google, revai, speechmatics, vosk)
TEXT_READERS = (subtitles, ctm)
