"""A short recording that people answer and the requester edits, all through the API and the pages."""

import html
import io
import re
import zipfile

from dispatcher.services import running
from tests.servers import ADMIN_TOKEN


def phrases(text, name="talk"):
    """A CTM with a long pause at each `|`, and a new speaker at each `||`. Words in _underscores_ are doubted."""
    rows, at = [], 0
    for turn, said in enumerate(text.split("||")):
        for phrase in said.split("|"):
            for word in phrase.split():
                rows.append(f"{name} {'AB'[turn % 2]} {at:.1f} 0.4 {word.strip('_')} {0.3 if '_' in word else 0.99}\n")
                at += 0.4
            at += 2
    return "".join(rows).encode()


class Scene:
    """Each phrase is one segment."""

    def __init__(self, owner, context, text, **settings):
        self.owner, self.context, self.project = owner, context, owner.project(**settings)
        draft = {"draft": phrases(text)} if isinstance(text, str) else text
        self.path = f"/recordings/{owner.upload(self.project, **draft)['id']}"
        self.set(check_all=True)
        self.browser = owner.app.test_client()
        form = self.browser.get("/sign-in").text
        proof = re.search(r'name="csrf_token"[^>]* value="([^"]+)"', form)[1]
        assert self.browser.post("/sign-in", data={"token": ADMIN_TOKEN, "csrf_token": proof}).status_code < 400

    def settle(self):
        running.run_pending(self.context, self.project["id"])

    def set(self, status=None, **settings):
        reply = self.owner("PATCH", self.path, status, json=settings).json
        self.settle()
        return reply

    def join(self, name, standing="trusted"):
        worker = self.owner.join(self.project, name)
        self.stand(worker, standing)
        return worker

    def stand(self, worker, standing):
        self.owner("PATCH", f"/workers/{worker('GET', '/me').json['worker_id']}", json={"standing": standing})
        self.settle()

    def lease(self, worker):
        """The batch's segments that have words, in reading order."""
        worker.batch = worker("POST", "/batches?words=true").json
        return sorted((s for s in worker.batch.get("segments", ()) if s["text"]), key=lambda s: s["first_word"])

    def give_back(self, worker):
        worker("POST", f"/batches/{worker.batch['id']}/return")
        self.settle()

    def lease_again(self, *workers):
        """The same segments for each of them. Every lease expires, and a late answer is still kept."""
        found = []
        for worker in workers:
            found.append(self.lease(worker))
            self.context.clock.now += 4000
            running.sweep(self.context)
            self.settle()
        return found

    def answer(self, worker, segment, old, new, **more):
        assert old in segment["line"]
        body = {"line": segment["line"].replace(old, new, 1), "seconds": 20} | more
        worker("PUT", f"/segments/{segment['id']}/answer", json=body)

    def edit(self, first_word, end_word, text, **more):
        body = {"first_word": first_word, "end_word": end_word, "text": text} | more
        return self.owner("POST", f"{self.path}/changes", json=body).json

    def changes(self, status=None):
        found = self.owner("GET", f"{self.path}/changes").json["changes"]
        return [change for change in found if status in (None, change["status"])]

    def decide(self, change, undone):
        return self.owner("PATCH", f"{self.path}/changes/{change['id']}", json={"undone": undone}).json["status"]

    def review(self):
        return self.owner("GET", f"/projects/{self.project['id']}/review").json["changes"]

    def download(self, query=""):
        return self.owner("GET", f"{self.path}/transcript?{query}")

    def zipped(self, query=""):
        archive = zipfile.ZipFile(io.BytesIO(self.owner("GET", f"/projects/{self.project['id']}/export?{query}").data))
        return {name: archive.read(name).decode() for name in archive.namelist()}

    def paragraphs(self, page=1):
        """What Edit offers for each: its first word, its end word and its text."""
        found = re.findall(r'data-edit="([^"]*)" data-first="(\d+)" data-end="(\d+)"', self._page(page))
        return [(int(first), int(end), html.unescape(text)) for text, first, end in found]

    def text(self):
        """Once the page and the download are seen to agree."""
        words = [word["text"] for word in self.download("include_withheld=true").json["words"]]
        pages = range(1, int((re.findall(r"Page 1 of (\d+)", self._page(1)) or [1])[0]) + 1)
        marked = " ".join(part for n in pages for part in re.findall(r'<p class="words".*?</p>', self._page(n), re.S))
        assert html.unescape(re.sub(r"<del>.*?</del>|<[^>]*>", "", marked)).split() == words
        assert [word for n in pages for *_, text in self.paragraphs(n) for word in text.split()] == words
        return " ".join(words)

    def _page(self, number):
        return self.browser.get(f"{self.path}?page={number}").text
