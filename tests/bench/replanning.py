"""From a returned batch to the new plan, over HTTP: python -m tests.bench.replanning [import]

It is compared with the paper's recipe, or else with itself while a large import is under way.
"""

import io
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice, takewhile
from pathlib import Path

import av
import GPy
import numpy as np
from threadpoolctl import threadpool_limits

from dispatcher.planning import costs, segmenter
from dispatcher.services import preview
from tests import ilp, servers
from tests.bench import filling
from tests.bench.measuring import earnings_ctm, earnings_drafts, median_seconds, timed

ANSWERS, MEASURED_BATCHES = 300, 15
# Words, and a budget in minutes: the paper's size, then 2.5 and 100 hours of speech with half as long to fix it.
SIZES = [(18_000, 100), (25_000, 75), (1_000_000, 3000)]
# Words, and whether the import goes into the worker's own project.
IMPORTS = [(25_000, False), (25_000, True), (1_000_000, True)]
PAUSE_SECONDS, PLANNING_SECONDS = 0.3, 20


def new_project(api, budget_seconds, words=0):
    settings = {"budget_seconds": budget_seconds, "external_audio": True, "trust_reported_time": True}
    # Its worker does not listen, and with quality checks would soon be given no more.
    settings["quality_checks"] = False
    project = api.post("/projects", json={"name": "bench", "batch_seconds": 60, **settings}).json()
    for file in earnings_ctm(words):
        api.post(f"/projects/{project['id']}/recordings", files={"draft": file})
    servers.until(lambda: not api.get(f"/projects/{project['id']}").json()["pending_jobs"], 600, pause=0.2)
    return project


def replans(api, project, answered):
    """Work batch after batch, and give the seconds from each return to its plan. Adds to `answered`."""
    random = np.random.default_rng(0)
    me = servers.bearer(api.post(f"/join/{project['join_code']}", json={"external_id": "w"}).json()["token"])

    def replan(batch):
        api.post(f"/batches/{batch['id']}/return", headers=me)
        servers.until(lambda: api.get("/me", headers=me).json()["answers_in_plan"] == len(answered), pause=0.003)

    while True:
        batch, active = api.post("/batches", headers=me).json(), 0
        for segment in batch["segments"]:
            if active < batch["seconds"]:
                said = segment["text"].split()
                seconds = (2 + 0.6 * len(said)) * random.gamma(10, 0.1)
                body = {"text": " ".join(said[random.random() < 0.5 :]), "seconds": seconds}
                api.put(f"/segments/{segment['id']}/answer", json=body, headers=me).raise_for_status()
                answered.append((len(said), segment["end"] - segment["start"], random.random(), seconds))
                active += seconds
        yield timed(lambda batch=batch: replan(batch))[0]


def over_http(words, budget_seconds):
    """The median seconds to a new plan, the answers' features and times, and the server's peak megabytes."""
    answered = []
    with tempfile.TemporaryDirectory() as data, servers.earmark(data) as api:
        every = replans(api, new_project(api, budget_seconds, words), answered)
        waits = list(islice((wait for wait in every if len(answered) >= ANSWERS), MEASURED_BATCHES))
        status = Path(f"/proc/{api.process.pid}/status").read_text()
    return statistics.median(waits), np.array(answered), int(status.split("VmHWM:")[1].split()[0]) / 1024


def ten_hours():
    """A draft, and an MP3 file of the same minute of noise over and over."""
    minute = io.BytesIO()
    with av.open(minute, "w", "mp3", {"id3v2_version": "0", "write_xing": "0"}) as file:
        track = file.add_stream("mp3", 16_000, layout="mono")
        noise = np.random.default_rng(0).integers(-3000, 3000, (1, 60 * 16_000), np.int16)
        frame = av.AudioFrame.from_ndarray(noise, layout="mono")
        frame.sample_rate = 16_000
        file.mux(track.encode(frame) + track.encode())
    return {"draft": next(filling.drafts([100_000])), "audio": ("long.mp3", minute.getvalue() * 600)}


def beside_an_import(words, same_project):
    """The waits for a new plan before an import of ten hours, and from its upload until it has been planned."""
    files, answered = ten_hours(), []
    with tempfile.TemporaryDirectory() as data, servers.earmark(data) as api, ThreadPoolExecutor() as requester:
        project = new_project(api, 100 * 3600, words)
        target = (project if same_project else new_project(api, 3600))["id"]
        every = replans(api, project, answered)
        paced = (time.sleep(PAUSE_SECONDS) or wait for wait in every if len(answered) >= ANSWERS)
        before = list(islice(paced, 2 * MEASURED_BATCHES))

        def upload():
            [added] = api.post(f"/projects/{target}/recordings", files=files).json()["recordings"]
            servers.until(lambda: api.get(f"/recordings/{added['id']}").json()["state"] == "ready", 600, pause=0.5)
            time.sleep(PLANNING_SECONDS)

        importing = requester.submit(upload)
        during = list(takewhile(lambda _: not importing.done(), paced))
        importing.result()
    return before, during


def papers_recipe(words, budget_seconds, answered):
    """Fit GPy, predict every segment of up to 20 words, and segment. No HTTP, no store, and Earmark's segmenter."""
    pieces, _ = preview.end_to_end(earnings_drafts(words))
    pieces = pieces.where(pieces.words > 0)
    pieces.joins[1:] = True
    candidates = costs.candidates(pieces, costs.PRIOR.grid())
    every = pieces.segments(*ilp.ranges(candidates))
    features = np.column_stack((every["words"], every["end"] - every["start"], every["expected_errors"]))
    x, seconds = answered[:ANSWERS, :3], answered[:ANSWERS, 3:]

    def replan():
        model = GPy.models.GPRegression(
            x, np.log(seconds / (2 + x[:, :1])), GPy.kern.RBF(3, np.log(5)), noise_var=np.log(5)
        )
        predicted = (2 + every["words"]) * np.exp(model.predict(features)[0][:, 0])
        segmenter.within_budget(
            pieces.errors, costs.Candidates(candidates.offset, predicted.astype("f4")), budget_seconds
        )

    with threadpool_limits(1):
        return median_seconds(replan, 3)


def compare_with_the_paper():
    for words, minutes in SIZES:
        ours, answered, megabytes = over_http(words, minutes * 60)
        print(f"{words:,} words: {ours * 1000:.0f} ms, at most {megabytes:.0f} MB")
        if words == SIZES[0][0]:
            theirs = papers_recipe(words, minutes * 60, answered)
            print(f"  the paper's recipe: {theirs * 1000:.0f} ms, {theirs / ours:.1f}x")


def compare_imports():
    for words, same_project in IMPORTS:
        print(f"{words:,} words, and ten hours added to {'the same' if same_project else 'another'} project")
        for when, waits in zip(("before", "during"), beside_an_import(words, same_project), strict=True):
            median, ninth, worst = 1000 * np.quantile(waits, (0.5, 0.9, 1))
            print(f"  {when}: median {median:.0f} ms, p90 {ninth:.0f}, worst {worst:.0f} of {len(waits)}", flush=True)


if __name__ == "__main__":
    compare_imports() if sys.argv[1:] == ["import"] else compare_with_the_paper()
