"""A requester's way from a budget in money to a paid sheet."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.editing import create_project, made_up
from tests.servers import ADMIN_TOKEN, bearer


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def look(page):
    assert [found["id"] for found in Axe().run(page).response["violations"]] == []


def test_a_requester_recruits_verifies_a_code_and_pays(api, page):
    page.set_default_timeout(20_000)
    project = create_project(api, made_up(), budget_seconds=0, trust_reported_time=True)
    page.goto(f"{api.site}/sign-in#{ADMIN_TOKEN}")
    page.wait_for_url(f"{api.site}/")
    page.goto(f"{api.site}/projects/{project['id']}/pay")
    page.get_by_label("Platform fee").fill("25")
    press(page, "Save rate and fee")
    expect(page.locator("#toast")).to_have_text("Saved.", timeout=20_000)

    page.get_by_role("link", name="Overview").click()
    for typed, total in (("20.10", "20.10"), ("0.2", "20.30")):
        page.get_by_label("Unit").select_option("money")
        page.get_by_label("Amount of work").fill(typed)
        expect(page.locator("#quote")).to_contain_text(f"{total}\u00a0USD buys about 1\u00a0h", timeout=20_000)
        press(page, "Save budget")
        expect(page.locator("#tiles")).to_contain_text(f"of {total}\u00a0USD", timeout=20_000)
        expect(page.get_by_label("Amount of work")).to_have_value("")

    page.get_by_role("link", name="Platform", exact=True).click()
    page.get_by_role("link", name="Clickworker").click()
    page.get_by_label("Minutes per stint").fill("5")
    press(page, "Save platform")
    expect(page.locator("#places")).to_contain_text("13 empty places there, at 1.00\u00a0USD", timeout=20_000)

    me = bearer(api.post(f"/join/{project['join_code']}", json={"external_id": "<b>7"}).json()["token"])
    segment = api.post("/batches", headers=me).json()["segments"][0]
    api.post("/me/problems", json={"text": "<i>Silent", "segment_id": segment["id"]}, headers=me)
    for _ in range(2):
        batch = api.post("/batches", headers=me).json()
        api.put(f"/segments/{batch['segments'][0]['id']}/answer", json={"text": "x", "seconds": 165}, headers=me)
        api.post(f"/batches/{batch['id']}/return", headers=me)
    page.get_by_role("searchbox").fill(api.post("/batches?me=true", headers=me).json()["me"]["stint"]["code"])
    press(page, "Verify")
    page.wait_for_url("**?q=*")
    expect(page.locator("#stints")).to_contain_text("<b>7 Finished")
    look(page)

    page.get_by_role("link", name="<b>7").click()
    expect(page.locator("#problems")).to_contain_text("<i>Silent")
    page.get_by_label("Bonus paid").fill("0.04")
    page.locator("#pay-rest").get_by_label("Reference").fill("cash")
    press(page.locator("#pay-rest"), "Record payment")
    expect(page.locator("#pay")).to_contain_text("owed 1.06", timeout=20_000)
    look(page)

    api.post(f"/projects/{project['id']}/close")
    made_up_id = api.post(f"/join/{project['join_code']}", json={"external_id": "nobody"}).json()["worker_id"]
    page.goto(f"{api.site}/workers/{made_up_id}")
    expect(page.locator("#pay")).to_contain_text("owed 1.00")
    press(page, "Void this id")
    press(page.get_by_role("dialog"), "Void this id")
    expect(page.locator("#pay")).to_contain_text("owed 0.00", timeout=20_000)

    page.goto(f"{api.site}/projects/{project['id']}/pay")
    press(page, "Make a pay sheet")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the sheet").click()
    assert "<b>7,330.0,1.10,USD,0.04,1.06,1.00,0.06," in download.value.path().read_text("utf-8-sig")
    look(page)
    press(page, "Mark as paid")
    press(page.get_by_role("dialog"), "Mark as paid")
    expect(page.locator("#sheet")).to_contain_text("Nobody is owed anything", timeout=20_000)


def signed_in(api, page, path):
    page.set_default_timeout(20_000)
    page.goto(f"{api.site}/sign-in#{ADMIN_TOKEN}")
    page.wait_for_url(f"{api.site}/")
    page.goto(api.site + path)


def test_the_reward_follows_the_stints_length_unless_it_was_typed(api, page):
    project = create_project(api, made_up(), budget_seconds=7200)
    signed_in(api, page, f"/projects/{project['id']}/platform?platform=other")
    for minutes, typed, reward in (("15", "", "3.00"), ("0.5", "", "0.10"), ("5", "1.00", "1.00"), ("1", "", "1.00")):
        page.get_by_label("Minutes per stint").fill(minutes)
        if typed:
            page.get_by_label("Base reward").fill(typed)
        with page.expect_response("**/connector"):
            press(page, "Save platform")
        page.reload()
        expect(page.locator("#places")).to_contain_text(f"at {reward}\u00a0USD")


def test_a_second_payment_with_the_same_reference_is_refused_and_past_ones_are_shown(api, page):
    project = create_project(api, made_up(), trust_reported_time=True)
    joined = api.post(f"/join/{project['join_code']}", json={"external_id": "ann"}).json()
    batch = api.post("/batches", headers=(me := bearer(joined["token"]))).json()
    api.put(f"/segments/{batch['segments'][0]['id']}/answer", json={"text": "x", "seconds": 60}, headers=me)
    api.post(f"/batches/{batch['id']}/return", headers=me)
    signed_in(api, page, f"/workers/{joined['worker_id']}")
    for said in ("owed 0.15", "already names a payment of 0.05 USD"):
        expect(page.get_by_label("Amount paid")).to_have_value("")
        page.get_by_label("Amount paid").fill("0.05")
        page.get_by_label("Reference").fill("<i>cash")
        press(page, "Record payment")
        expect(page.locator("#pay")).to_contain_text(said, timeout=20_000)
    for path in (f"/workers/{joined['worker_id']}", f"/projects/{project['id']}/pay"):
        page.goto(api.site + path)
        expect(page.locator("#paid-out tbody tr")).to_contain_text(["<i>cash"])
        look(page)


def test_using_a_point_on_the_curve_says_when_that_cuts_the_budget(api, page):
    signed_in(api, page, f"/projects/{create_project(api, made_up(), budget_seconds=36_000)['id']}")
    page.locator("#forecast").get_by_role("button").first.click()
    expect(page.locator("#quote")).to_contain_text("This cuts the budget, which is now 10\u00a0h", timeout=20_000)
