"""Decode each upload once to a plain WAV file, then cut clips from that."""

SAMPLE_RATE = 16_000

AUDIO_SUFFIXES = frozenset(
    {".aac", ".aif", ".aiff", ".caf", ".flac", ".m4a", ".m4b", ".mka", ".mp3", ".oga", ".ogg", ".opus"}
    | {".ac3", ".amr", ".ape", ".au", ".dss", ".eac3", ".mp2", ".mpga", ".ra", ".spx", ".voc", ".wv"}
    | {".sph", ".w64", ".wav", ".weba", ".wma"}
    | {".3gp", ".avi", ".m4v", ".mkv", ".mov", ".mp4", ".ogv", ".webm", ".wmv"}
    | {".asf", ".dv", ".f4v", ".flv", ".m2ts", ".mpeg", ".mpg", ".mts", ".mxf", ".rm", ".ts", ".vob"}
)
