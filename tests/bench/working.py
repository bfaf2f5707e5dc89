"""Simulated people who work over HTTP, with clients light enough to leave the cores to the server."""

import http.client
import json
import time
from collections import defaultdict
from urllib.parse import urlsplit

import numpy as np

from dispatcher.simulation.reference import Reference
from dispatcher.transcripts import normalising
from tests import servers
from tests.bench.measuring import earnings_ctm, earnings_drafts
from tests.cast import ctm, wav


class Line:
    """One kept-alive connection, which times its calls."""

    def __init__(self, url, token):
        self.connection = http.client.HTTPConnection(urlsplit(str(url)).netloc, timeout=120)
        self.token, self.seconds = token, defaultdict(list)

    def call(self, name, method, path, body=None, token=None):
        headers = servers.bearer(token or self.token) | {"Content-Type": "application/json"}
        began = time.perf_counter()
        request = method, f"/api/v1{path}", body and json.dumps(body).encode(), headers
        try:
            self.connection.request(*request)
            reply = self.connection.getresponse()
        except ConnectionError:
            # The server closes a connection that stands idle, and a browser would open another.
            self.connection.close()
            self.connection.request(*request)
            reply = self.connection.getresponse()
            self.seconds["reconnected"].append(time.perf_counter() - began)
        content = reply.read()
        self.seconds[name].append(time.perf_counter() - began)
        assert reply.status == 200, content
        return content if name == "clip" else json.loads(content)


class Job:
    """A project of earnings calls under default settings, but for the clock and the audio."""

    def __init__(self, api, words, budget_seconds):
        self.api, settings = api, {"external_audio": True, "trust_reported_time": True}
        self.project = api.post("/projects", json={"name": "load", "budget_seconds": budget_seconds, **settings}).json()
        for file in earnings_ctm(words):
            api.post(f"/projects/{self.project['id']}/recordings", files={"draft": file}).raise_for_status()
        texts = [path.read_text() for path in sorted((servers.SHARED_DATA / "earnings").glob("*.ref.txt"))]
        self.truths = list(map(Reference.of, earnings_drafts(10**6)[: len(texts)], texts))
        self.clips = self._clips()
        self.settle()

    def settle(self):
        path = f"/projects/{self.project['id']}"
        servers.until(lambda: not self.api.get(path).json()["pending_jobs"], 600, 0.2)

    def join(self, name, project=None):
        code = (project or self.project)["join_code"]
        return self.api.post(f"/join/{code}", json={"external_id": name}).raise_for_status().json()["token"]

    def _clips(self):
        """A hundred hours of audio would take 11 GB. A clip costs the same in any project, so a small one has them."""
        project = self.api.post("/projects", json={"name": "clips", "budget_seconds": 3600}).json()
        files = {"draft": ctm(words=1200), "audio": wav(700)}
        self.api.post(f"/projects/{project['id']}/recordings", files=files).raise_for_status()
        servers.settled(self.api, project["id"])
        token = self.join("listener", project)
        segments = self.api.post("/batches", headers=servers.bearer(token)).json()["segments"]
        return [(f"/segments/{segment['id']}/clip", token) for segment in segments]


class Shift:
    """One person's work. `paced`, they take as long as they report, and fetch a clip for each segment."""

    def __init__(self, job, number, person, paced):
        self.job, self.person, self.paced, self.random = job, person, paced, np.random.default_rng(number)
        self.line = Line(job.api.base_url, job.join(f"worker {number}"))
        self.done, self.batches_behind, self._returned = [], [], [0]

    def work(self, going_on):
        """`going_on` is asked before each answer."""
        batch = self._lease("")
        while going_on(self) and batch.get("status") != "done":
            active = 0.0
            for segment in batch.get("segments", ()):
                if active < batch["seconds"] and going_on(self):
                    active += self._answer(segment)
            if batch["status"] == "work":
                self._returned.append(len(self.done))
                batch = self._lease(f"&returning={batch['id']}") if going_on(self) else self._leave(batch)
            else:
                time.sleep(batch["retry_after"])
                batch = self._lease("")
        if batch.get("status") == "work":
            self._leave(batch)
        self.line.connection.close()

    @property
    def errors_mended(self):
        """Against the draft's own words, so that planted errors do not count."""
        return sum(
            normalising.errors_between(truth.draft.text(segment["first_word"], segment["end_word"]), text)
            for truth, segment, text, _ in self.done
        )

    def _lease(self, returning):
        batch = self.line.call("batch", "POST", f"/batches?words=true&me=true{returning}")
        if batch["status"] != "work":
            self.line.seconds["no batch"].append(self.line.seconds["batch"].pop())
        self.batches_behind.append(sum(count > batch["me"]["answers_in_plan"] for count in self._returned))
        return batch

    def _leave(self, batch):
        self.line.call("return", "POST", f"/batches/{batch['id']}/return")
        return {}

    def _answer(self, segment):
        truth = self.job.truths[int(segment["recording"].removeprefix("call")) % len(self.job.truths)]
        text, seconds = self.person.answer(segment["text"], truth, segment["start"], segment["end"], self.random)
        if self.paced:
            path, token = self.job.clips[self.random.integers(len(self.job.clips))]
            self.line.call("clip", "GET", path, token=token)
            time.sleep(seconds)
        self.line.call("answer", "PUT", f"/segments/{segment['id']}/answer", {"text": text, "seconds": seconds})
        self.done.append((truth, segment, text, seconds))
        return seconds
