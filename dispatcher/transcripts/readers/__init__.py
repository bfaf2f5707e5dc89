"""One module per format. Each has `recognises(content)` and `read(content)`, which maps fields and no more."""

from dispatcher.transcripts.readers import ctm, whisper

# Several formats share Whisper's `segments`, so those with a marker of their own come first.
JSON_READERS = (whisper,)
TEXT_READERS = (ctm,)
