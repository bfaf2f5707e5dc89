import subprocess
import sys
import wave
from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
import pytest
from av.stream import Disposition

from dispatcher.audio import decoding
from dispatcher.audio.decoding import decode
from dispatcher.errors import Invalid
from tests.dispatcher.audio import media
from tests.dispatcher.audio.media import BEEPS, SECONDS, encode, heard

FORMATS = {
    "wav": {"format": "wav", "codec": "pcm_s16le", "rate": 16_000, "layout": "mono"},
    "wav, telephone": {"format": "wav", "codec": "pcm_mulaw", "rate": 8000, "layout": "mono"},
    "wav, 24-bit": {"format": "wav", "codec": "pcm_s24le", "rate": 96_000},
    "aiff": {"format": "aiff", "codec": "pcm_s16be"},
    "mp3": {"format": "mp3", "codec": "libmp3lame", "rate": 44_100},
    "mp3, 138 ms of encoder delay": {"format": "mp3", "codec": "libmp3lame", "rate": 8000},
    "mp3, variable bitrate": {
        "format": "mp3",
        "codec": "libmp3lame",
        "rate": 44_100,
        "options": {"flags": "+qscale", "global_quality": "472"},
    },
    "m4a, 64 ms of encoder delay": {"format": "ipod", "codec": "aac", "rate": 16_000},
    "flac": {"format": "flac", "codec": "flac", "rate": 44_100},
    "ogg": {"format": "ogg", "codec": "vorbis", "rate": 44_100},
    "opus": {"format": "opus", "codec": "libopus"},
    "mp4": {"format": "mp4", "codec": "aac", "video": "mpeg4"},
    "webm": {"format": "webm", "codec": "libopus", "video": "libvpx"},
    "mkv": {"format": "matroska", "codec": "ac3", "layout": "5.1", "video": "mpeg4"},
    "ts": {"format": "mpegts", "codec": "mp2", "video": "mpeg4"},
    "flv": {"format": "flv", "codec": "aac"},
    "au": {"format": "au", "codec": "pcm_s16be"},
    "wv": {"format": "wv", "codec": "wavpack"},
}


@pytest.fixture
def upload(tmp_path):
    return tmp_path / "upload"


@pytest.fixture
def target(tmp_path):
    (tmp_path / "decoded").mkdir()
    return tmp_path / "decoded" / "audio.wav"


def refusal(upload, target):
    with pytest.raises(Invalid) as caught:
        decode(upload, target)
    reason = str(caught.value)
    assert "\n" not in reason and str(upload.parent) not in reason
    assert list(target.parent.iterdir()) == []
    return reason


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_keeps_its_times(kind, upload, target, read_wav):
    seconds = decode(encode(upload, **FORMATS[kind]), target)
    samples = read_wav(target)
    assert heard(samples) == pytest.approx(BEEPS, abs=0.03)
    assert seconds == len(samples) / 16_000 == pytest.approx(SECONDS, abs=0.07)


def test_audio_in_the_target_format_is_unchanged(upload, target, read_wav):
    decode(encode(upload, **FORMATS["wav"]), target)
    assert np.array_equal(read_wav(target), read_wav(upload))


@pytest.mark.parametrize(("format", "codec"), [("adts", "aac"), ("ogg", "libopus")])
def test_rate_and_layout_may_change_in_mid_stream(format, codec, upload, target, read_wav):
    parts = [
        encode(upload, format, codec, rate, layout).read_bytes()
        for rate, layout in [(24_000, "stereo"), (16_000, "mono"), (48_000, "stereo")]
    ]
    expected, elapsed = [], 0
    for part in parts:
        upload.write_bytes(part)
        seconds = decode(upload, target)
        expected += [elapsed + time for time in heard(read_wav(target))]
        elapsed += seconds
    upload.write_bytes(b"".join(parts))
    decode(upload, target)
    assert len(expected) == 3 * len(BEEPS)
    assert heard(read_wav(target)) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(
    ("layout", "gains"),
    [
        ("stereo", [1, 1]),
        ("stereo", [0, 1]),
        ("stereo", [1, -1]),
        ("5.1", [0, 0, 0, 1, 0, 0]),
        ("7.1", [0, 0, 0, 0, 0, 0, 0, 1]),
        ("7.1", [1] * 8),
    ],
)
def test_a_voice_keeps_its_volume_on_any_channels(layout, gains, upload, target, read_wav):
    decode(encode(upload, "wav", "pcm_s16le", layout=layout, gains=gains), target)
    assert read_wav(target).max() / 32768 == pytest.approx(0.6, abs=0.03)


def test_voices_taking_turns_on_unnamed_channels_are_all_heard(upload, target, read_wav):
    channels = np.zeros((SECONDS * 16_000, 12), np.int16)
    for channel, time in zip([0, 3, 7, 11], BEEPS, strict=True):
        turn = slice(round(time * 16_000), round((time + 0.1) * 16_000))
        channels[turn, channel] = media.beeps(16_000)[turn] * 32767
    with wave.open(str(upload), "wb") as wav:
        wav.setparams((12, 2, 16_000, 0, "NONE", ""))
        wav.writeframes(channels.tobytes())
    decode(upload, target)
    assert heard(read_wav(target)) == pytest.approx(BEEPS, abs=0.03)


def test_large_cover_art_is_passed_over(upload, target, read_wav):
    with av.open(str(upload), "w", "mp3") as container:
        audio = media.add_audio(container, "libmp3lame")
        cover = media.add_picture(container, "png", "rgb24", side=800)
        cover.disposition = Disposition.attached_pic
        media.write_picture(container, cover)
        media.write_audio(container, audio)
    assert upload.stat().st_size > 2**20  # past what FFmpeg reads to recognise a format
    decode(upload, target)
    assert heard(read_wav(target)) == pytest.approx(BEEPS, abs=0.03)


def test_the_default_track_is_the_one_decoded(upload, target, read_wav):
    with av.open(str(upload), "w", "matroska") as container:
        other = media.add_audio(container, "flac")
        default = media.add_audio(container, "flac", layout="mono")
        default.disposition = Disposition.default
        media.write_audio(container, other, gains=[0, 0])
        media.write_audio(container, default)
    decode(upload, target)
    assert heard(read_wav(target)) == pytest.approx(BEEPS, abs=0.03)


def damage(path, packets):
    with av.open(str(path)) as container:
        spans = [(packet.pos, packet.size) for packet in container.demux() if packet.size]
    data = bytearray(path.read_bytes())
    for position, size in spans[packets]:
        data[position : position + size] = b"\xff" * size
    path.write_bytes(data)


def test_damaged_packets_are_dropped_as_ffmpeg_drops_them(upload, target, read_wav):
    damage(encode(upload, "ipod", "aac"), slice(200, 205))
    decode(upload, target)
    lost = 5 * 1024 / 48_000
    assert heard(read_wav(target)) == pytest.approx([0.5, 3.25, 7 - lost, 11.5 - lost], abs=0.03)


def test_a_mostly_damaged_file_is_refused(upload, target):
    damage(encode(upload, "ipod", "aac"), slice(50, None))
    assert "damaged" in refusal(upload, target)


@pytest.mark.parametrize("kind", ["wav", "mp3", "flac", "opus", "webm"])
def test_a_file_that_breaks_off_is_good_up_to_there(kind, upload, target, read_wav):
    whole = encode(upload, **FORMATS[kind]).read_bytes()
    upload.write_bytes(whole[: len(whole) * 2 // 3])
    assert decode(upload, target) < SECONDS - 1
    assert heard(read_wav(target))[0] == pytest.approx(BEEPS[0], abs=0.03)


@pytest.mark.parametrize(
    "content", [b"", b"Minutes of the meeting\n" * 99, np.random.default_rng(0).bytes(9999)], ids=len
)
def test_other_files_are_refused(content, upload, target):
    upload.write_bytes(content)
    assert "not audio or video" in refusal(upload, target)


def test_a_silent_film_is_refused(upload, target):
    with av.open(str(upload), "w", "mp4") as container:
        media.write_picture(container, media.add_picture(container))
    assert "no audio track" in refusal(upload, target)


def test_a_header_without_samples_is_refused(upload, target):
    with wave.open(str(upload), "wb") as wav:
        wav.setparams((1, 2, 16_000, 0, "NONE", ""))
    assert "empty" in refusal(upload, target)


def test_an_unknown_codec_is_refused(upload, target):
    data = encode(upload, **FORMATS["wav"]).read_bytes()
    upload.write_bytes(data[:20] + b"\x34\x12" + data[22:])  # the format tag
    assert "codec" in refusal(upload, target)


@pytest.mark.parametrize(
    ("name", "playlist"),
    [
        ("upload", "ffconcat version 1.0\nfile other.mp3\n"),
        ("upload.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:12\n#EXTINF:12,\nother.mp3\n#EXT-X-ENDLIST\n"),
    ],
)
def test_a_playlist_cannot_reach_another_file(name, playlist, tmp_path, target):
    encode(tmp_path / "other.mp3", **FORMATS["mp3"])
    upload = tmp_path / name
    upload.write_text(playlist)
    with av.open(str(upload)) as unguarded:
        assert next(unguarded.decode(audio=0)).samples
    assert "not audio or video" in refusal(upload, target)


def test_audio_past_the_limit_is_refused(upload, target, monkeypatch):
    encode(upload, **FORMATS["flac"])
    monkeypatch.setattr(decoding, "MAX_AUDIO_SECONDS", SECONDS - 1)
    assert "longer than the limit" in refusal(upload, target)
    monkeypatch.setattr(decoding, "MAX_AUDIO_SECONDS", SECONDS)
    assert decode(upload, target) == SECONDS


def test_long_audio_is_refused_before_any_of_it_is_decoded(upload, target, monkeypatch):
    encode(upload, **FORMATS["opus"])
    monkeypatch.setattr(decoding, "MAX_AUDIO_SECONDS", SECONDS / 2)
    monkeypatch.delattr(decoding, "_frames")
    assert "longer than the limit" in refusal(upload, target)


def test_tags_that_are_not_utf8_do_no_harm(upload, target):
    with av.open(str(upload), "w", "flac") as container:
        container.metadata["title"] = "Caf# talk"
        media.write_audio(container, media.add_audio(container, "flac"))
    upload.write_bytes(upload.read_bytes().replace(b"Caf#", b"Caf\xe9"))
    assert decode(upload, target) == SECONDS


def test_a_lost_upload_is_not_blamed_on_its_content(upload, target):
    with pytest.raises(FileNotFoundError):
        decode(upload, target)


def test_decoding_several_times_at_once_leaves_one_whole_file(upload, target, read_wav):
    encode(upload, **FORMATS["flac"])
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(decode, [upload] * 4, [target] * 4)) == [SECONDS] * 4
    assert list(target.parent.iterdir()) == [target]
    assert heard(read_wav(target)) == pytest.approx(BEEPS, abs=0.03)


def peak_resident_bytes(upload, target):
    """Of a new process that decodes, which counts FFmpeg's own buffers too."""
    script = (
        "import resource, sys, pathlib; from dispatcher.audio.decoding import decode;"
        "decode(*map(pathlib.Path, sys.argv[1:])); print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    )
    # A child inherits its parent's peak, so a small process stands between it and the tests.
    launcher = [sys.executable, "-c", "import subprocess, sys; subprocess.check_call(sys.argv[1:])"]
    peak = int(subprocess.check_output([*launcher, sys.executable, "-c", script, upload, target]))
    return peak * (1 if sys.platform == "darwin" else 1024)


def test_memory_does_not_grow_with_length(upload, target):
    peaks = []
    for minutes in (1, 30):
        with wave.open(str(upload), "wb") as wav:
            wav.setparams((1, 2, 8000, 0, "NONE", ""))
            wav.writeframes(bytes(minutes * 60 * 8000 * 2))
        peaks.append(peak_resident_bytes(upload, target))
    assert target.stat().st_size > 55e6
    assert peaks[1] - peaks[0] < 10e6
