"""From a returned batch to the new plan, over HTTP, against the paper's recipe: python -m tests.bench.replanning"""

import statistics
import tempfile
from pathlib import Path

import GPy
import numpy as np
from threadpoolctl import threadpool_limits

from dispatcher.planning import costs, segmenter
from dispatcher.services import preview
from tests import ilp, servers
from tests.bench.measuring import earnings_ctm, earnings_drafts, median_seconds, timed

ANSWERS, MEASURED_BATCHES = 300, 15
# Words, and a budget in minutes: the paper's size, then 2.5 and 100 hours of speech with half as long to fix it.
SIZES = [(18_000, 100), (25_000, 75), (1_000_000, 3000)]


def over_http(words, budget_seconds):
    """The median seconds to a new plan, the answers' features and times, and the server's peak megabytes."""
    random, waits, answered = np.random.default_rng(0), [], []
    with tempfile.TemporaryDirectory() as data, servers.earmark(data) as api:
        settings = {"budget_seconds": budget_seconds, "external_audio": True, "trust_reported_time": True}
        # This worker does not listen, and with quality checks would soon be given no more.
        settings["quality_checks"] = False
        project = api.post("/projects", json={"name": "bench", "batch_seconds": 60, **settings}).json()
        for file in earnings_ctm(words):
            api.post(f"/projects/{project['id']}/recordings", files={"draft": file})
        servers.settled(api, project["id"])
        me = servers.bearer(api.post(f"/join/{project['join_code']}", json={"external_id": "w"}).json()["token"])

        def replan(batch):
            api.post(f"/batches/{batch['id']}/return", headers=me)
            servers.until(lambda: api.get("/me", headers=me).json()["answers_in_plan"] == len(answered), pause=0.003)

        while len(waits) < MEASURED_BATCHES:
            batch, active = api.post("/batches", headers=me).json(), 0
            for segment in batch["segments"]:
                if active < batch["seconds"]:
                    said = segment["text"].split()
                    seconds = (2 + 0.6 * len(said)) * random.gamma(10, 0.1)
                    body = {"text": " ".join(said[random.random() < 0.5 :]), "seconds": seconds}
                    api.put(f"/segments/{segment['id']}/answer", json=body, headers=me).raise_for_status()
                    answered.append((len(said), segment["end"] - segment["start"], random.random(), seconds))
                    active += seconds
            seconds, _ = timed(lambda batch=batch: replan(batch))
            if len(answered) >= ANSWERS:
                waits.append(seconds)
        status = Path(f"/proc/{api.process.pid}/status").read_text()
    return statistics.median(waits), np.array(answered), int(status.split("VmHWM:")[1].split()[0]) / 1024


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


if __name__ == "__main__":
    for words, minutes in SIZES:
        ours, answered, megabytes = over_http(words, minutes * 60)
        print(f"{words:,} words: {ours * 1000:.0f} ms, at most {megabytes:.0f} MB")
        if words == SIZES[0][0]:
            theirs = papers_recipe(words, minutes * 60, answered)
            print(f"  the paper's recipe: {theirs * 1000:.0f} ms, {theirs / ours:.1f}x")
