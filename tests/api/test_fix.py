"""`earmark fix`: finding the draft, keeping state, and never replacing a file that is the user's."""

import pytest
from click.testing import CliRunner

from api.cli import main
from api.cli.fix import find_draft, transcript_of
from dispatcher.errors import Invalid
from dispatcher.services import alone, answers, batches, crowd, jobs, materials
from tests.browser.editing import made_up
from tests.cast import ctm
from tests.recogniser import TOOLS, lecture, needs_whisper


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "talks"
    folder.mkdir()
    for name, content in made_up().values():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture
def begin(folder, tmp_path):
    sittings = []

    def begin(budget=600, draft="talk.ctm", given=()):
        audio, draft = folder / "talk.wav", folder / draft
        transcript, paths = transcript_of(audio, draft), [folder / name for name in given]
        sittings.append(alone.begin(tmp_path / "fix", audio, draft, transcript, budget, material_paths=paths))
        return sittings[-1]

    yield begin
    for sitting in sittings:
        sitting.context.database.close()


def correct(sitting, text, seconds=5):
    worker = crowd.behind_link(sitting.context, sitting.notes.link_code)[1]
    shown = next(shown for shown in batches.lease(sitting.context, worker).segments if not shown.answer)
    answers.submit(sitting.context, worker, shown.segment.id, text, seconds)


def saved_text(sitting):
    path = alone.save(sitting)[0]
    return path.name, path.read_text()


@pytest.mark.parametrize(
    ("names", "found"),
    [
        (["talk.srt", "talk.json", "talk.txt"], "talk.json"),
        (["talk.mp3.json", "talk.srt"], "talk.mp3.json"),
        (["talk.part2.json", "talk.SRT"], "talk.SRT"),
        (["talk.corrected.json", "talk.corrected-2.json", "talk.en.vtt"], "talk.en.vtt"),
    ],
)
def test_the_best_draft_is_found_by_name(tmp_path, names, found):
    for name in names:
        (tmp_path / name).touch()
    assert find_draft(tmp_path / "talk.mp3").name == found


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (["talk2.json", "talk.corrected.json"], "found no draft beside talk.mp3"),
        (["talk.de.vtt", "talk.en.vtt"], "talk.de.vtt and talk.en.vtt could each be the draft"),
    ],
)
def test_a_draft_is_not_guessed(tmp_path, names, message):
    for name in ["talk.mp3", *names]:
        (tmp_path / name).touch()
    result = CliRunner().invoke(main, ["fix", str(tmp_path / "talk.mp3"), "--budget", "1h"])
    assert result.exit_code == 1
    assert message in result.output


def test_of_several_recordings_in_a_draft_the_one_named_like_the_audio_is_taken(tmp_path):
    draft = tmp_path / "all.ctm"
    draft.write_bytes(ctm("other", 5) + ctm("talk", 7))
    assert len(transcript_of(tmp_path / "talk.mp3", draft)) == 7
    with pytest.raises(Invalid, match="none is called 'third'"):
        transcript_of(tmp_path / "third.mp3", draft)


def test_the_first_run_needs_a_budget_and_later_ones_keep_or_change_it(begin):
    with pytest.raises(Invalid, match="--budget"):
        begin(None)
    correct(begin(600), "mended")
    assert begin(None).project.budget_seconds == 600
    sitting = begin(900)
    assert (sitting.resumed, sitting.project.budget_seconds, sitting.project.spent_seconds) == (True, 900, 5)
    assert jobs.pending_of(sitting.context, sitting.project.id) == []
    assert "mended" in saved_text(sitting)[1]


def test_a_smaller_budget_holds_at_once(begin):
    correct(begin(600), "mended", seconds=50)
    sitting = begin(55)
    assert sitting.project.budget_seconds == 55
    assert not sitting.has_time_left


@pytest.mark.parametrize("name", ["talk.ctm", "talk.wav"])
def test_a_changed_file_starts_afresh_and_keeps_the_earlier_result(folder, begin, name):
    correct(first := begin(), "mended")
    alone.save(first)
    with (folder / name).open("ab") as file:
        file.write(b"\n\n")

    second = begin()
    assert (first.files_changed, second.files_changed, second.resumed) == (False, True, False)
    name, text = saved_text(second)
    assert name == "talk.corrected-2.txt"
    assert "mended" not in text
    assert "mended" in (folder / "talk.corrected.txt").read_text()


def test_its_own_files_are_updated_but_one_edited_by_hand_is_kept(folder, begin):
    alone.save(sitting := begin())
    correct(sitting, "first")
    assert saved_text(begin())[0] == "talk.corrected.txt"

    (folder / "talk.corrected.srt").write_text("by hand")
    correct(sitting, "second")
    name, text = saved_text(sitting)
    assert name == "talk.corrected-2.txt"
    assert {"first", "second"} <= set(text.split())
    assert (folder / "talk.corrected.srt").read_text() == "by hand"


def test_an_earlier_result_that_is_used_as_the_draft_is_not_replaced(folder, begin):
    alone.save(begin())
    originals = {path: path.read_bytes() for path in folder.iterdir()}
    correct(sitting := begin(draft="talk.corrected.json"), "mended")
    assert "mended" in saved_text(sitting)[1]
    assert {path: path.read_bytes() for path in originals} == originals


def test_audio_that_cannot_be_decoded_says_so_and_leaves_nothing(folder, begin, tmp_path):
    (folder / "talk.wav").write_bytes(b"not audio")
    with pytest.raises(Invalid, match=r"talk\.wav: "):
        begin()
    assert list((tmp_path / "fix").iterdir()) == []


@needs_whisper
def test_audio_alone_is_transcribed_once_and_saved_beside_itself(tmp_path):
    audio = tmp_path / "talk.wav"
    audio.write_bytes(lecture(2)[0])
    for resumed in (False, True):
        sitting = alone.begin(tmp_path / "fix", audio, None, None, 60, TOOLS)
        # It is stored once, and screened once.
        assert (sitting.resumed, sitting.recording.draft_version) == (resumed, 2)
        assert saved_text(sitting)[0] == "talk.corrected.txt"
        assert "bottom of the sea" in " ".join(saved_text(sitting)[1].split())
        sitting.context.database.close()


def test_materials_are_kept_until_others_are_given_and_a_bad_one_loses_no_work(folder, begin):
    def names(sitting):
        return [row.name for row in materials.every(sitting.context, sitting.project.id)]

    for name, content in {"a.txt": "Viterbi", "b.txt": "Markov", "empty.txt": ""}.items():
        (folder / name).write_text(content)
    correct(begin(given=["a.txt"]), "mended")
    with pytest.raises(Invalid, match="holds no text"):
        begin(given=["empty.txt"])
    assert names(begin()) == names(begin(given=["a.txt"])) == ["a.txt"]
    assert names(sitting := begin(given=["b.txt"])) == ["b.txt"]
    assert "mended" in saved_text(sitting)[1]
