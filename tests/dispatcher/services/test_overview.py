import pytest

from dispatcher.services import access, answers, batches, corrections, projects, recordings, running
from dispatcher.services.overview import listings, passages, series, totals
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

    [by_worker] = listings.workers(context, project.id).items
    [by_recording] = listings.recordings(context, project.id).items

    assert (by_worker.changes, by_worker.actual_seconds) == (1, 12)
    assert by_worker.words_per_minute == pytest.approx(5 * sum(words))
    assert by_worker.actual_over_predicted == pytest.approx(12 / sum(predicted))
    assert (by_recording.changes, by_recording.checked_words) == (1, words[0] + words[1])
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

    assert names(page=2) == names(page=99) == [f"talk{listings.PER_PAGE}", "100% Talk_"]
    assert names(search="%") == names(search="TALK_") == names(state="importing") == ["100% Talk_"]
    assert [row.worker.external_id for row in listings.workers(context, project.id, "nor").items] == ["North"]
    [row] = listings.projects(context, access.admin(context)).items
    assert (row.recordings, row.workers) == (listings.PER_PAGE + 2, 2)


def test_progress_is_a_running_total_that_leaves_out_what_was_undone(context):
    project = ready_project(context)
    recording = only_recording(context, project)
    assert not series.progress(context, project)
    made = []
    for word, pause in enumerate((0, 0, 600, 600)):
        context.clock.now += pause
        made.append(corrections.edit(context, recording, word, word + 1, "fixed"))
    corrections.set_undone(context, recording, made[2].id, True)

    assert series.progress(context, project).points == ((0, 2), (1200, 3))


def test_the_forecast_is_there_before_any_budget_and_knows_when_it_lags(context):
    project = ready_project(context, budget=0)
    forecast = series.forecast(context, project)
    assert forecast.errors_for(forecast.seconds_for(0.5)) == pytest.approx(forecast.most_errors / 2)
    assert forecast.errors_for(10**9) == forecast.most_errors > 0

    projects.update(context, project.id, 600)
    running.run_pending(context, project.id)
    assert not series.forecast_lags(context, fresh(context, project))
    work_batch(context, joined(context, project))
    assert series.forecast_lags(context, fresh(context, project))


def test_the_pages_of_a_transcript_add_up_to_it(context):
    recording = only_recording(context, ready_project(context, words=3500))
    turn = pieces_of(passages.page_of(context, recording, 2))[0].first_word
    edits = [(0, 0, "opening"), (5, 7, ""), (9, 10, "lost"), (8, 11, "won"), (turn - 2, turn + 2, "across")]
    for edit in [*edits, (turn + 2, turn + 2, "between"), (3500, 3500, "closing")]:
        corrections.edit(context, recording, *edit)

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
    recording = recordings.update(context, recording, withheld=[(draft.start[2500], draft.end[2502])])

    page = passages.page_of(context, recording, at_seconds=draft.start[2500])

    assert [piece.text for piece in pieces_of(page) if piece.withheld] == ["w2500", "w2501", "w2502"]
    assert [passages.page_of(context, recording, at_seconds=at).page for at in (0, 10**6)] == [1, 4]
