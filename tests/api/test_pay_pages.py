"""What the dashboard and the API say of money: one figure everywhere, and nothing that is not so."""

import re
from decimal import Decimal
from html import unescape

import pytest

from dispatcher.services import running
from tests.api.test_payments import column, staffed, work
from tests.auditing import audit
from tests.servers import ADMIN_TOKEN


@pytest.fixture
def database_url():
    """What differs between the databases is tested with the services."""


@pytest.fixture
def browser(owner):
    client = owner.app.test_client()
    token = re.search(r'name="csrf_token"[^>]* value="([^"]+)"', client.get("/sign-in").text)[1]
    client.post("/sign-in", data={"token": ADMIN_TOKEN, "csrf_token": token})
    return client


def words(reply):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", reply.text)).split())


def pay_by_sheet(owner, path):
    sheet = owner("POST", f"{path}/pay-sheet").json
    return owner("POST", f"{path}/pay-sheet/paid", json={"sheet_id": sheet["id"]}).json


def latecomers(owner, count, base_reward, **settings):
    """Each finds the project closed, and so is owed just the base reward."""
    project = owner.project(**settings)
    path = f"/projects/{project['id']}"
    owner("PUT", f"{path}/connector", json={"platform": "other", "stint_seconds": 30, "base_reward": base_reward})
    owner("POST", f"{path}/close")
    return path, [owner.join(project, f"w{number}") for number in range(count)]


def test_every_total_is_the_sum_of_what_the_ledger_rounds(owner, browser):
    path, _ = latecomers(owner, 40, "0.10", fee_percent="33.3")
    for _ in ("owed", "paid"):
        page = words(browser.get(f"{path}/pay"))
        assert "Earned 4.00 USD" in page and "Fees 1.20 USD" in page
        assert owner("GET", path).json["spent_amount"] == "5.20"
        assert "5.20 USD of" in words(browser.get(path))
        if "Make a pay sheet" in page:
            assert sum(Decimal(row["fees"]) for row in pay_by_sheet(owner, path)["payments"]) == Decimal("1.20")
    entries = owner("GET", f"{path}/ledger?per_page=1000").json["entries"]
    assert sum(Decimal(entry["amount"]) for entry in entries if entry["kind"] == "fee") == Decimal("1.20")

    assert "All past payments" in words(browser.get(f"{path}/pay"))
    history = " ".join(words(browser.get(f"{path}/pay/history?page={number}")) for number in range(1, 5))
    assert (history.count("0.10 USD base reward"), history.count("0.03 USD fee")) == (40, 40)


def test_the_payment_that_clears_a_debt_clears_the_fee_that_was_shown(owner):
    path, worker = staffed(owner, fee_percent="34")
    work(worker, 10.4)
    [row] = pay_by_sheet(owner, path)["payments"]
    assert row["fees"] == owner("GET", f"{path}/ledger").json["entries"][-1]["amount"] == "0.04"


def test_a_sheets_advice_follows_what_it_lists_and_not_the_platform_now_in_use(owner, browser):
    path, _ = latecomers(owner, 2, "0.10")
    owner("POST", f"{path}/pay-sheet")
    owner("DELETE", f"{path}/connector")
    assert "platform, which then pays base_owed , 0.20 USD in all" in words(browser.get(f"{path}/pay"))

    path, worker = staffed(owner)
    work(worker, 10)
    owner("POST", f"{path}/pay-sheet")
    owner("PUT", f"{path}/connector", json={"platform": "other", "stint_seconds": 30})
    assert "Pay its owed column" in words(browser.get(f"{path}/pay"))


@pytest.mark.parametrize(("fate", "status", "said"), [("paid", 409, "marked as paid"), ("discarded", 404, "discarded")])
def test_an_old_tab_neither_downloads_nor_discards_a_newer_sheet(owner, browser, fate, status, said):
    path, worker = staffed(owner)
    work(worker, 10)
    owner("POST", f"{path}/pay-sheet")
    tab = unescape(browser.get(f"{path}/pay").text)
    download = re.search(r'href="([^"]+)">Download the sheet', tab)[1]
    discard = re.search(r'data-call="DELETE /api/v1([^"]+pay-sheet[^"]*)"', tab)[1]
    assert ",0.10," in browser.get(download).text

    pay_by_sheet(owner, path) if fate == "paid" else owner("DELETE", discard)
    work(worker, 50)
    newer = owner("POST", f"{path}/pay-sheet").json
    refusal = browser.get(download)
    assert (refusal.status_code, refusal.mimetype, said in refusal.text) == (status, "text/html", True)
    owner("GET", discard, status)
    owner("DELETE", discard, status)
    assert owner("GET", f"{path}/pay-sheet").json == newer


def test_a_voided_code_is_found_and_is_called_void(owner, browser):
    path, [worker] = latecomers(owner, 1, "0.10")
    me = worker("GET", "/me").json
    owner("POST", f"/workers/{me['worker_id']}/void")
    page = words(browser.get(f"{path}/platform", query_string={"q": me["stint"]["code"]}))
    assert "w0 Voided" in page and f"{me['stint']['code']} given out, then voided" in page
    assert column(owner, path, "code") == [None]


@pytest.mark.parametrize("on_a_platform", [False, True])
def test_revoking_a_worker_frees_what_they_held_and_leaves_what_they_earned(owner, context, on_a_platform):
    project = owner.project(hourly_rate="36")
    path = f"/projects/{project['id']}"
    owner.upload(project)
    if on_a_platform:
        owner("PUT", f"{path}/connector", json={"platform": "other", "stint_seconds": 600})
    work(owner.join(project), 10, give_back=False)
    link = f"/workers/{column(owner, path, 'worker_id')[0]}/link"
    for _ in range(2):
        owner("DELETE", link)
    assert (audit(context, project["id"]).reserved_ms, column(owner, path, "owed")) == (0, ["0.10"])

    running.run_pending(context, project["id"])
    assert owner.join(owner("POST", link).json)("POST", "/batches").json["status"] == "work"


@pytest.mark.parametrize(
    ("budget", "typed", "said"),
    [
        ({"budget_seconds": 3600}, "budget_seconds=600", "This cuts the budget, which is now 1 h (12.00 USD). A total"),
        ({"budget_seconds": 3600}, "budget_amount=5", "This cuts the budget"),
        ({"budget_seconds": 3600}, "budget_seconds=3600", "A total"),
        ({"budget_amount": "6"}, "budget_seconds=600", "This cuts the budget"),
        ({"budget_amount": "6"}, "budget_seconds=3600", "This replaces the budget of 6.00 USD with one in time."),
        ({"budget_amount": "6"}, "budget_amount=6", "A total"),
    ],
)
def test_a_quote_says_first_when_it_would_cut_or_replace_the_budget(owner, browser, budget, typed, said):
    project = owner("POST", "/projects", json={"name": "p"} | budget).json
    assert words(browser.get(f"/projects/{project['id']}/quote?{typed}")).startswith(said)
