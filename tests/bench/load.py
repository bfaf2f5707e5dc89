"""A crowd over HTTP on loopback, replanning included.

python -m tests.bench.load {flat-out,paced,soak} {one,many} [SECONDS]
"""

import gc
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np

from dispatcher.simulation import people
from tests import servers, topology
from tests.bench.working import Job, Shift
from tests.servers import children_of

EAGER_WORKERS, PACED_WORKERS, ARRIVAL_SECONDS = 8, 500, 60
SOAK_PROJECTS = 50
RUNNER_QUEUES = ("plans", "outside"), ("models", "slow")


@contextmanager
def running(set_up):
    """A client of the API, and the ids of Earmark's own processes."""
    with tempfile.TemporaryDirectory() as folder:
        if set_up == "one":
            with servers.earmark(folder, rate_limits="off") as api:
                yield api, [api.process.pid]
        else:
            with topology.many_machines(Path(folder), runner_queues=RUNNER_QUEUES, rate_limits="off") as site:
                yield site.api, [node.process.pid for node in (*site.servers, *site.runners)]


def usage(parents):
    """Their processor seconds so far, and their megabytes now."""
    pids = [*parents, *(pid for parent in parents for pid in children_of(parent))]
    stats = [Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids]
    return np.array([[(int(stat[11]) + int(stat[12])) / 100, int(stat[21]) / 256] for stat in stats]).sum(axis=0)


def crowd(job, count, paced):
    arrivals = people.arrivals("perfect", None, people.PAPER_NOISE_VARIANCE, np.random.default_rng(0))
    return [Shift(job, number, person, paced) for number, person in enumerate(islice(arrivals, count))]


def together(shifts, seconds, pids, arrival_seconds=0):
    began, before, sizes = time.monotonic(), usage(pids), []

    def work(number):
        time.sleep(arrival_seconds * number / len(shifts))
        shifts[number].work(lambda _: time.monotonic() < began + seconds)

    with ThreadPoolExecutor(len(shifts)) as pool:
        gc.freeze()
        futures = [pool.submit(work, number) for number in range(len(shifts))]
        while wait(futures, seconds / 10).not_done:
            sizes.append(round(usage(pids)[1]))
    for future in futures:
        future.result()
    answers, busy = sum(len(shift.done) for shift in shifts), usage(pids)[0] - before[0]
    print(
        f"{answers:,} answers, {answers / (time.monotonic() - began):.0f} a second, {1000 * busy / answers:.1f} ms each"
    )
    for name in ("batch", "no batch", "answer", "clip", "reconnected"):
        if took := [1000 * seconds for shift in shifts for seconds in shift.line.seconds[name]]:
            print(f"  {len(took):,} {name}: p50, p99 and most", np.quantile(took, (0.5, 0.99, 1)).round(), "ms")
    print("  plans behind by 0, 1, 2 ... batches:", np.bincount([n for s in shifts for n in s.batches_behind]).tolist())
    print(f"  megabytes every {seconds / 10:.0f} s:", sizes, flush=True)


def per_hour(shifts):
    return 3600 * sum(shift.errors_mended for shift in shifts) / sum(row[-1] for shift in shifts for row in shift.done)


def flat_out(api, pids, seconds=30):
    together(crowd(Job(api, 170_000, 100_000), EAGER_WORKERS, False), seconds, pids)


def soak(api, pids, seconds=300):
    """Project after project, since the tables that one project's fit reads do grow with its answers.

    Together they have more words than any cache holds.
    """
    for _ in range(SOAK_PROJECTS):
        job = Job(api, 60_000, 10**6)
        shifts = crowd(job, EAGER_WORKERS, False)
        until = time.monotonic() + seconds / SOAK_PROJECTS
        with ThreadPoolExecutor(len(shifts)) as pool:
            list(pool.map(lambda shift, until=until: shift.work(lambda _: time.monotonic() < until), shifts))
        job.settle()
        print(f"{sum(len(shift.done) for shift in shifts):,} more answers: {usage(pids)[1]:.0f} MB", flush=True)


def paced(api, pids, seconds=240):
    """The budget has `seconds` for each. With `cut-short`, it has far more and the clock stops them."""
    cut_short = "cut-short" in sys.argv
    budget_seconds = PACED_WORKERS * (seconds + 300 * cut_short)
    shifts = crowd(Job(api, 1_000_000, budget_seconds), PACED_WORKERS, True)
    together(shifts, seconds if cut_short else seconds + 300, pids, ARRIVAL_SECONDS)
    print(f"  {per_hour(shifts):.0f} errors mended an hour", flush=True)
    if "in-turn" in sys.argv:
        in_turn = crowd(Job(api, 1_000_000, budget_seconds), PACED_WORKERS, False)
        for alone, shift in zip(in_turn, shifts, strict=True):
            worked = sum(row[-1] for row in shift.done)
            alone.work(lambda alone, worked=worked: sum(row[-1] for row in alone.done) < worked)
        print(f"  one after another: {per_hour(in_turn):.0f}, so {per_hour(shifts) / per_hour(in_turn):.1%} of that")


if __name__ == "__main__":
    with running(sys.argv[2]) as (api, pids):
        {"flat-out": flat_out, "paced": paced, "soak": soak}[sys.argv[1]](api, pids, *map(float, sys.argv[3:4]))
