import io
import re
from html import unescape

import pytest
from sqlalchemy import event
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from api.app import MAX_BODY_BYTES, create_app
from api.pages.dashboard import figures
from dispatcher.quality import evidence
from dispatcher.services import access, answers, batches, deciding, projects, recordings, records, running
from dispatcher.services.overview import listings
from dispatcher.store.tables import Standing, Worker
from tests.cast import ctm, fresh, joined, ready_project, upload, wav, work_batch

TOKEN = "the-owners-token"
HOSTILE = """"'><script>alert(1)</script>{{7*7}}"""


def csrf_token(browser, path="/sign-in"):
    return re.search(r'name="csrf_token" value="([^"]+)"', browser.get(path).text)[1]


def sign_in(browser, token=TOKEN, **query):
    form = {"token": token, "csrf_token": csrf_token(browser)}
    return browser.post("/sign-in", data=form, query_string=query)


def pages_of(context, project, worker):
    recording = recordings.listing(context, project.id).items[0]
    tabs = [f"/projects/{project.id}{tab}" for tab in ("", "/recordings", "/workers", "/review", "/settings")]
    return [*tabs, f"/recordings/{recording.id}", f"/workers/{worker.id}"]


def charts_on(browser, path):
    return [unescape(url) for url in re.findall(r'class="chart" src="([^"]+)"', browser.get(path).text)]


def words_on(browser, path):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", browser.get(path).text)).split())


def corrector(context, project, name="worker", text="fixed"):
    worker = joined(context, project, name)
    answers.submit(context, worker, batches.lease(context, worker).segments[0].segment.id, text, 5)
    return worker


@pytest.fixture
def visitor(context):
    access.set_up_admin(context, TOKEN)
    return create_app(context).test_client()


@pytest.fixture
def owner(visitor):
    sign_in(visitor)
    return visitor


def test_signing_in_leads_back_to_the_page_that_was_wanted(visitor):
    assert visitor.get("/").location == "/sign-in"
    form = visitor.get("/projects/some/workers?page=2").location
    signed_in = visitor.post(form, data={"token": f" {TOKEN}\n", "csrf_token": csrf_token(visitor)})
    assert signed_in.location == "/projects/some/workers?page=2"
    for elsewhere in ("//example.invalid", "/\\example.invalid", "https://example.invalid", "/\t/a", "/a\nb"):
        assert sign_in(visitor, next=elsewhere).location == "/"


def test_a_wrong_token_or_a_form_from_elsewhere_signs_nobody_in(visitor):
    assert "not a requester’s token" in sign_in(visitor, "wrong").text
    assert visitor.post("/sign-in", data={"token": TOKEN}).status_code == 400
    assert visitor.get("/").status_code == 303


def test_the_cookie_is_guarded_fresh_and_holds_no_token(context, visitor):
    earlier = csrf_token(visitor)
    cookie = sign_in(visitor).headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie and "Secure" not in cookie
    with visitor.session_transaction() as session:
        assert TOKEN not in session.values()
    assert visitor.post("/sign-out", data={"csrf_token": earlier}).status_code == 400

    behind_https = create_app(context, "https://earmark.invalid").test_client()
    assert "Secure" in behind_https.get("/sign-in").headers["Set-Cookie"]


def test_signing_out_or_a_new_token_ends_the_session(context, owner):
    assert owner.post("/sign-out").status_code == 400
    assert owner.get("/").status_code == 200
    owner.post("/sign-out", data={"csrf_token": csrf_token(owner)})
    assert owner.get("/").status_code == 303
    sign_in(owner)
    access.set_up_admin(context, "another")
    assert owner.get("/").status_code == 303


def test_the_cookie_changes_nothing_without_the_csrf_token(context, owner):
    project = ready_project(context)
    pause = f"/api/v1/projects/{project.id}/pause"
    assert owner.post(pause).status_code == 400
    assert fresh(context, project).state == "open"
    assert owner.post(pause, headers={"X-CSRFToken": csrf_token(owner)}).json["state"] == "paused"


def test_the_cookie_can_upload_more_than_an_ordinary_request_holds(context, owner):
    project = ready_project(context, words=10)
    boundary, form = encode_multipart({"audio": FileStorage(io.BytesIO(wav(60)), "talk0.wav")})
    headers = {"X-CSRFToken": csrf_token(owner), "Content-Type": f"multipart/form-data; boundary={boundary}"}
    assert len(form) > MAX_BODY_BYTES
    assert owner.post(f"/api/v1/projects/{project.id}/audio", data=form, headers=headers).status_code == 200


def test_another_requester_finds_none_of_the_pages(context, owner):
    project = ready_project(context)
    pages = pages_of(context, project, corrector(context, project))
    paths = [*pages, f"/projects/{project.id}/quote", *charts_on(owner, pages[0]), *charts_on(owner, pages[-1])]
    assert len(paths) == 12
    assert {owner.get(path).status_code for path in paths} == {200}

    outsider = owner.application.test_client()
    assert {outsider.get(path).status_code for path in paths} == {303}
    sign_in(outsider, access.add_requester(context, "outsider"))
    assert {outsider.get(path).status_code for path in paths} == {404}
    assert project.id not in outsider.get("/").text


def test_what_users_wrote_stays_text(context, owner):
    project = ready_project(context, count=0)
    projects.update(context, project.id, name=HOSTILE, style_guide=HOSTILE, consent=HOSTILE, contact=HOSTILE)
    [recording] = recordings.add(context, project.id, upload("a.ctm", ctm()), name=HOSTILE)
    running.run_pending(context, project.id)
    worker = corrector(context, project, HOSTILE, HOSTILE)
    deciding.edit(context, recording, 0, 1, HOSTILE)

    for path in ["/", *pages_of(context, project, worker)]:
        page = owner.get(path, query_string={"q": HOSTILE}).text
        assert "&#34;&#39;&gt;&lt;script&gt;alert(1)&lt;/script&gt;{{7*7}}" in page, path
        assert "<script>" not in page and "\"'>" not in page, path


def test_nonsense_in_the_address_is_ignored(context, owner):
    project = ready_project(context)
    for path in ["/", *pages_of(context, project, joined(context, project)), f"/projects/{project.id}/quote"]:
        for value in ("-1", "nan", "1e300", "9" * 40, "\0"):
            query = dict.fromkeys(("page", "q", "state", "at", "budget_seconds"), value)
            assert owner.get(path, query_string=query).status_code == 200, (path, value)


def test_pages_fail_as_pages_and_the_interface_as_json(owner):
    for path in ("/nowhere", "/projects/none", "/apiary"):
        response = owner.get(path)
        assert (response.status_code, response.mimetype) == (404, "text/html")
    assert "No such project." in owner.get("/projects/none").text
    assert owner.get("/api/v1/projects/none").json["code"] == 404
    assert owner.post("/healthz").json["code"] == 405
    with owner.get("/favicon.ico") as icon:
        assert icon.mimetype.startswith("image/")


def test_a_chart_keeps_its_address_until_its_data_changes(context, owner):
    project = ready_project(context)
    worker = corrector(context, project)
    progress, timings, _ = before = charts_on(owner, f"/projects/{project.id}")
    context.clock.now += 30
    assert charts_on(owner, f"/projects/{project.id}") == before
    assert "immutable" in owner.get(timings).headers["Cache-Control"]

    segment = batches.lease(context, worker).segments[1].segment
    answers.submit(context, worker, segment.id, segment.text, 3)

    after = charts_on(owner, f"/projects/{project.id}")
    assert progress in after and timings not in after
    assert owner.get(timings).headers["Cache-Control"] == "no-store"


def test_a_page_makes_as_many_queries_for_a_large_project_as_for_a_small_one(context, owner):
    queries = []
    event.listen(context.database.engine, "before_cursor_execute", lambda *_: queries.append(1))

    def counts(size):
        project = ready_project(context, budget=36_000, words=60, count=size, batch_seconds=10)
        worker = corrector(context, project)
        for index in range(size - 1):
            work_batch(context, joined(context, project, f"worker{index}"))
        found = []
        for path in ["/", *pages_of(context, project, worker)]:
            queries.clear()
            assert owner.get(path).status_code == 200
            found.append(len(queries))
        return found

    small = counts(1)
    assert counts(30) == small
    assert max(small) <= 25


def test_the_error_rate_is_an_estimate_and_a_reached_target_says_that_spending_has_stopped(context, owner):
    project = ready_project(context)
    path = f"/projects/{project.id}"
    assert "rests on the error model alone" in words_on(owner, path)
    projects.update(context, project.id, error_rate=0.042, error_rate_low=0.03, error_rate_high=0.123, samples=4)
    projects.update(context, project.id, target_error_rate=0.07)
    page = words_on(owner, path)
    assert "Errors that remain Estimate 4.2% of words (90% interval: 3.0% to 12%)" in page
    assert "7% or less and rests on 10 random segments (4 so far)" in page and "has stopped" not in page

    projects.update(context, project.id, samples=10)
    assert "1 recording must first be sampled" in words_on(owner, path)
    projects.update(context, project.id, unconfirmed=0)
    assert "spending has stopped" in words_on(owner, path) and "Target reached" in words_on(owner, "/")


def test_a_poor_crowd_is_warned_of(context, owner):
    project = ready_project(context)
    for poor in (False, True):
        projects.update(context, project.id, poor_crowd=poor)
        for tab in ("", "/workers"):
            assert ("Pause the project while you look" in words_on(owner, f"/projects/{project.id}{tab}")) == poor


def test_a_record_gives_its_evidence_in_words(context, owner):
    project = ready_project(context)
    worker = corrector(context, project)
    tally = evidence.empty()
    tally[[evidence.RESTORED, evidence.LEFT, evidence.MANGLED, evidence.RUSHED]] = 5, 2.5, 1, 1
    tally[evidence.MADE] = 4, 1, 3, 0, 2
    with context.write() as session:
        session.get(Worker, worker.id).evidence = tally.tolist()
    [record] = records.measured(project, [fresh(context, worker)])

    page = words_on(owner, f"/workers/{worker.id}")

    assert f"Fixes {figures.percent(record.fix)} of real errors (90% range:" in page
    assert "Put right 5 of 8.5, missed 2.5, and changed 1 to something else" in page
    assert "Added words 7 times (3 at the start or end of a segment), and removed words 1 time." in page
    assert "Grey words around a segment Changed them 2 times." in page
    assert "1 answer of 1 came too fast" in page
    assert figures.percent(record.spoil) in words_on(owner, f"/projects/{project.id}/workers")


@pytest.mark.parametrize(
    ("checks", "offered"),
    [
        (
            True,
            {
                "checked": ["trusted", "stopped"],
                "dismissed": ["reinstated", "trusted"],
                "trusted": ["checked", "stopped"],
                "stopped": ["reinstated", "trusted", "checked"],
                "reinstated": ["trusted", "checked", "stopped"],
            },
        ),
        (False, {"checked": ["stopped"], "stopped": ["checked"]}),
    ],
)
def test_each_standing_offers_the_ways_out_of_it(context, owner, checks, offered):
    project = ready_project(context, quality_checks=checks)
    worker = corrector(context, project)
    for standing, others in offered.items():
        records.set_standing(context, worker, Standing(standing))
        page = owner.get(f"/workers/{worker.id}").text
        assert re.findall(r'"standing": "(\w+)"', page) == others
        assert "Pay is never withheld" in page
    assert ('id="record"' in page) == checks
    listing = words_on(owner, f"/projects/{project.id}/workers")
    assert ("Spoils" in listing) == checks


@pytest.mark.parametrize("checks", [True, False])
def test_stopping_and_revoking_say_what_becomes_of_the_changes(context, owner, checks):
    worker = corrector(context, ready_project(context, quality_checks=checks))
    path = f"/workers/{worker.id}"
    assert "This only ends access" in owner.get(path).text
    assert ("use Revoke instead" in owner.get(path).text) == checks
    records.set_standing(context, worker, Standing.STOPPED)
    page = words_on(owner, path)
    assert ("held back, earlier ones too" in page, "changes stay in the transcripts" in page) == (checks, not checks)


def test_changes_that_are_held_back_are_not_counted_as_corrections(context, owner):
    project = ready_project(context)
    worker = joined(context, project)
    segment = next(shown.segment for shown in batches.lease(context, worker).segments if shown.segment.text)
    answers.submit(context, worker, segment.id, segment.text.upper(), 5)
    assert "case, punctuation or style" in words_on(owner, f"/projects/{project.id}/review")
    for path in pages_of(context, project, worker):
        assert not re.search(r"Corrections|\d correction", words_on(owner, path)), path


@pytest.mark.parametrize(
    ("seconds", "duration", "moment"),
    [
        (0, "0 min", "0:00:00"),
        (9.5, "10 s", "0:00:09.5"),
        (600, "10 min", "0:10:00"),
        (3599.999, "1 h", "1:00:00"),
        (36_125.25, "10 h 2 min", "10:02:05.25"),
    ],
)
def test_times_read_naturally(seconds, duration, moment):
    assert figures.duration(seconds).split() == duration.split()
    assert figures.moment(seconds) == moment


@pytest.mark.parametrize(
    ("text", "direction"),
    [("Python היא שפת תכנות", "rtl"), ("GPS نظام تحديد", "rtl"), ("שלום means peace", "ltr"), ("", "ltr")],
)
def test_text_runs_the_way_of_most_of_its_letters(text, direction):
    assert figures.direction(text) == direction


def test_words_that_are_open_again_no_longer_count_as_checked(context):
    project = ready_project(context)
    worker = joined(context, project)
    records.set_standing(context, worker, Standing.TRUSTED)
    work_batch(context, worker)
    running.run_pending(context, project.id)
    assert listings.recordings(context, project.id).items[0].recording.checked_share
    records.set_standing(context, worker, Standing.STOPPED)
    running.run_pending(context, project.id)
    assert not listings.recordings(context, project.id).items[0].recording.checked_share
