import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from dispatcher.planning import batching
from dispatcher.planning.pieces import SEGMENT


def plan_of(spans, seconds=10.0):
    plan = np.zeros(len(spans), SEGMENT)
    plan["first_slot"], plan["end_slot"] = np.reshape(spans, (-1, 2)).T
    plan["predicted_seconds"] = seconds
    return plan


@given(st.sets(st.integers(0, 60)), st.sets(st.integers(0, 59)), st.randoms())
def test_a_segment_is_free_if_none_of_its_slots_is_taken(edges, taken_slots, random):
    edges = sorted(edges)
    spans = [span for span in zip(edges, edges[1:], strict=False) if random.random() < 0.8]  # noqa: RUF007
    random.shuffle(spans)
    free = batching.still_free(plan_of(spans), np.isin(np.arange(60), list(taken_slots)))
    assert free[["first_slot", "end_slot"]].tolist() == [s for s in spans if not taken_slots & set(range(*s))]


def test_the_deep_plan_adds_only_what_does_not_overlap_the_workers_own():
    merged = batching.merge([plan_of([(4, 8)]), plan_of([(7, 9), (0, 4), (10, 12)])], np.arange(12) == 11)
    assert merged["first_slot"].tolist() == [4, 0]


def test_a_batch_is_overfull_and_reads_in_order_through_few_recordings():
    slots = np.random.default_rng(0).permutation(1000)
    ranked, recording = plan_of([(slot, slot + 1) for slot in slots]), slots // 20
    chosen = batching.compose(ranked, recording, 100)
    assert len(chosen) == 15
    assert len(set(recording[chosen])) == 1 + np.count_nonzero(np.diff(recording[chosen])) <= 3
    assert np.all((np.diff(slots[chosen]) > 0) | (np.diff(recording[chosen]) != 0))
    assert chosen.max() < 200


def test_scattered_segments_still_fill_a_batch():
    ranked = plan_of([(slot, slot + 1) for slot in range(30)])
    assert batching.compose(ranked, np.arange(30), 100).tolist() == list(range(15))
