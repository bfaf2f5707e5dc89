"""Quick answers must not let one worker take a whole small project."""

from dispatcher.services import answers, batches, records, running
from dispatcher.store.tables import Standing
from tests.cast import joined, one_database, ready_project, work_batch

pytestmark = one_database


def audio_seconds(offer):
    return [shown.segment.end - shown.segment.start for shown in offer.segments]


def test_one_quick_first_answer_leaves_the_next_batch_near_its_size_and_work_for_others(context):
    project = ready_project(context, words=700)
    worker = joined(context, project)
    first = batches.lease(context, worker)
    segment = first.segments[0].segment
    answers.submit(context, worker, segment.id, segment.text, 0.5)
    batches.give_back(context, worker, first.batch.id)
    running.run_pending(context, project.id)

    assert sum(audio_seconds(batches.lease(context, worker))) < 2 * sum(audio_seconds(first))
    assert batches.lease(context, joined(context, project, "next")).status == "work"


def test_however_quick_a_worker_is_a_batch_holds_no_more_audio_than_can_be_heard_in_its_time(context):
    project = ready_project(context, words=8000)
    worker = records.set_standing(context, joined(context, project), Standing.TRUSTED)
    for _ in range(2):
        work_batch(context, worker, lambda _: 0.5)
        running.run_pending(context, project.id)
    offer = batches.lease(context, worker)
    assert sum(audio_seconds(offer)) <= offer.batch.seconds + 2 * max(audio_seconds(offer))
