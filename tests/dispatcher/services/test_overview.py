import pytest

from dispatcher.services import (
    access,
    answers,
    batches,
    corrections,
    deciding,
    managing,
    projects,
    recordings,
    records,
    running,
)
from dispatcher.services.overview import listings, passages, review, series, totals
from dispatcher.store.tables import ProjectState
from tests.cast import ctm, fresh, joined, ready_project, upload, work_batch


def only_recording(context, project):
    return recordings.listing(context, project.id).items[0]


def leased(context, worker, count):
    """The first segments of a new batch that have words."""
    return [shown.segment for shown in batches.lease(context, worker).segments if shown.segment.text][:count]


def correct(context, worker, segment, seconds):
    answers.submit(context, worker, segment.id, " ".join(["fixed", *segment.text.split()[1:]]), seconds)


def pieces_of(page):
    return [piece for paragraph in page.items for piece in paragraph.pieces]


def test_totals_count_this_project_alone(context):
    project, other = ready_project(context, words=100, count=2), ready_project(context)
    work_batch(context, joined(context, other))
    recordings.add(context, project.id, upload("late.ctm", ctm("late", 50)))
    joined(context, project, "idle")
    worker = joined(context, project, "busy")
    correct(context, worker, *leased(context, worker, 1), 4)

    found = totals.of_project(context, project.id)

    assert found.by_state == {"ready": 2, "importing": 1}
    assert (found.recordings, found.words, found.workers, found.at_work, found.answers) == (3, 250, 2, 1, 1)
    assert found.pending_jobs > 0


def test_a_project_passes_through_its_phases(context):
    project = ready_project(context, budget=0)
    assert totals.phase(project) == "no_budget"
    assert totals.phase(projects.update(context, project.id, 100)) == "open"
    running.run_pending(context, project.id)
    worker = joined(context, project)
    while isinstance(work_batch(context, worker), batches.Work):
        running.run_pending(context, project.id)
    assert totals.phase(fresh(context, project)) == "budget_spent"
    assert totals.phase(projects.set_state(context, project.id, ProjectState.PAUSED)) == "paused"


def test_a_target_is_reached_only_on_enough_samples(context):
    project = ready_project(context, target_error_rate=1.0)
    assert totals.phase(project) == "open"
    assert totals.phase(projects.update(context, project.id, samples=10)) == "open"
    assert totals.phase(projects.update(context, project.id, unconfirmed=0)) == "target_reached"


def test_a_page_of_workers_is_measured_in_one_call(context, monkeypatch):
    checked, believed = ready_project(context), ready_project(context, quality_checks=False)
    assert listings.workers(context, checked).items == []
    for name in "abc":
        joined(context, checked, name)
        joined(context, believed, name)
    calls, measured = [], records.measured
    monkeypatch.setattr(records, "measured", lambda *given: calls.append(given) or measured(*given))

    assert [0 < row.record.fix < 1 for row in listings.workers(context, checked).items] == [True] * 3
    assert [row.record for row in listings.workers(context, believed).items] == [None] * 3
    assert len(calls) == 1


def test_a_held_change_comes_with_the_words_around_it(context):
    project = ready_project(context)
    assert review.page_of(context, project, 3).items == []
    worker = joined(context, project)
    segment = next(segment for segment in leased(context, worker, 9) if 8 <= segment.first_word < 550)
    answers.submit(context, worker, segment.id, segment.text.upper(), 5)

    page = review.page_of(context, project, 99)

    case, stretch = page.items[0].options[0], page.items[0].stretch
    first, end = case.change.first_word, case.change.end_word
    assert (page.page, case.change.status, stretch) == (1, "held", None)
    assert case.before.split() == [f"w{word}" for word in range(first - 8, first)]
    assert case.after.split() == [f"w{word}" for word in range(end, end + 8)]


def test_rows_and_timings_count_a_revised_answer_once(context):
    project = ready_project(context)
    worker = joined(context, project)
    first, second, third = leased(context, worker, 3)
    correct(context, worker, first, 50)
    correct(context, worker, first, 4)
    answers.submit(context, worker, second.id, second.text, 6)
    answers.submit(context, worker, third.id, "", 2, unclear=True)
    words = [len(segment.text.split()) for segment in (first, second, third)]
    predicted = [segment.predicted_seconds for segment in (first, second, third)]

    [by_worker] = listings.workers(context, project).items
    [by_recording] = listings.recordings(context, project.id).items

    assert (by_worker.changes, by_worker.actual_seconds) == (1, 12)
    assert by_worker.words_per_minute == pytest.approx(5 * sum(words))
    assert by_worker.actual_over_predicted == pytest.approx(12 / sum(predicted))
    assert by_recording.changes == 1
    assert series.project_timings(context, project).points == tuple(zip(predicted, (4, 6, 2), strict=True))
    assert series.worker_timings(context, worker) == series.project_timings(context, project)
    assert not series.worker_timings(context, joined(context, project, "newcomer"))


def test_listings_are_paged_searched_and_filtered(context):
    project = ready_project(context, words=5, count=listings.PER_PAGE + 1)
    recordings.add(context, project.id, upload("a.ctm", ctm(words=5)), name="100% Talk_")
    for name in ("North", "south"):
        joined(context, project, name)

    def names(**filters):
        return [row.recording.name for row in listings.recordings(context, project.id, **filters).items]

    assert names()[0] == "100% Talk_"
    assert names(page=2) == names(page=99)
    assert len(set(names() + names(page=2))) == listings.PER_PAGE + 2
    assert names(search="%") == names(search="TALK_") == names(state="importing") == ["100% Talk_"]
    assert [row.worker.external_id for row in listings.workers(context, project, "nor").items] == ["North"]
    [row] = listings.projects(context, access.admin(context)).items
    assert (row.recordings, row.workers) == (listings.PER_PAGE + 2, 2)


def test_progress_is_a_running_total_that_leaves_out_what_was_undone(context):
    project = ready_project(context)
    recording = only_recording(context, project)
    assert not series.progress(context, project)
    made = []
    for word, pause in enumerate((0, 0, 600, 600)):
        context.clock.now += pause
        made.append(deciding.edit(context, recording, word, word + 1, "fixed"))
    deciding.set_undone(context, recording, made[2].id, True)

    assert series.progress(context, project).points == ((0, 2), (1200, 3))


def test_the_forecast_is_there_before_any_budget(context):
    project = ready_project(context, budget=0)
    forecast = series.forecast(context, project)
    assert forecast.errors_for(forecast.seconds_for(0.5)) == pytest.approx(forecast.most_errors / 2)
    assert forecast.errors_for(10**9) == forecast.most_errors > 0


def test_the_pages_of_a_transcript_add_up_to_it(context):
    recording = only_recording(context, ready_project(context, words=3500))
    turn = pieces_of(passages.page_of(context, recording, 2))[0].first_word
    edits = [(0, 0, "opening"), (5, 7, ""), (9, 10, "lost"), (8, 11, "won"), (turn - 2, turn + 2, "across")]
    for edit in [*edits, (turn + 2, turn + 2, "between"), (3500, 3500, "closing")]:
        deciding.edit(context, recording, *edit)

    pages = [passages.page_of(context, recording, number) for number in range(1, 5)]

    texts = [piece.text for page in pages for piece in pieces_of(page) if piece.text]
    assert texts == corrections.transcript(context, recording).words
    listed = [change for page in pages for paragraph in page.items for change in paragraph.changes]
    assert listed == corrections.proposals(context, recording)
    assert [page.next_page for page in pages] == [2, 3, 4, None]
    assert passages.page_of(context, recording, 99).page == 4


def test_a_moment_leads_to_its_page_and_withheld_words_are_marked(context):
    recording = only_recording(context, ready_project(context, words=3500))
    draft = corrections.draft_of(context, recording)
    recording = managing.update(context, recording, withheld=[(draft.start[2500], draft.end[2502])])

    page = passages.page_of(context, recording, at_seconds=draft.start[2500])

    assert [piece.text for piece in pieces_of(page) if piece.withheld] == ["w2500", "w2501", "w2502"]
    assert [passages.page_of(context, recording, at_seconds=at).page for at in (0, 10**6)] == [1, 4]
