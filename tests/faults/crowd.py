"""A project with workers who carry on through any fault as the editor does, and remember what was acknowledged."""

import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
from sqlalchemy import update

from dispatcher.store.tables import Erasure, Job
from tests.cast import audit, wav
from tests.servers import bearer, trust, until

WORKERS = 4
PAUSE_SECONDS = 0.05
# Very fast speech, so that there is much work and little audio.
WORDS, AUDIO = 4000, wav(400)
DRAFT = "".join(f"talk A {i / 10:.2f} 0.1 w{i} {0.3 if i % 7 == 0 else 1}\n" for i in range(WORDS))


class Crowd:
    def __init__(self, api, store):
        """`store` is a context on the servers' database, for looking behind the API."""
        self.api, self.store = api, store
        self.acknowledged, self.seconds, self.statuses, self.batches = {}, {}, Counter(), set()
        self._stopping, self._futures, self._quota = threading.Event(), [], 0
        settings = {"budget_seconds": 10**5, "trust_reported_time": True, "batch_seconds": 15}
        self.project = self.call("POST", "/projects", json={"name": "p", **settings}).json()
        self.path = f"/projects/{self.project['id']}"
        self.recording = self.upload("talk")
        self.settle()
        self.workers = [self.join(f"worker-{n}") for n in range(WORKERS)]

    def call(self, method, path, **options):
        def attempt():
            try:
                reply = self.api.request(method, path, **options)
            except httpx.TransportError:
                return None
            self.statuses[reply.status_code] += 1
            assert reply.is_success or reply.status_code in (502, 503, 507), reply.text
            return reply.is_success and reply

        return until(attempt, pause=PAUSE_SECONDS)

    def upload(self, name):
        files = {"draft": ("a.ctm", DRAFT), "audio": ("a.wav", AUDIO)}
        return self.call("POST", f"{self.path}/recordings", files=files, data={"name": name}).json()["recordings"][0]

    def join(self, name):
        body = {"external_id": name, "join_secret": "secret"}
        me = bearer(self.call("POST", f"/join/{self.project['join_code']}", json=body).json()["token"])
        # The audit looks for every answer in the transcript, and these workers rewrite words that look right.
        return trust(self.api, me)

    def work_batch(self, me):
        batch = self.call("POST", "/batches", headers=me).json()
        if batch["status"] == "work":
            assert self.call("GET", batch["segments"][0]["clip_url"], headers=me).content.startswith(b"RIFF")
            for segment in batch["segments"][:2]:
                body = {"text": segment["text"].replace("w", "v"), "seconds": 4}
                # Twice, as when a reply is lost.
                for _ in range(2):
                    self.call("PUT", f"/segments/{segment['id']}/answer", json=body, headers=me)
                    self.acknowledged[segment["id"]], self.seconds[segment["id"]] = body["text"], body["seconds"]
            self.call("POST", f"/batches/{batch['id']}/return", headers=me)
            self.batches.add(batch["id"])

    @contextmanager
    def working(self):
        """They are at work before the block starts, and must get on again after it ends."""

        def work(me):
            while not self._stopping.wait(PAUSE_SECONDS):
                if len(self.batches) < self._quota:
                    self.work_batch(me)

        self._stopping.clear()
        with ThreadPoolExecutor(WORKERS) as pool:
            self._futures = [pool.submit(work, me) for me in self.workers]
            try:
                self.gets_on()
                yield
                self.gets_on()
            finally:
                self._stopping.set()
        for future in self._futures:
            future.result()

    def gets_on(self):
        wanted = len(self.batches) + WORKERS
        self.works_until(lambda: len(self.batches) >= wanted)

    def works_until(self, condition):
        """And a little longer, but not for as long as a restart takes, which would use up the project."""

        def met():
            self._quota = len(self.batches) + WORKERS
            return [future.result() for future in self._futures if future.done()] or condition()

        until(met)

    def skip_waiting(self):
        """Stands in for the seconds after which the sweep takes up what was lost."""
        with self.store.write() as session:
            session.execute(update(Erasure).values(due_at=Erasure.due_at - 30))
        for column in (Job.due_at, Job.held_until):
            with self.store.locked(self.project["id"]) as (session, project):
                session.execute(
                    update(Job).where(Job.project_id == project.id, column > 0).values({column: column - 20})
                )

    def settle(self):
        return until(lambda: (found := self.call("GET", self.path).json())["pending_jobs"] == 0 and found, pause=0.1)

    def audit(self):
        """Every answer is kept and paid exactly once, and every plan has caught up."""
        self.skip_waiting()
        end = self.settle()
        audit(self.store, self.project["id"], self.acknowledged)
        assert (end["spent_seconds"], end["reserved_seconds"]) == (sum(self.seconds.values()), 0)
        for me in self.workers:
            standing = self.call("GET", "/me", headers=me).json()
            assert standing["answers_in_plan"] == standing["answers"]
        listed = self.call("GET", f"{self.path}/recordings").json()["recordings"]
        words = [
            word["text"]
            for each in listed
            for word in self.call("GET", f"/recordings/{each['id']}/transcript").json()["words"]
        ]
        assert set(" ".join(self.acknowledged.values()).split()) <= set(words)
