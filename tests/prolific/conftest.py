from decimal import Decimal

import pytest
from sqlalchemy import select

from dispatcher.services import payments, running
from dispatcher.services.context import JobRef
from dispatcher.store.tables import Job, JobKind, Project
from tests.api.conftest import Caller, owner  # noqa: F401
from tests.cast import ctm
from tests.prolific.fake import TOKEN, prolific

on_both_databases = pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)


class Scene:
    """A requester with a project, their Prolific, and the people who come from it."""

    def __init__(self, context, owner, fake):  # noqa: F811
        self.context, self.owner, self.fake = context, owner, fake

    def project(self, budget="30.00", words=1500, **settings):
        settings = {"name": "p", "budget_amount": budget, "external_audio": True} | settings
        self.id = self.owner("POST", "/projects", json={"trust_reported_time": True} | settings).json["id"]
        self.path = f"/projects/{self.id}"
        self.owner.upload({"id": self.id}, draft=ctm(words=words))
        self.owner("PUT", "/prolific", json={"token": TOKEN})
        return self

    def draft(self, status=None, **settings):
        return self.owner("POST", f"{self.path}/study", status, json={"stint_seconds": 120} | settings).json

    def do(self, action, status=None, **body):
        return self.owner("POST", f"{self.path}/study/{action}", status, json=body).json

    def publish(self, **settings):
        self.do("publish", most_cost=self.draft(**settings)["most_cost"])
        self.wait(0, 5)
        return self

    @property
    def study(self):
        return self.owner("GET", f"{self.path}/study").json

    def row(self, submission):
        rows = self.owner("GET", f"{self.path}/study/submissions?per_page=1000").json["submissions"]
        return next(row for row in rows if row["id"] == submission["id"])

    def decide(self, submission, decision, status=None):
        self.do(f"submissions/{submission['id']}/decision", status, decision=decision)

    def wait(self, *seconds):
        """Move the clock by each in turn, and run what is then due."""
        for step in seconds:
            self.context.clock.now += step
            running.sweep(self.context)
            running.run_pending(self.context, self.id)
            with self.context.read() as session:
                keys = session.scalars(select(Job.key).where(Job.kind == JobKind.FOLLOW_STUDY)).all()
            for key in keys:
                running.run(self.context, JobRef(JobKind.FOLLOW_STUDY, key))

    def knock(self, submission, **wrong):
        code = self.fake.study["external_study_url"].partition("?")[0].rpartition("/")[2]
        body = {"external_id": submission["participant"], "submission_id": submission["id"]} | wrong
        return self.owner.app.test_client().post(f"/api/v1/join/{code}", json=body)

    def join(self, submission, status=None, **wrong):
        reply = self.knock(submission, **wrong)
        assert reply.status_code == (status or 200), reply.text
        return reply.json if status else Caller(self.owner.app, reply.json["token"])

    def work(self, me, seconds=50.0, batches=100):
        """Answer until told that it is over, and give the reason."""
        for _ in range(batches):
            batch = me("POST", "/batches").json
            if batch["status"] == "done":
                return batch["reason"]
            for segment in batch.get("segments", [])[: -int(-batch.get("seconds", 0) // seconds)]:
                me("PUT", f"/segments/{segment['id']}/answer", json={"text": segment["text"], "seconds": seconds})
            if batch["status"] == "work":
                me("POST", f"/batches/{batch['id']}/return")
            else:
                running.run_pending(self.context, self.id)
        return None

    def finisher(self, status="AWAITING REVIEW"):
        """Works 150 s of a 120 s stint, which at 12.00 an hour earns the reward of 0.40 and a bonus of 0.10."""
        submission = self.fake.accept()
        assert self.work(self.join(submission)) == "stint_over"
        submission["status"] = status
        return submission

    def check_books(self):
        """Everybody has had what they earned, the ledger agrees with Prolific, and the budget holds."""
        received = {one["participant"]: self.fake.received(one) for one in self.fake.submissions.values()}
        with self.context.read() as session:
            balances = payments.balances(session, project := session.get(Project, self.id))
        for balance in balances:
            assert balance.amount == balance.paid == received.pop(balance.worker.external_id)
        assert not any(received.values())
        assert Decimal(self.fake.charged) / 100 + project.reserved_amount <= project.budget_amount
        assert project.earned == sum(balance.worker.earned for balance in balances)


@pytest.fixture
def database_url(request):
    """SQLite, but for the tests that are marked `on_both_databases`."""
    return request.getfixturevalue("postgres_url") if getattr(request, "param", None) == "postgresql" else None


@pytest.fixture
def fake(context):
    with prolific(context.clock) as fake:
        context.outside.prolific_url = fake.url
        yield fake


@pytest.fixture
def scene(context, owner, fake):  # noqa: F811
    return Scene(context, owner, fake)
