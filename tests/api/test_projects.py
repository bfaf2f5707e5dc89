import io

import pytest
from sqlalchemy import func, select

from dispatcher.store.tables import Base
from tests.cast import wav


def test_a_new_project_has_the_defaults_and_a_join_link(owner):
    project = owner("POST", "/projects", json={"name": " Lectures ", "budget_seconds": 600}).json
    expected = {"name": "Lectures", "batch_seconds": 150, "hourly_rate": "12.00", "quality_checks": True}
    expected |= {"trust_reported_time": False, "external_audio": False, "spent_seconds": 0, "pending_jobs": 0}
    assert expected.items() <= project.items()
    assert project["join_url"] == f"http://localhost/join/{project['join_code']}"


@pytest.mark.parametrize(
    "wrong",
    [
        {"budget_seconds": -1},
        {"budget_seconds": "NaN"},
        {"budget_seconds": True},
        {"budget_seconds": 10**400},
        {"name": "\0 "},
        {"hourly_rate": "12,50"},
        {"currency": "euro"},
        {"budget": 5},
    ],
    ids=lambda wrong: next(iter(wrong)),
)
def test_a_bad_setting_is_named_and_nothing_is_stored(owner, wrong):
    reply = owner("POST", "/projects", 422, json={"name": "p", "budget_seconds": 60} | wrong).json
    assert list(reply["errors"]) == list(wrong)
    assert owner("GET", "/projects").json["total"] == 0


@pytest.mark.parametrize(
    ("body", "status"), [("{", 400), ("[]", 422), ("[" * 100_000, 400), (" " * 2**21, 413)], ids=range(4)
)
def test_a_body_that_is_no_settings_gets_a_json_error(owner, body, status):
    assert owner("POST", "/projects", status, data=body, content_type="application/json").json["message"]


def test_lists_come_in_pages(owner, context):
    for name in "abc":
        context.clock.now += 1
        owner.project(name=name)
    pages = [owner("GET", f"/projects?per_page=2&page={page}").json for page in (1, 2)]
    assert [[project["name"] for project in page["projects"]] for page in pages] == [["a", "b"], ["c"]]
    assert [page["next_page"] for page in pages] == [2, None]


def test_closing_is_final(owner):
    project = owner.project()
    path = f"/projects/{project['id']}"
    assert [owner("POST", f"{path}/{act}").json["state"] for act in ("pause", "resume", "close")] == [
        "paused",
        "open",
        "closed",
    ]
    owner("POST", f"{path}/resume", 409)
    owner.upload(project, 409)


def test_deleting_a_project_leaves_nothing_of_it(owner, context):
    project = owner.project()
    owner.upload(project, audio=wav(300))
    worker = owner.join(project)
    segment = worker("POST", "/batches").json["segments"][0]
    worker("PUT", f"/segments/{segment['id']}/answer", json={"text": "new", "seconds": 3})
    owner("DELETE", f"/projects/{project['id']}", 204)
    worker("GET", "/me", 401)
    with context.read() as session:
        used = {
            name
            for name, table in Base.metadata.tables.items()
            if session.scalar(select(func.count()).select_from(table))
        }
    assert used == {"requesters", "secrets", "erasures"}
    assert not context.media.names()


def test_every_route_is_closed_to_all_but_its_own_caller(owner, outsider, nobody):
    project = owner.project()
    recording, worker = owner.upload(project, audio=wav(300)), owner.join(project)
    batch, colleague = worker("POST", "/batches").json, owner.join(project, "colleague")
    edit = {"first_word": 0, "end_word": 1, "text": "x"}
    ids = {
        "project_id": project["id"],
        "recording_id": recording["id"],
        "material_id": owner(
            "POST", f"/projects/{project['id']}/materials", data={"file": (io.BytesIO(b"x"), "x")}
        ).json["id"],
        "worker_id": worker("GET", "/me").json["worker_id"],
        "webhook_id": owner("POST", "/webhooks", json={"url": "https://hooks.test/"}).json["webhook"]["id"],
        "delivery_id": "any",
        "draft_id": "any",
        "name_id": "any",
        "submission_id": "any",
        "batch_id": batch["id"],
        "segment_id": batch["segments"][0]["id"],
        "change_id": owner("POST", f"/recordings/{recording['id']}/changes", json=edit).json["id"],
    }
    bodies = {
        "changes": edit,
        **{last: {"text": "x", "spellings": ["y"]} for last in ("names", "preview")},
        "publish": {"most_cost": "1"},
        "decision": {"decision": "pay"},
        ids["worker_id"]: {"standing": "stopped"},
        "answer": {"text": "", "seconds": 1},
        "connector": {"platform": "other", "stint_seconds": 600},
        "paid": {"sheet_id": "x"},
        "payments": {"amount": "1", "reference": "x"},
        "invitations": {"external_id": "x"},
        "upload-plan": {"paths": ["x"]},
    }
    paths = nobody("GET", "/openapi.json").json["paths"]
    assert len(paths) > 20
    for template, operations in paths.items():
        for method in set(operations) - {"parameters"}:
            if template.startswith("/api/v1/join"):
                continue
            path = template.removeprefix("/api/v1").format(**ids)
            wrong_kind, stranger = (
                (owner, colleague)
                if operations[method]["tags"] in (["work"], ["resuming"], ["me"])
                else (worker, outsider)
            )
            nobody(method, path, 401)
            wrong_kind(method, path, 401)
            if "{" in template:
                options = {
                    "json": bodies.get(path.rpartition("/")[2], {"undone": True} if "change_id" in template else {})
                }
                if "multipart/form-data" in operations[method].get("requestBody", {}).get("content", {}):
                    field = {"audio": "audio", "materials": "file"}.get(path.rpartition("/")[2], "draft")
                    options = {"data": {field: (io.BytesIO(b"x"), "x")}}
                stranger(method, path, 404, **options)
    assert outsider("GET", "/projects").json["projects"] == []


def test_tokens_and_secrets_are_stored_only_as_hashes(owner, context):
    project = owner.project()
    worker = owner.join(project, join_secret="a secret of mine")
    link = owner("POST", f"/projects/{project['id']}/invitations", json={"external_id": "invited"}).json
    with context.read() as session:
        stored = str([session.execute(select(table)).all() for table in Base.metadata.tables.values()])
    assert "invited" in stored
    for secret in (
        owner.headers["Authorization"][7:],
        worker.headers["Authorization"][7:],
        "a secret of mine",
        link["join_code"],
    ):
        assert secret not in stored
