"""Answers that their clips cannot have held, and recordings that people cannot agree with."""

import itertools
from dataclasses import replace

import numpy as np
import pytest

from dispatcher.services import answers, batches, corrections, managing, records
from dispatcher.simulation.people import CAREFUL, HABITS, JUNK, PERFECT, Person
from dispatcher.store.tables import Standing
from tests import corpus, damaged
from tests.cast import audit, fresh, one_database
from tests.staged import StagedProject, named, typist

PASTE = "The committee thanks all of its members for their work over the past year. " * 20


def lecture():
    return replace(damaged.lecture(), audio=None)


@pytest.mark.parametrize("where", ["text", "before", "after"])
@pytest.mark.parametrize("quality_checks", [True, False])
def test_a_paste_is_held_whoever_sends_it(context, quality_checks, where):
    project = StagedProject(context, lecture(), quality_checks=quality_checks)
    worker = project.join(None)
    records.set_standing(context, worker, Standing.TRUSTED)
    offer = batches.lease(project.context, worker)
    segment = min((s.segment for s in offer.segments if s.segment.text), key=lambda s: s.end - s.start)
    typed = {"text": segment.text} | {where: PASTE[:400]}
    answers.submit(project.context, worker, segment.id, seconds=9, **typed)
    assert {change.status for change in corrections.proposals(context, project.recording())} == {"held"}
    assert project.transcript().words == lecture().draft.words

    batches.give_back(project.context, worker, offer.batch.id)
    project.hire(PERFECT)
    assert project.errors() <= 2


@pytest.mark.parametrize("text", [PASTE, "please pay me for this", "asdf"], ids=["long", "short", "a word"])
@one_database
def test_two_who_paste_the_same_are_dismissed_within_a_batch_and_do_no_harm(context, text):
    project = StagedProject(context, lecture(), budget=5000)
    pasters = [project.join(typist(lambda *_: text)) for _ in range(2)]
    project.play(project.run_jobs, iter(()))
    for worker in (fresh(context, worker) for worker in pasters):
        assert worker.standing == "dismissed"
        assert worker.paid_seconds <= 1.5 * project.project().batch_seconds
    assert project.transcript().words == lecture().draft.words
    assert not project.hire(CAREFUL).stopped
    assert project.removed() > 0.6 * lecture().draft_errors
    audit(context, project.project_id)


@one_database
def test_two_who_add_the_same_phrase_to_good_work_are_dismissed(context):
    project = StagedProject(context, lecture())
    workers = [project.join(typist(lambda _, heard: f"{heard} visit my site now")) for _ in range(2)]
    project.play(project.run_jobs, iter(()))
    assert all(fresh(context, worker).stopped for worker in workers)
    assert "site" not in project.transcript().words


def test_one_slip_that_is_revised_costs_nothing(context):
    project = StagedProject(context, lecture())
    worker = project.join(None)
    segment = batches.lease(project.context, worker).segments[0].segment
    answers.submit(project.context, worker, segment.id, PASTE, 5)
    answers.submit(project.context, worker, segment.id, segment.text, 6)
    assert not records.tally_of(fresh(context, worker))[-1]


@pytest.fixture
def books(shared_data):
    """Their audio is elsewhere, and the last one's is another recording's."""
    *sound, other, swapped = (replace(t, audio=None) for t in corpus.references("audiobooks", corpus.TUNING)[:5])
    return [*sound, named(replace(other, draft=swapped.draft), "swapped")]


def test_a_recording_that_careful_people_disagree_with_is_blamed_and_they_are_not(context, books):
    project = StagedProject(context, *books, budget=4000)
    workers = [project.join(Person(habit, care=CAREFUL)) for habit in HABITS.values()]
    project.play(project.run_jobs, iter(()))
    assert project.recording("swapped").state == "mismatched"
    assert project.transcript("swapped").words == books[-1].draft.words
    assert not any(fresh(context, worker).stopped for worker in workers)
    assert project.removed() > 0.6 * sum(truth.draft_errors for truth in books[:-1])

    managing.update(context, project.recording("swapped"), offset_seconds=0)
    project.run_jobs()
    assert project.recording("swapped").state == "ready"


@one_database
def test_people_who_type_junk_everywhere_get_no_recording_blamed(context, books):
    project = StagedProject(context, *books[:-1])
    workers = [project.hire(JUNK) for _ in range(3)]
    assert all(worker.stopped for worker in workers)
    assert not project.unresolved("not_ready")


@pytest.mark.parametrize("seed", range(3))
@one_database
def test_somebody_who_turns_careless_does_not_make_a_draft_look_poor(context, books, seed):
    project, random, count = (
        StagedProject(context, *books[:-1], budget=4000),
        np.random.default_rng(seed),
        itertools.count(),
    )

    def types(shown, heard):
        spoils = next(count) > 15 + 10 * seed
        return " ".join(random.choice(books[0].words) if spoils and random.random() < 0.5 else w for w in heard.split())

    project.hire(person=typist(types))
    assert not any(project.recording(name).hidden_error_rate for name in project.references)
    assert project.removed() >= 0


@pytest.mark.parametrize("share", [0.2, 0.5])
@one_database
def test_somebody_who_is_poor_on_one_recording_does_not_spoil_it(context, books, share):
    random, hard = np.random.default_rng(0), books[1]
    misheard = [str(random.choice(books[0].words)) if random.random() < share else word for word in hard.words]
    ears = {truth.draft.name: truth for truth in books} | {hard.draft.name: replace(hard, words=misheard)}
    project = StagedProject(context, *books[:-1], budget=5000)
    project.hire(person=Person(HABITS["editing"], ears=ears))
    assert project.errors(hard.draft.name) <= hard.draft_errors + 3


@one_database
def test_people_who_agree_with_each_other_get_a_lone_recording_blamed(context, books):
    project = StagedProject(context, books[-1])
    workers = [project.hire(PERFECT) for _ in range(3)]
    assert project.recording().state == "mismatched"
    assert not any(fresh(context, worker).stopped for worker in workers)
    assert project.transcript().words == books[-1].draft.words
