from tests.api.test_cli import earmark  # noqa: F401
from tests.api.test_further_drafts import HEARD, SAID
from tests.cast import spoken


def test_folders_of_further_drafts_are_paired_by_name_and_a_stray_one_fails_alone(earmark, tmp_path):  # noqa: F811
    contents = {
        "first/call.ctm": spoken(HEARD, "call", ["merging"]),
        "second/all.ctm": spoken(SAID, "call") + spoken("hello", "stray"),
        "third/Call.other.ctm": spoken(SAID.replace("region", "regions"), "A"),
    }
    for name, content in contents.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_bytes(content)
    earmark("project", "create", "p", "--budget", "1m", "--external-audio")
    assert "Further drafts added: 1" in earmark("project", "add", "p", "first", "--further-drafts", "third")
    assert "all.ctm: no recording is named like 'stray'" in earmark(
        "project", "add", "p", "--further-drafts", "second", code=1
    )
    earmark("project", "export", "p", "out")
    assert (tmp_path / "out/call.txt").read_text().split() == SAID.split()
