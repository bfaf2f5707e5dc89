"""A segment is one line of the current transcript, and an answer is what the worker changed in it."""

import json
import random
import re

import pytest
from playwright.sync_api import expect

from tests import servers
from tests.browser.editing import Editor, create_project, sample, seconds_by_kind, transcript, trust_all, workers
from tests.cast import wav

TURNS = {
    "Ann": "They dug for weeks in the old town but on the ground rivers kept filling each new shaft with mud and "
    "nobody knew that the pumps were far too small for such a job until Zelenka came to see them.",
    "Bob": "Thank you. So what did he say when he saw all of that water standing in the tunnel below the market "
    "and how long did it take before the men could go back down to work again.",
}
SAID = " ".join(TURNS.values())


def dialogue():
    spoken = [(speaker, text) for speaker, turn in TURNS.items() for text in turn.split()]
    words = [
        {"text": text, "speaker": speaker, "start": 0.4 * index, "end": 0.4 * index + 0.4, "confidence": 0.8}
        for index, (speaker, text) in enumerate(spoken)
    ]
    draft = json.dumps({"name": "talk", "words": words}).encode()
    return {"draft": ("talk.json", draft), "audio": ("talk.wav", wav(0.4 * len(words) + 1))}


def checked_throughout(api, files):
    """A project whose segments follow one another with no gap."""
    project = create_project(api, files, trust_reported_time=True)
    api.patch(f"/recordings/{project['recording']}", json={"check_all": True}).raise_for_status()
    servers.settled(api, project["id"])
    return project


@pytest.fixture
def project(api):
    return checked_throughout(api, dialogue())


def begin(api, page, project, trusted=True):
    editor = Editor(page)
    editor.join(project["join_url"])
    editor.practise()
    if trusted:
        trust_all(api, project)
    return editor.begin()


def advance(editor, wanted):
    """Accept segments until one is `wanted`, which is given it and the next. Gives those two."""
    for segment, following in zip(editor.segments, [*editor.segments[1:], None], strict=True):
        if wanted(segment, following):
            expect(editor.text).to_have_value(segment["line"])
            return segment, following
        editor.hear("Enter")
    raise AssertionError("the batch has no such segment")


def are_neighbours(segment, following):
    return following and following["first_word"] == segment["end_word"]


def accepted(api, project, editor):
    """Accept the segment on the desk. Gives the transcript's words once the server has the answer."""
    count = int(editor.page.locator("#answered").text_content())
    editor.press("Enter")
    editor.until(lambda: workers(api, project)[0]["answers"] > count)
    return words_of(api, project)


def words_of(api, project):
    return [word["text"] for word in json.loads(transcript(api, project, format="json"))["words"]]


def test_the_asked_words_are_marked_in_one_line_and_described_to_a_screen_reader(api, page, project):
    editor = begin(api, page, project)
    segment, _ = advance(editor, lambda segment, _: segment["before"] and segment["after"])
    expect(page.get_by_role("textbox")).to_have_count(1)
    expect(editor.marked).to_have_text(segment["text"])
    expect(editor.text).to_have_accessible_description(f"Correct the marked words Marked: {segment['text']}")
    editor.check_accessibility()
    assert accepted(api, project, editor) == SAID.split()
    assert editor.sent[-1]["line"] == editor.sent[-1]["shown"] == segment["line"]
    assert sorted(editor.sent[-1]) == ["line", "seconds", "shown"]


def test_one_word_typed_over_a_marked_and_a_grey_one_replaces_both(api, page, project):
    editor = begin(api, page, project)
    segment, _ = advance(editor, are_neighbours)
    expected, edge = SAID.split(), segment["end_word"]
    editor.replace(" ".join(expected[edge - 1 : edge + 1]), "underground")
    expected[edge - 1 : edge + 1] = ["underground"]
    assert accepted(api, project, editor) == expected
    assert "underground " + expected[edge] in editor.text.input_value()


def test_the_next_line_shows_what_was_just_typed_in_its_grey_and_marked_words_even_offline(api, page, project):
    editor = begin(api, page, project)
    segment, following = advance(editor, are_neighbours)
    said, edge = SAID.split(), segment["end_word"]
    page.context.set_offline(True)
    old = " ".join(said[edge - 2 : edge + 2])
    editor.replace(old, new := f"zebra {said[edge - 1]} {said[edge]} okapi")
    editor.press("Enter")
    expect(editor.text).to_have_value(following["line"].replace(old, new))
    expect(editor.marked).to_contain_text(f"{said[edge]} okapi")
    expect(editor.marked).not_to_contain_text("zebra")

    editor.replace("okapi", "quagga")
    editor.press("Enter")
    page.context.set_offline(False)
    expected = SAID.replace(old, new.replace("okapi", "quagga")).split()
    editor.until(lambda: words_of(api, project) == expected)


def test_a_revision_reaches_a_line_that_is_half_typed_also_after_a_reload(api, page, project):
    editor = begin(api, page, project)
    segment, following = advance(editor, are_neighbours)
    old = " ".join(SAID.split()[segment["end_word"] - 2 : segment["end_word"]])
    editor.replace(old, "two zebras")
    editor.hear("Enter")
    editor.append(" okapi")
    editor.hear("Control+g")
    editor.replace("zebras", "quaggas")
    editor.hear("Enter")
    typed = following["line"].replace(old, "two quaggas").replace(following["text"], f"{following['text']} okapi")
    expect(editor.text).to_have_value(typed)
    page.reload()
    editor.tap("Carry on")
    expect(editor.text).to_have_value(typed)
    assert typed in " ".join(accepted(api, project, editor))


def test_another_device_shows_the_answers_of_this_batch(api, page, project):
    editor = begin(api, page, project)
    segment, following = advance(editor, are_neighbours)
    old = " ".join(SAID.split()[segment["end_word"] - 2 : segment["end_word"]])
    editor.replace(old, "two zebras")
    accepted(api, project, editor)
    page.goto(f"{api.site}/sign-in")
    page.evaluate("Object.keys(localStorage).filter(key => /batch/.test(key)).forEach(key => delete localStorage[key])")
    page.goto(project["join_url"])
    editor.tap("Carry on")
    expect(editor.text).to_have_value(following["line"].replace(old, "two zebras"))


def replace_name(api, project):
    at = SAID.split().index("Zelenka")
    edit = {"first_word": at, "end_word": at + 1, "text": "[name removed]"}
    api.post(f"/recordings/{project['recording']}/changes", json=edit).raise_for_status()
    servers.settled(api, project["id"])


def test_a_name_that_the_requester_has_replaced_is_in_no_line(api, page, project):
    replace_name(api, project)
    editor = begin(api, page, project)
    assert "Zelenka" not in json.dumps(editor.segments)
    advance(editor, lambda segment, _: "[name removed]" in segment["line"])


def test_a_name_that_is_replaced_during_a_pause_is_gone_after_it_and_the_typing_stays(api, page, project):
    editor = begin(api, page, project)
    advance(editor, lambda segment, _: "Zelenka" in segment["line"])
    editor.replace("came", "went")
    editor.press("Escape")
    replace_name(api, project)
    editor.tap("Carry on")
    expect(editor.text).to_have_value(re.compile(r"until \[name removed\] went"))
    assert "until [name removed] went" in " ".join(accepted(api, project, editor))


def test_rewriting_two_neighbours_whole_keeps_both(api, page, project):
    editor = begin(api, page, project)
    segment, following = advance(editor, lambda one, other: are_neighbours(one, other) and one["text"].count(" ") > 9)
    editor.retype("zebras")
    accepted(api, project, editor)
    editor.retype("quaggas")
    expected = SAID.replace(segment["text"], "zebras").replace(following["text"], "quaggas")
    assert accepted(api, project, editor) == expected.split()


def test_selecting_everything_and_typing_what_was_heard_keeps_the_grey_words(api, page, project):
    editor = begin(api, page, project)
    segment, following = advance(editor, lambda one, other: are_neighbours(one, other) and len(one["after"]) > 30)
    editor.press("ControlOrMeta+A")
    editor.type(heard := f"{segment['text']} zebra")
    expect(editor.marked).to_have_text(heard)
    expect(editor.text).to_have_value(segment["line"].replace(segment["text"], heard))
    assert accepted(api, project, editor) == SAID.replace(segment["text"], heard).split()
    expect(editor.text).to_have_value(following["line"].replace(following["text"], f"zebra {following['text']}"))


def test_deleting_all_the_grey_words_on_one_side_is_recorded(api, page):
    files = dialogue()
    draft = json.loads(files["draft"][1])
    end = len(TURNS["Ann"].split()) + 2
    draft["words"] = draft["words"][:end]
    project = checked_throughout(api, files | {"draft": ("talk.json", json.dumps(draft).encode())})
    editor = begin(api, page, project)
    advance(editor, lambda segment, _: segment["after"] == "Thank you.")
    editor.replace(" Thank you.", "")
    assert accepted(api, project, editor) == TURNS["Ann"].split()


def test_a_word_that_is_said_twice_at_the_edge_of_the_mark_is_kept(api, page, project):
    editor = begin(api, page, project)
    segment, _ = advance(editor, lambda segment, _: segment["after"] and segment["text"][-1].isalpha())
    said, edge = SAID.split(), segment["end_word"]
    editor.append(f" {said[edge]}")
    assert accepted(api, project, editor) == [*said[: edge + 1], *said[edge:]]


def test_a_tag_at_the_end_of_a_turn_stays_with_its_speaker(api, page, project):
    editor = begin(api, page, project)
    advance(editor, lambda segment, _: segment["text"].endswith("them."))
    editor.append(" [laughs]")
    accepted(api, project, editor)
    words = json.loads(transcript(api, project, format="json"))["words"]
    assert [word["speaker"] for word in words if word["text"] == "[laughs]"] == ["Ann"]


def test_a_fix_beside_a_planted_word_is_kept_and_no_line_gives_the_plant_away(api, page):
    project = checked_throughout(api, sample())
    draft = [word["text"] for word in json.loads(transcript(api, project, format="json", version="draft"))["words"]]
    editor = begin(api, page, project, trusted=False)
    trust_all(api, project)
    texts = {}
    for word in (word for segment in editor.segments for word in segment["words"]):
        assert texts.setdefault(word["key"], word["text"]) == word["text"]

    def planted(segment, _=None):
        asked = enumerate(segment["text"].split(), segment["first_word"])
        return [(index, text) for index, text in asked if text != draft[index]]

    segment, _ = advance(editor, planted)
    at, plant = planted(segment)[0]
    editor.replace(f"{plant} {draft[at + 1]}", f"{draft[at]} zebra")
    assert accepted(api, project, editor) == [*draft[: at + 1], "zebra", *draft[at + 2 :]]


def test_whatever_is_typed_is_carried_into_a_line_of_the_same_words_exactly(api, page):
    page.goto(f"{api.site}/sign-in")
    pieces, chance = ["a", "a", "the", "The", "it's", "x-ray,", "[laughs]", "“so”", "北京", "去", "."], random.Random(0)

    def words():
        texts = enumerate(chance.choices(pieces, k=chance.randint(1, 7)))
        return [{"key": key, "text": text, "joined": chance.random() < 0.2, "part": "text"} for key, text in texts]

    cases = [(words(), "".join(" " * (not word["joined"]) + word["text"] for word in words())) for _ in range(500)]
    lines = page.evaluate(
        """async cases => {
          const { editsOf, lineOf, withEdits } = await import("/editor/line.js");
          return cases.map(([words, typed]) => lineOf(withEdits(words, editsOf(words, {}, typed))));
        }""",
        cases,
    )
    assert lines == [typed.strip() for _, typed in cases]


@pytest.mark.parametrize("gone", ["withheld", "deleted"])
def test_time_on_a_segment_that_is_taken_away_during_a_pause_is_paid(api, page, project, gone):
    page.clock.install()
    editor = begin(api, page, project)
    editor.keep_busy(20)
    editor.press("Escape")
    url = f"/recordings/{project['recording']}"
    (api.delete(url) if gone == "deleted" else api.patch(url, json={"withheld": [[0, 100]]})).raise_for_status()
    editor.tap("Carry on")
    editor.until(lambda: seconds_by_kind(api, project)["work"] >= 20)
    expect(page.get_by_role("heading", name="Something went wrong")).to_be_hidden()


ANSWER = """async ([offer, step, typed]) => {
  const { Batch } = await import("/editor/batch.js");
  const batch = new Batch("worker", offer);
  batch.move(step - batch.index);
  if (typed === null) return batch.open().line;
  batch.note(batch.segment, typed, batch.entry.seconds + 3);
  batch.answer(false);
  return batch.takeAnswers();
}"""


@pytest.mark.parametrize("seed", [0, 1, 6, 18, 34])
def test_whatever_is_typed_at_the_edges_of_neighbours_in_any_order_is_in_every_line_and_the_download(api, page, seed):
    project, chance, said = checked_throughout(api, dialogue()), random.Random(seed), SAID.split()
    me = servers.bearer(api.post(f"/join/{project['join_code']}", json={"external_id": "ann"}).json()["token"])
    trust_all(api, project)
    offer, new = api.post("/batches?words=true", headers=me).json(), (f"zebra{n}" for n in range(1000))
    page.goto(f"{api.site}/sign-in")
    for _ in range(12):
        step = chance.randrange(len(offer["segments"]))
        segment, line = offer["segments"][step], page.evaluate(ANSWER, [offer, step, None]).split()
        [first] = [at for at in range(len(said)) if said[at : at + len(line)] == line]
        typed = list(line)
        for _ in range(chance.randrange(3)):
            edge = chance.choice([len(segment["before"].split()), len(typed) - len(segment["after"].split())])
            at = min(max(edge + chance.randint(-2, 2), 1), len(typed) - 3)
            typed[at : at + chance.randrange(3)] = [next(new) for _ in range(chance.randrange(3))]
        said[first : first + len(line)] = typed
        for key, answer in page.evaluate(ANSWER, [offer, step, " ".join(typed)]):
            api.put(f"/segments/{key}/answer", json=answer, headers=me).raise_for_status()
        assert words_of(api, project) == said
