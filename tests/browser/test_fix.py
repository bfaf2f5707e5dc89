"""`earmark fix`, from the command to the corrected files."""

import re
import signal
from contextlib import contextmanager

from playwright.sync_api import expect

from tests import servers
from tests.browser.editing import Editor, made_up


@contextmanager
def fixing(folder, *options):
    command = [servers.EARMARK, "fix", str(folder / "talk.wav"), "--no-browser", *options]
    env = servers.environment(data=folder / "data")
    with servers.process(command, "Ctrl-C stops", env=env) as (child, output):
        yield child, re.search(r"http://\S+", output).group()


def test_one_person_corrects_stops_and_resumes_to_the_end(page, tmp_path):
    for name, content in made_up().values():
        (tmp_path / name).write_bytes(content)
    corrected = tmp_path / "talk.corrected.txt"
    editor = Editor(page)

    with fixing(tmp_path, "--budget", "10m") as (child, link):
        page.goto(link)
        editor.sees("Listen, and correct")
        editor.hear("Enter")
        expect(page.locator("#totals")).to_contain_text("of 10:00")
        editor.retype("meanwhile")
        editor.hear("Enter")
        editor.until(lambda: "meanwhile" in corrected.read_text())

        editor.retype("lastly")
        with page.expect_response("**/answer"):
            editor.press("Enter")
        child.send_signal(signal.SIGINT)
        assert child.wait(30) == 0
        assert str(corrected) in child.stdout.read()
        assert "lastly" in corrected.read_text()

    editor.retype("stranded")
    editor.press("Enter")
    expect(page.get_by_text("Earmark has stopped")).to_be_visible()

    with fixing(tmp_path, "--budget", "20m") as (child, same_link):
        assert same_link == link
        page.reload()
        editor.sees("Listen, and correct")
        expect(page.locator("#totals")).to_have_text(re.compile(r"3 done\s+0:\d\d of 20:00"))
        editor.hear("Enter")
        editor.accept_all()
        editor.sees("All finished")
        assert child.wait(30) == 0

    for format in ("txt", "srt", "vtt", "json"):
        saved = corrected.with_suffix(f".{format}").read_text()
        assert all(word in saved for word in ("meanwhile", "lastly", "stranded"))
