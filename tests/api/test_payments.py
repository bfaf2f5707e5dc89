"""Budgets in money, pay sheets, connectors and problems, over HTTP."""

import csv
import io

import pytest

from tests.auditing import audit


@pytest.fixture
def database_url():
    """What differs between the databases is tested with the services."""


def work(worker, seconds, give_back=True):
    batch = worker("POST", "/batches").json
    worker("PUT", f"/segments/{batch['segments'][0]['id']}/answer", json={"text": "x", "seconds": seconds})
    if give_back:
        worker("POST", f"/batches/{batch['id']}/return")
    return batch


def staffed(owner, name="worker", **settings):
    project = owner.project(**{"hourly_rate": "36"} | settings)
    owner.upload(project)
    return f"/projects/{project['id']}", owner.join(project, name)


def column(owner, path, name):
    return [row[name] for row in owner("GET", f"{path}/payments").json]


@pytest.mark.parametrize(
    ("currency", "rate", "amount"), [("USD", "18", "0.51"), ("JPY", "1500", "42"), ("KWD", "4", "0.112")]
)
def test_an_amount_has_the_places_of_its_currency(owner, currency, rate, amount):
    path, worker = staffed(owner, currency=currency, hourly_rate=rate)
    for seconds in (0.001, 0.001, 100.998):
        work(worker, seconds)
    [row] = owner("GET", f"{path}/payments").json
    assert {"external_id": "worker", "seconds": 101, "amount": amount, "currency": currency}.items() <= row.items()
    assert worker("GET", "/me").json["earnings"]["amount"] == amount


def test_a_budget_can_be_an_amount_and_go_back_to_time(owner):
    body = {"name": "p", "budget_amount": "100", "hourly_rate": "12", "fee_percent": "25"}
    project = owner("POST", "/projects", json=body).json
    assert (project["budget_amount"], project["budget_seconds"]) == ("100.00", 23995.2)
    project = owner("PATCH", f"/projects/{project['id']}", json={"budget_seconds": 60}).json
    assert (project["budget_amount"], project["budget_seconds"]) == (None, 60)


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({}, "budget_seconds"),
        ({"budget_amount": "5", "budget_seconds": 5}, "budget_amount"),
        ({"budget_amount": "5.50", "currency": "JPY"}, "budget_amount"),
        ({"budget_amount": "1e12", "hourly_rate": "0.0001"}, "budget_amount"),
        ({"budget_amount": "NaN"}, "budget_amount"),
        ({"budget_amount": "5", "hourly_rate": "0"}, "hourly_rate"),
        ({"budget_amount": "5", "fee_percent": "1e-999999"}, "fee_percent"),
    ],
)
def test_bad_terms_are_named_and_nothing_is_stored(owner, body, field):
    assert list(owner("POST", "/projects", 422, json={"name": "p"} | body).json["errors"]) == [field]
    assert owner("GET", "/projects").json["total"] == 0


def test_the_csv_reads_as_utf_8_in_a_spreadsheet_and_holds_no_formula(owner):
    path, _ = staffed(owner, 'Zoë, "李"')
    for name in ("=1+1", "@SUM(A1)", "-2", "a;=1"):
        owner.join(owner("GET", path).json, name)
    content = owner("GET", f"{path}/payments?format=csv").data
    assert content.startswith(b"\xef\xbb\xbfexternal_id,seconds,amount,currency,")
    rows = csv.DictReader(io.StringIO(content.decode("utf-8-sig")))
    assert {row["external_id"] for row in rows} == {'Zoë, "李"', "'=1+1", "'@SUM(A1)", "'-2", "a;'=1"}


def test_a_sheet_records_once_what_it_lists_and_nothing_that_came_after(owner):
    path, worker = staffed(owner, fee_percent="10")
    owner("POST", f"{path}/pay-sheet", 409)
    work(worker, 100)
    batch = work(worker, 50, give_back=False)
    sheet = owner("POST", f"{path}/pay-sheet").json
    worker("POST", f"/batches/{batch['id']}/return")
    assert owner("POST", f"{path}/pay-sheet").json == sheet
    assert ",1.00,0.00,1.00," in owner("GET", f"{path}/pay-sheet?format=csv").text
    for _ in range(2):
        owner("POST", f"{path}/pay-sheet/paid", json={"sheet_id": sheet["id"]})
    assert [column(owner, path, name) for name in ("amount", "paid", "owed")] == [["1.50"], ["1.00"], ["0.50"]]
    entries = [(entry["kind"], float(entry["amount"])) for entry in owner("GET", f"{path}/ledger").json["entries"]]
    assert entries == [("work", 1), ("work", 0.5), ("payment", 1), ("fee", 0.1)]

    discarded = owner("POST", f"{path}/pay-sheet").json
    owner("DELETE", f"{path}/pay-sheet")
    owner("POST", f"{path}/pay-sheet/paid", 404, json={"sheet_id": discarded["id"]})


def test_a_single_payment_is_recorded_once_and_never_beside_a_sheet_that_lists_the_worker(owner):
    path, worker = staffed(owner)
    work(worker, 100)
    single = f"/workers/{column(owner, path, 'worker_id')[0]}/payments"
    for _ in range(2):
        assert owner("POST", single, json={"amount": "0.40", "reference": "first"}).json["owed"] == "0.60"
    owner("POST", single, 409, json={"amount": "0.10", "reference": "first"})
    owner("POST", single, 409, json={"amount": "0.61", "reference": "second"})
    owner("POST", single, 422, json={"amount": "0.001", "reference": "second"})
    sheet = owner("POST", f"{path}/pay-sheet").json
    work(worker, 50)
    owner("POST", single, json={"amount": "0.40", "reference": "first"})
    assert "sheet" in owner("POST", single, 409, json={"amount": "0.50", "reference": "second"}).json["message"]
    owner("POST", f"{path}/pay-sheet/paid", json={"sheet_id": sheet["id"]})
    owner("POST", single, json={"amount": "0.50", "reference": "second"})
    assert worker("GET", "/me").json["paid"] == "1.50"


def test_places_are_offered_only_while_there_is_work_for_them(owner):
    project = owner.project(budget_seconds=66_000)
    owner.upload(project)
    path = f"/projects/{project['id']}"
    connector = owner("PUT", f"{path}/connector", json={"platform": "other", "stint_seconds": 600}).json
    assert 0 < connector["places_needed"] < 10 < connector["places_left"] == 100
    owner("POST", f"{path}/close")
    connector = owner("GET", f"{path}/connector").json
    assert connector["places_needed"] == connector["places_left"] == 0


SONA = "https://uni.sona-systems.com/webstudy_credit.aspx?experiment_id=1&credit_token=t&survey_code="


@pytest.mark.parametrize(
    ("settings", "query", "reward", "redirect"),
    [
        (
            {"platform": "prolific", "code": "A&B"},
            "?PROLIFIC_PID={{%PROLIFIC_PID%}}&SESSION_ID={{%SESSION_ID%}}",
            "2.00",
            "https://app.prolific.com/submissions/complete?cc=A%26B",
        ),
        ({"platform": "connect", "code": "ABC"}, "", "2.00", None),
        ({"platform": "clickworker"}, "", "2.00", None),
        ({"platform": "sona", "redirect_url": SONA + "{id}"}, "?id=%SURVEY_CODE%", "0.00", SONA + "1%26x%3D%7Bcode%7D"),
    ],
)
def test_each_preset_gives_its_link_and_sends_the_worker_back(owner, nobody, settings, query, reward, redirect):
    project = owner.project()
    path = f"/projects/{project['id']}"
    connector = owner("PUT", f"{path}/connector", json={"stint_seconds": 600} | settings).json
    assert (connector["entry_url"], connector["base_reward"]) == (project["join_url"] + query, reward)
    worker = owner.join(project, "1&x={code}")
    stint = worker("GET", "/me").json["stint"]
    assert (stint["code"], stint["redirect_url"]) == (None, None)
    page = owner.app.test_client().get(f"/join/{project['join_code']}").text
    assert not any(secret in page for secret in ("A&amp;B", "ABC", "credit_token"))
    owner("DELETE", f"{path}/connector", 409)

    stint = worker("POST", "/batches?me=true").json["me"]["stint"]
    assert (stint["state"], stint["redirect_url"]) == ("finished", redirect)
    [found] = owner("GET", f"{path}/stints", query_string={"search": f" {stint['code'].lower()} "}).json["stints"]
    assert found["external_id"] == "1&x={code}"
    assert owner("GET", f"{path}/stints?search=MADEUP").json["total"] == 0


@pytest.mark.parametrize(
    ("wrong", "field"),
    [
        *(
            ({"redirect_url": url}, "redirect_url")
            for url in (
                "javascript:alert(1)",
                "//a.example",
                "https://{id}.example/",
                "https://a.example/{x}",
                "http://[",
            )
        ),
        ({"platform": "sona", "redirect_url": SONA + "XXXX"}, "redirect_url"),
        ({"platform": "prolific"}, "code"),
        ({"platform": "prolific", "code": "C", "base_reward": "1.33"}, "base_reward"),
        ({"platform": "mturk"}, "platform"),
        ({"id_parameter": "a&b"}, "id_parameter"),
    ],
)
def test_a_bad_connector_is_named(owner, wrong, field):
    path = f"/projects/{owner.project()['id']}/connector"
    reply = owner("PUT", path, 422, json={"platform": "other", "stint_seconds": 600} | wrong)
    assert list(reply.json["errors"]) == [field]
    owner("GET", path, 404)


def test_the_cap_and_a_replaced_link_keep_out_only_newcomers(owner, nobody):
    project = owner.project(max_workers=1)
    first = owner.join(project, join_secret="mine")
    assert "places" in nobody("POST", f"/join/{project['join_code']}", 409, json={"external_id": "x"}).json["errors"]
    replaced = owner("POST", f"/projects/{project['id']}/join-link").json
    nobody("POST", f"/join/{project['join_code']}", 404, json={"external_id": "x"})
    assert owner.join(replaced, join_secret="mine")("GET", "/me").json == first("GET", "/me").json


def test_voiding_made_up_ids_gives_back_all_that_they_took(owner, context):
    terms = {"name": "p", "budget_amount": "10", "hourly_rate": "36", "fee_percent": "25", "external_audio": True}
    project = owner("POST", "/projects", json=terms | {"trust_reported_time": True}).json
    path = f"/projects/{project['id']}"
    owner.upload(project)
    owner("PUT", f"{path}/connector", json={"platform": "other", "stint_seconds": 100})
    holder, reader = owner.join(project, "holder"), owner.join(project, "reader")
    holder("POST", "/batches")
    reader("POST", "/me/time", json={"instructions": 30})
    owner("POST", f"{path}/close")
    reader("POST", "/batches")
    late = owner.join(project, "late")
    ids = [worker("GET", "/me").json["worker_id"] for worker in (holder, reader, late)]
    assert sorted(column(owner, path, "owed")) == ["0.00", "1.00", "1.00"]

    owner("POST", f"{path}/pay-sheet")
    assert "pay sheet" in owner("POST", f"/workers/{ids[1]}/void", 409).json["message"]
    owner("DELETE", f"{path}/pay-sheet")
    owner("POST", f"/workers/{ids[0]}/void")
    owner("PATCH", path, json={"fee_percent": "10"})
    for worker_id in 2 * ids:
        row = owner("POST", f"/workers/{worker_id}/void").json
        assert (row["amount"], row["base_owed"], row["fees"], row["code"]) == ("0.00", "0.00", "0.00", None)
    late("GET", "/me", 401)
    after = audit(context, project["id"])
    assert (after.spent_ms, after.reserved_ms, after.earned, after.fees, after.margins) == (0, 0, 0, 0, 0)
    amounts = [float(entry["amount"]) for entry in owner("GET", f"{path}/ledger").json["entries"]]
    assert amounts == [0.3, 0.7, 1, -0.3, -0.7, -1]


def test_pay_that_was_worked_for_or_paid_cannot_be_voided(owner):
    path, worker = staffed(owner)
    work(worker, 10)
    owner("PUT", f"{path}/connector", json={"platform": "other", "stint_seconds": 100})
    late = owner.join(owner("POST", f"{path}/close").json, "late")
    ids = [one("GET", "/me").json["worker_id"] for one in (worker, late)]
    owner("POST", f"/workers/{ids[1]}/payments", json={"amount": "1", "reference": "x", "base": True})
    for worker_id in ids:
        assert "their pay stands" in owner("POST", f"/workers/{worker_id}/void", 409).json["message"]


def note_on_page(owner, project):
    page = owner.app.test_client().get(f"/join/{project['join_code']}").text
    return page.partition('data-opened="')[2].partition('"')[0]


def test_reading_before_joining_counts_only_with_the_pages_own_note(owner, context):
    project = owner.project(trust_reported_time=False)
    note = note_on_page(owner, project)
    context.clock.now += 50
    for opened, seconds in ((note, 50), ("1" + note, 0)):
        worker = owner.join(project, opened, opened=opened)
        assert worker("POST", "/me/time", json={"instructions": 200}).json["extra_time"]["instructions"] == seconds


@pytest.mark.parametrize("trusted", [False, True])
def test_reading_in_vain_is_paid_only_to_those_who_opened_the_page_before_the_end(owner, context, trusted):
    project = owner.project(trust_reported_time=trusted)
    early = note_on_page(owner, project)
    owner("POST", f"/projects/{project['id']}/close")
    late = note_on_page(owner, project)
    context.clock.now += 50
    for name, opened, seconds in (("early", early, 50), ("late", late, 0)):
        worker = owner.join(project, name, opened=opened)
        context.clock.now += 50
        worker("POST", "/me/time", json={"instructions": 50})
        assert worker("POST", "/batches?me=true").json["me"]["earnings"]["seconds"] == seconds


def test_one_call_returns_a_batch_and_leases_the_next_and_can_be_repeated(owner):
    _, worker = staffed(owner)
    old = work(worker, 10, give_back=False)
    first, again = (worker("POST", f"/batches?returning={old['id']}&me=true").json for _ in range(2))
    assert first["id"] == again["id"] != old["id"]
    assert first["me"]["earnings"]["seconds"] == 10


def test_a_problem_reaches_the_requester_once(owner):
    path, worker = staffed(owner)
    segment = work(worker, 1)["segments"][0]
    for _ in range(2):
        worker("POST", "/me/problems", json={"text": "No sound", "segment_id": segment["id"]})
    owner.join(owner("GET", path).json, "other")(
        "POST", "/me/problems", 404, json={"text": "x", "segment_id": segment["id"]}
    )
    [problem] = owner("GET", f"{path}/problems").json["problems"]
    assert (problem["text"], problem["external_id"], problem["start"]) == ("No sound", "worker", segment["start"])
