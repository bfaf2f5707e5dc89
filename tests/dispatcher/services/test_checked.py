"""What counts as checked, what is listed as unresolved, and when a target counts as met."""

import json
from dataclasses import replace

import numpy as np
import pytest

from dispatcher.services import answers, batches, corrections, deciding, exports, managing, records
from dispatcher.simulation.people import PERFECT
from dispatcher.simulation.reference import Reference
from dispatcher.simulation.showcase import SAMPLE
from dispatcher.store.tables import Standing
from dispatcher.transcripts import reading
from tests import corpus, damaged
from tests.cast import one_database, spoken
from tests.staged import StagedProject


def all_to_check(context, content, filename="talk.ctm"):
    project = StagedProject(context, Reference.of(reading.read(content, filename)[0], ""))
    managing.update(context, project.recording(), check_all=True)
    project.run_jobs()
    return project


def answer_all(project, types, trusted=False, unclear=False, most=None):
    """As a new worker, for one batch. Gives its segments."""
    worker = project.join(None)
    if trusted:
        records.set_standing(project.context, worker, Standing.TRUSTED)
    offer = batches.lease(project.context, worker)
    if not isinstance(offer, batches.Work):
        return []
    for segment in (segments := [shown.segment for shown in offer.segments[:most]]):
        project.now += 10
        text = project.transcript().text(segment.first_word, segment.end_word) if segment.planted_text else segment.text
        answers.submit(project.context, worker, segment.id, types(text), 10, unclear=unclear)
    batches.give_back(project.context, worker, offer.batch.id)
    project.run_jobs()
    return segments


def manifest(project):
    lines = exports.of_recording(project.context, project.recording(), "jsonl").splitlines()
    return " ".join(json.loads(line)["text"] for line in lines)


@pytest.mark.parametrize(("old", "new"), [("15", "1.5"), ("5", "-5"), ("$5", "£5"), ("were", "we're")])
@one_database
def test_a_spoken_mark_is_a_correction_and_disputed_text_is_not_checked(context, old, new):
    draft = damaged.lecture().draft
    sure = int(np.argmax(draft.confidence[:30]))
    draft = replace(draft, words=[*draft.words[:sure], old, "million", *draft.words[sure + 1 : -1]])
    project = StagedProject(context, Reference.of(draft, ""))
    managing.update(context, project.recording(), check_all=True)
    project.run_jobs()

    def corrects(text):
        return text.replace(f"{old} million", f"{new} million")

    answer_all(project, corrects, most=3)
    [change] = (change for change in corrections.proposals(context, project.recording()) if change.worker)
    assert 0.05 < change.chance < 1
    assert f" {old} million" not in manifest(project)
    answer_all(project, corrects, most=3)
    assert f" {new} million" in project.transcript().text()
    assert f" {new} million" in manifest(project)


def test_a_held_change_is_listed_and_its_phrase_is_not_given_as_checked(context):
    project = all_to_check(context, (SAMPLE / "lecture.json").read_bytes(), "lecture.json")
    answer_all(project, lambda text: text.replace("want to tell", "want tq tell"), most=3)
    assert [item.count for item in project.unresolved("held")] == [1]
    assert "want to tell" in project.transcript().text()
    assert manifest(project) and "want to tell" not in manifest(project)


def test_what_one_cannot_make_out_another_tries_and_then_the_requester_sees_it(context):
    project = all_to_check(context, spoken("a few words that are hard to hear"))
    first, second, third = (answer_all(project, str, unclear=True) for _ in range(3))
    assert (len(first), len(second), third) == (1, 1, [])
    [item] = project.unresolved("unclear")
    assert (item.start, item.end) == pytest.approx((first[0].start, first[0].end), abs=0.01)
    assert (manifest(project), project.recording().checked_share, project.project().outcome) == ("", 0, "incomplete")

    # The first corrects a word, and the second confirms the rest.
    for _ in range(2):
        deciding.edit(context, project.recording(), 0, 8, "a few words that are hard to bear")
    project.run_jobs()
    assert (project.unresolved("unclear"), project.recording().checked_share) == ([], 1)


def test_what_the_second_can_make_out_is_not_listed(context):
    project = all_to_check(context, spoken("a few words that are hard to hear"))
    answer_all(project, str, unclear=True)
    answer_all(project, str)
    assert (project.unresolved("unclear"), project.recording().checked_share) == ([], 1)


def test_a_restored_phrase_lies_in_the_gap_although_it_begins_with_the_word_after(context, shared_data):
    project = all_to_check(context, (shared_data / "reports/restored-phrase-times.json").read_bytes(), "talk.json")
    restored = "and nobody came to the door so we left a note under the mat"
    answer_all(project, lambda text: text.replace("and went", f"{restored} and went"), trusted=True)
    words = project.transcript()
    assert words.text() == f"We waited {restored} and went home."
    assert words.start[2] >= 2 and words.end[-4] <= 10 == words.start[-3]
    assert words.end[-4] - words.start[2] > 3


@pytest.mark.parametrize("second_starts", ["03,000", "04,500"])
@one_database
def test_a_cue_gets_the_first_word_that_it_lacked(context, second_starts):
    srt = "1\n00:00:01,000 --> 00:00:03,000\nWe left early.\n\n"
    srt += f"2\n00:00:{second_starts} --> 00:00:07,000\nit rained all day.\n"
    project = all_to_check(context, srt.encode(), "talk.srt")
    answer_all(project, lambda text: text.replace("it rained", "Then it rained"), trusted=True)
    lines = exports.of_recording(context, project.recording(), "srt").splitlines()
    assert (lines[2], lines[6]) == ("We left early.", "Then it rained all day.")


def worse_than_it_looks(truth, share):
    random = np.random.default_rng(0)
    words = [str(random.choice(truth.words)) if random.random() < share else word for word in truth.draft.words]
    return replace(truth, audio=None, draft=replace(truth.draft, words=words, confidence=np.full(len(words), 0.99)))


@pytest.mark.parametrize(("count", "share"), [(1, 0.3), (3, 0.15), (3, 0.5)])
@one_database
def test_a_target_is_not_met_on_samples_that_their_only_listener_disputes(context, shared_data, count, share):
    books = [
        worse_than_it_looks(truth, share) for truth in corpus.references("audiobooks", corpus.TUNING)[1 : count + 1]
    ]
    project = StagedProject(context, *books, budget=8000, target_error_rate=0.05)
    assert not project.hire(PERFECT).stopped
    assert sum(map(project.errors, project.references)) < 0.09 * sum(len(truth.draft) for truth in books)


def test_a_met_target_is_open_again_until_a_half_wrong_recording_is_mended(context, shared_data):
    books = [replace(truth, audio=None) for truth in corpus.references("audiobooks", corpus.TUNING)[:4]]
    project = StagedProject(context, *books, budget=20_000, target_error_rate=0.05)
    project.hire(PERFECT)
    assert project.project().outcome == "target_reached"

    project.add(worse_than_it_looks(damaged.lecture(), 0.5))
    assert project.project().outcome is None
    assert not project.hire(PERFECT).stopped
    assert project.project().outcome == "target_reached"
    left = sum(project.errors(name) for name in project.references)
    assert left / sum(len(truth.draft) for truth in project.references.values()) < 0.07
