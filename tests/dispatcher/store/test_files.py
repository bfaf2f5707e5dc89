import io

import fsspec
import pytest

from dispatcher.errors import Invalid
from dispatcher.store.files import PART_BYTES, Files

CONTENT = bytes(range(256)) * 100


@pytest.fixture
def files(tmp_path, media_url):
    return Files(media_url or str(tmp_path / "media"), tmp_path / "scratch")


def test_a_file_is_read_by_range_as_a_stream_or_from_the_local_disk(files, tmp_path):
    files.put("project/one", io.BytesIO(CONTENT))
    assert files.read("project/one", 1000, 1100) == CONTENT[1000:1100]
    assert files.read("project/one", 5, 5) == b""
    with files.open("project/one") as file:
        assert file.read() == CONTENT
    with files.local("project/one") as path:
        assert path.read_bytes() == CONTENT
    assert not list(tmp_path.glob("scratch/*"))


def test_deleting_a_folder_spares_one_whose_name_starts_the_same(files):
    for name in ("a/one", "a/two", "ab/one"):
        files.put(name, io.BytesIO(CONTENT))
    files.delete("a/one")
    assert files.names() == ["a/two", "ab/one"]
    files.delete("a")
    files.delete("a")
    assert files.names() == ["ab/one"]
    with pytest.raises(FileNotFoundError):
        files.read("a/two", 0, 1)


@pytest.mark.parametrize("size", [100, PART_BYTES + 100])
def test_a_write_that_breaks_off_leaves_the_old_file(files, size):
    class Broken(io.BytesIO):
        def read(self, count):
            if block := super().read(count):
                return block
            raise Invalid("broken")

    files.put("project/one", io.BytesIO(b"old"))
    with pytest.raises(Invalid):
        files.put("project/one", Broken(bytes(size)))
    assert files.names() == ["project/one"]
    assert files.read("project/one", 0, 100) == b"old"


def test_an_unknown_kind_of_url_is_refused(tmp_path):
    with pytest.raises(Invalid, match="floppy://"):
        Files("floppy://a/b", tmp_path)


def test_a_wav_file_comes_back_whole_though_a_bucket_never_sees_its_signature(files, media_url):
    content = b"RIFF" + CONTENT
    files.put("project/one.wav", io.BytesIO(content))
    assert [files.read("project/one.wav", start, 6) for start in range(6)] == [content[start:6] for start in range(6)]
    with files.open("project/one.wav") as file, files.local("project/one.wav") as path:
        file.seek(2)
        assert (file.read(), path.read_bytes()) == (content[2:], content)
    if media_url:
        with fsspec.open(f"{media_url}/project/one.wav", skip_instance_cache=True) as stored:
            assert not stored.read().startswith(b"RIFF")
