"""Decode each upload once to a plain WAV file, then cut clips from that."""

SAMPLE_RATE = 16_000

AUDIO_SUFFIXES = frozenset(
    {".aac", ".aif", ".aiff", ".caf", ".flac", ".m4a", ".m4b", ".mka", ".mp3", ".oga", ".ogg", ".opus"}
    | {".sph", ".w64", ".wav", ".weba", ".wma"}
    | {".3gp", ".avi", ".m4v", ".mkv", ".mov", ".mp4", ".ogv", ".webm", ".wmv"}
)
