import pytest

from dispatcher.audio import detector
from dispatcher.simulation import damage


@pytest.fixture
def heard(tmp_path):
    """The speech in some samples."""
    return lambda samples: detector.detect(damage.write_audio(samples, tmp_path / "heard.wav"))
