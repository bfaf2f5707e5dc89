"""Machine changes, from their evidence to the transcript and the workers."""

from dataclasses import replace

import numpy as np
import pytest

from dispatcher.adaptation import proposing
from dispatcher.adaptation.guesses import Guess, Judged
from dispatcher.services import (
    access,
    answers,
    batches,
    corrections,
    deciding,
    further_drafts,
    jobs,
    managing,
    materials,
    plan_store,
    projects,
    recordings,
    records,
    running,
)
from dispatcher.services.adapting import job
from dispatcher.store.tables import Plan, Standing
from tests.cast import audit, fresh, joined, upload
from tests.spoken import LECTURE, spoken

NAME = "Barentszoon"
RIGHT = " ".join(LECTURE.format(NAME, NAME, NAME, "profit").split())
MISHEARD = LECTURE.format("Barrentson~", "Barrentson~", "Barentsoon~", "profit")


class Talk:
    def __init__(self, context, text=MISHEARD, **settings):
        settings = {"external_audio": True, "trust_reported_time": True, "batch_seconds": 600} | settings
        self.context, self.project = context, projects.create(context, access.admin(context), "p", 9000, **settings)
        self.recording, self.draft = self.add(text), spoken(text)

    def add(self, text, name="talk"):
        [recording] = recordings.add_transcripts(self.context, self.project.id, [spoken(text, name)])
        self.settle()
        return fresh(self.context, recording)

    def settle(self):
        running.run_pending(self.context, self.project.id)

    def material(self, text=f"{NAME}\nSpitsbergen"):
        material = materials.add(self.context, self.project.id, upload("terms.txt", text.encode()))
        self.settle()
        return material

    def text(self, recording=None):
        self.settle()
        return corrections.transcript(self.context, recording or self.recording).text()

    def changes(self, status="applied"):
        return [change for change in corrections.proposals(self.context, self.recording) if change.status == status]

    def work(self, typing=lambda text: text, standing=Standing.TRUSTED):
        """One worker goes over every word. Gives what they were shown."""
        managing.update(self.context, self.recording, check_all=True)
        worker, seen = records.set_standing(self.context, joined(self.context, self.project), standing), []
        while self.settle() or isinstance(offer := batches.lease(self.context, worker), batches.Work):
            for shown in offer.segments:
                seen.append(shown)
                answers.submit(self.context, worker, shown.segment.id, typing(shown.segment.text), 5)
            batches.give_back(self.context, worker, offer.batch.id)
        return seen


def test_words_that_sound_like_a_term_become_it_until_the_material_goes(context):
    talk = Talk(context)
    assert talk.text() == talk.draft.text()
    material = talk.material()
    assert talk.text() == RIGHT
    assert {(change.source, change.worker) for change in talk.changes()} == {("glossary", None)}
    assert audit(context, talk.project.id).spent_ms == 0
    materials.delete(context, material)
    assert talk.text() == talk.draft.text()
    assert not corrections.proposals(context, talk.recording)


def test_an_undone_change_stays_undone_whoever_proposes_it_again(context):
    talk = Talk(context)
    material = talk.material()
    deciding.set_undone(context, talk.recording, talk.changes()[0].id, True)
    materials.delete(context, material)
    talk.settle()
    talk.material()
    deciding.edit(context, talk.recording, *(talk.changes()[0].first_word + i for i in (0, 1)), NAME)
    assert talk.text() == RIGHT.replace(NAME, "Barrentson", 1)


def test_two_other_drafts_outvote_the_first(context):
    talk = Talk(context, RIGHT.replace("fresh water", "flesh~ water"))
    added = [
        further_drafts.add_transcript(context, talk.recording, spoken(RIGHT.replace(*slip)), "other")
        for slip in (("small island", "small highland"), ("the cost", "the coast"))
    ]
    assert talk.text() == RIGHT
    assert [change.source for change in talk.changes()] == ["drafts"]
    for other in added:
        further_drafts.delete(context, talk.recording, other.id)
    assert talk.text() == talk.draft.text()


def test_a_bad_draft_and_strange_slides_change_nothing(context):
    talk = Talk(context, RIGHT)
    words = [word if index % 3 else word[:-1] + "s" for index, word in enumerate(talk.draft.words)]
    further_drafts.add_transcript(context, talk.recording, replace(talk.draft, words=words), "bad")
    talk.material("Krebs cycle\nMasts\nStorme\nWynter\nIslande\nmitochondria")
    assert talk.text() == RIGHT


def test_where_drafts_disagree_more_errors_are_expected(context):
    talk = Talk(context, RIGHT)

    def doubt():
        talk.settle()
        with context.read() as session:
            return plan_store.arrays_of(session, session.get(Plan, talk.project.id))["doubt"][1::2].astype(float)

    alone = doubt()
    further_drafts.add_transcript(context, talk.recording, spoken(RIGHT.replace("to eat.", "to heat.")), "other")
    assert talk.draft.words[np.argmax(doubt() / alone)] == "eat."


def test_a_correction_carries_to_other_places_and_goes_when_it_is_undone(context):
    talk = Talk(context)
    later, at = talk.add(MISHEARD, "later"), talk.draft.words.index("Barrentson")
    edit = deciding.edit(context, talk.recording, at - 1, at + 2, f"of {NAME} and")
    assert talk.text() == RIGHT
    assert [change.source for change in talk.changes()] == ["requester", "carried", "carried"]
    assert "Barrentson" not in talk.text(later)
    deciding.set_undone(context, talk.recording, edit.id, True)
    assert talk.text() == talk.text(later) == talk.draft.text()


def test_a_carried_name_keeps_its_possessive(context):
    talk = Talk(context, MISHEARD.replace("that Barentsoon~ wrote", "of Barentsoon's~ written"))
    at = talk.draft.words.index("Barrentson")
    deciding.edit(context, talk.recording, at, at + 1, NAME)
    assert f"of {NAME}'s written" in talk.text()


def test_nothing_is_carried_out_of_a_withheld_range(context):
    talk = Talk(context)
    at = talk.draft.words.index("Barrentson")
    managing.update(context, talk.recording, withheld=[(talk.draft.start[at], talk.draft.end[at])])
    deciding.edit(context, talk.recording, at, at + 1, NAME)
    assert talk.text().count(NAME) == 1


@pytest.mark.parametrize("checked", [True, False])
def test_workers_start_from_the_applied_changes_and_what_they_keep_stays(context, checked):
    talk = Talk(context, quality_checks=checked)
    material = talk.material()
    seen = sorted(talk.work(), key=lambda shown: shown.segment.first_slot)
    assert " ".join(shown.segment.text for shown in seen) == RIGHT
    assert [word.text for shown in seen for word in shown.words if word.part == "text"] == RIGHT.split()
    assert [shown.segment.terms for shown in seen] == [[NAME] * (NAME in shown.segment.text) for shown in seen]
    assert {change.source for change in corrections.proposals(context, talk.recording)} == {"glossary"}
    materials.delete(context, material)
    assert talk.text() == RIGHT


@pytest.mark.parametrize("checked", [True, False])
@pytest.mark.parametrize("typed", ["Barrentson", "Magellan"], ids=["the draft", "a third thing"])
def test_a_worker_overrules_a_machine(context, checked, typed):
    talk = Talk(context, MISHEARD.replace("Barentsoon", "Barrentson"), quality_checks=checked)
    talk.material()
    talk.work(lambda text: text.replace(NAME, typed))
    assert talk.text() == RIGHT.replace(NAME, typed)


def test_a_glossary_puts_right_how_a_stranger_spelled_a_name(context):
    talk = Talk(context, MISHEARD.replace("Barentsoon", "Barrentson"))
    talk.work(lambda text: text.replace("Barrentson", "Barentsoon"))
    assert NAME not in talk.text()
    talk.material()
    assert talk.text() == RIGHT


def test_a_doubtful_change_is_suggested_and_a_worker_settles_it(context, monkeypatch):
    talk = Talk(context, RIGHT.replace("the profit", "the prophets"))
    at = talk.draft.words.index("prophets")
    monkeypatch.setattr(proposing, "propose", lambda *_: [Judged(Guess(at, at + 1, "profits"), "drafts", 0.4, 0.5)])
    talk.material()
    [held] = talk.changes("held")
    seen = talk.work(lambda text: text.replace("prophets", "profits"))
    [(shown, suggestion)] = [(shown, suggestion) for shown in seen for suggestion in shown.suggestions]
    assert suggestion[:3] == ("prophets", held.text, shown.segment.text.replace("prophets", held.text))
    assert "the profits was" in talk.text()


def test_a_large_archive_is_adapted_in_turns(context, monkeypatch):
    talk = Talk(context)
    others = [talk.add(MISHEARD, name) for name in "ab"]
    monkeypatch.setattr(job, "TURN_SECONDS", 0)
    talk.material()
    assert [talk.text(recording) for recording in others] == [RIGHT] * 2
    assert not jobs.pending_of(context, talk.project.id)


def guessing(monkeypatch, talk, *guesses):
    """Each is the draft's words, what a machine has for them, and its chance. A + before the words inserts."""
    judged = []
    for old, new, right in guesses:
        words = old.lstrip("+").split()
        at = next(i for i in range(len(talk.draft)) if talk.draft.words[i : i + len(words)] == words)
        judged.append(Judged(Guess(at, at + len(words) * (old[0] != "+"), new), "drafts", right, right + 0.01))
    monkeypatch.setattr(proposing, "propose", lambda scene, _: proposing.best_of(scene, judged))
    talk.material()


def test_undoing_a_change_brings_back_the_draft_and_not_the_next_best_guess(context, monkeypatch):
    talk = Talk(context, RIGHT)
    guessing(monkeypatch, talk, ("mast,", "masts", 0.95), ("the mast,", "damask", 0.8))
    [best], [second] = talk.changes(), talk.changes("overruled")
    deciding.set_undone(context, talk.recording, best.id, True)
    assert talk.text() == RIGHT
    deciding.set_undone(context, talk.recording, best.id, False)
    deciding.set_undone(context, talk.recording, second.id, True)
    assert "the masts, which" in talk.text()


def test_workers_see_the_transcripts_words_and_get_no_changes_for_leaving_them(context, monkeypatch):
    talk = Talk(context, RIGHT)
    twice = ("+storm", "great", 0.9), ("storm", "great gale", 0.9)
    guessing(monkeypatch, talk, *twice, ("detail.", "", 0.9), ("Most of", "", 0.9), ("+They", "and", 0.9))
    wanted = RIGHT.replace("storm", "great gale").replace(" detail.", ".").replace("Most of you", "You")
    assert talk.text() == (wanted := wanted.replace("They", "And they"))
    seen = sorted(talk.work(), key=lambda shown: shown.segment.first_slot)
    assert " ".join(shown.segment.text for shown in seen) == talk.text() == wanted
    assert not [change for change in corrections.proposals(context, talk.recording) if change.worker]


@pytest.mark.parametrize("typed", [f"{NAME}'s", NAME.lower(), f"{NAME},"])
def test_a_workers_ending_case_or_comma_on_a_term_stands(context, typed):
    talk = Talk(context, MISHEARD.replace("Barentsoon", "Barrentson"))
    talk.material()
    talk.work(lambda text: text.replace(NAME, typed))
    assert talk.text() == RIGHT.replace(NAME, typed)


def test_what_was_carried_out_of_a_range_goes_when_that_is_withheld(context):
    talk = Talk(context)
    at = talk.draft.words.index("Barrentson")
    deciding.edit(context, talk.recording, at, at + 1, NAME)
    assert talk.text() == RIGHT
    managing.update(context, talk.recording, withheld=[(talk.draft.start[at], talk.draft.end[at])])
    assert talk.text().count(NAME) == 1


def test_other_drafts_bring_no_withheld_word_to_a_worker(context):
    talk = Talk(context, RIGHT.replace("his brother", "his Jonsmith~"))
    at = talk.draft.words.index("Jonsmith")
    managing.update(context, talk.recording, withheld=[(talk.draft.start[at], talk.draft.end[at])])
    for surname in ("Smith", "Smyth"):
        other = spoken(RIGHT.replace("his brother", f"his cousin Jon {surname}"))
        further_drafts.add_transcript(context, talk.recording, other, surname)
    seen = [[shown.segment.text, *shown.suggestions] for shown in talk.work()]
    assert "cousin" not in str(seen)
    assert "Jon" not in str(seen)


def test_a_name_is_not_carried_to_the_everyday_word_that_it_sounds_like(context):
    text = f"{RIGHT.replace(NAME, 'Mark')} Please mark the page, and mark it well."
    talk = Talk(context, "Hello.")
    draft = replace(spoken(text, "subtitles"), confidence=np.full(len(text.split()), np.nan))
    [recording] = recordings.add_transcripts(context, talk.project.id, [draft])
    talk.settle()
    at = draft.words.index("Mark")
    deciding.edit(context, recording, at, at + 1, "Marck")
    assert talk.text(recording) == text.replace("Mark", "Marck")


def test_a_term_that_was_heard_as_two_words_is_joined_and_keeps_its_neighbours(context):
    talk = Talk(context, RIGHT.replace("small island", "small spits~ bergen~"))
    talk.material()
    assert talk.text() == RIGHT.replace("small island", "small Spitsbergen")
    [change] = talk.changes()
    deciding.set_undone(context, talk.recording, change.id, True)
    assert talk.text() == talk.draft.text()


@pytest.mark.parametrize("typed", ["spits bergen", "Spits Bergen"])
def test_a_worker_can_part_the_words_again(context, typed):
    talk = Talk(context, RIGHT.replace("small island", "small spits~ bergen~"))
    talk.material()
    talk.work(lambda text: text.replace("Spitsbergen", typed))
    assert talk.text() == RIGHT.replace("small island", f"small {typed}")


@pytest.mark.parametrize("typed", ["Salesforce", "sales force"])
def test_a_suggested_spacing_goes_in_only_if_a_worker_takes_it(context, typed):
    talk = Talk(context, RIGHT.replace("families", "sales force"))
    talk.material("Salesforce")
    managing.update(context, talk.recording, check_all=True)
    worker, suggested = joined(context, talk.project), []
    while talk.settle() or isinstance(offer := batches.lease(context, worker), batches.Work):
        for shown in offer.segments:
            suggested += [item.new for item in shown.suggestions]
            heard = talk.draft.text(shown.segment.first_word, shown.segment.end_word)
            answers.submit(context, worker, shown.segment.id, heard.replace("sales force", typed), 30)
        batches.give_back(context, worker, offer.batch.id)
    assert suggested == ["Salesforce."]
    assert talk.text() == RIGHT.replace("families", typed)


def test_a_term_stands_against_its_misspelling_in_the_grey_context(context):
    talk = Talk(context)
    talk.material()
    managing.update(context, talk.recording, check_all=True)
    worker = records.set_standing(context, joined(context, talk.project), Standing.TRUSTED)
    talk.settle()
    grey = []
    for shown in batches.lease(context, worker).segments:
        before, after = (part.replace(NAME, "Barentzoon") for part in (shown.before, shown.after))
        if (before, after) != (shown.before, shown.after):
            grey.append(answers.submit(context, worker, shown.segment.id, shown.segment.text, 5, before, after))
    assert grey
    assert talk.text() == RIGHT
