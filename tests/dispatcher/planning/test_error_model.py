import json

import numpy as np
import pytest

from dispatcher.audio.speech import Speech
from dispatcher.planning import error_model, features, labels, plans, remaining, shortlist
from dispatcher.planning.costs import Prior
from dispatcher.planning.error_model import Checked
from dispatcher.services import describing, preview
from dispatcher.transcripts import reading, vocabulary
from tests import corpus

SPANISH = "el tren de la mañana sale a las siete y llega por la tarde a una ciudad que no tiene mar"
ENGLISH = "the morning train leaves at seven and it arrives in a town that has no harbour before dark"


def draft_of(text, pause_before=None):
    rows = (
        f"t A {0.3 * i + 2 * (pause_before is not None and i >= pause_before):.1f} 0.3 {word}\n"
        for i, word in enumerate(text.split())
    )
    return reading.read("".join(rows).encode(), "t.ctm")[0]


def described(draft, speech=None):
    return error_model.describe(describing.words_of(draft, vocabulary.language_of(draft), 0, speech))


def test_the_priors_have_a_weight_for_each_feature_and_no_other():
    names = ["level", *features.table(describing.words_of(draft_of("one"), "en"))]
    assert [list(weights) for weights in json.loads(error_model.PRIORS_FILE.read_text()).values()] == [names] * 4


@pytest.mark.parametrize(("text", "language"), [(ENGLISH, "en"), (SPANISH, "es"), ("zq1 xv2 kk3 zzq", None)])
def test_the_language_is_told_from_the_words(text, language):
    assert vocabulary.language_of(draft_of(text)) == language


@pytest.mark.parametrize("text", [ENGLISH, SPANISH])
def test_with_no_confidence_a_non_word_stands_out(text):
    words = text.split()
    words[9] = "blorvex"
    assert described(draft_of(" ".join(words))).prior_errors()[1::2].argmax() == 9


def test_a_loop_is_suspect():
    errors = described(draft_of(f"{ENGLISH} {'thank you very much ' * 6}")).prior_errors()[1::2]
    assert errors[-12:].mean() > errors[:18].mean()


def test_a_pause_is_suspect_if_speech_is_heard_in_it():
    draft, chance, decibels = draft_of(ENGLISH, pause_before=10), np.ones(250), np.full(250, 60)
    spoken = described(draft, Speech.of(chance, decibels)).prior_errors()[20]
    chance[90:165] = 0
    assert spoken > 5 * described(draft, Speech.of(chance, decibels)).prior_errors()[20]


def test_a_word_that_was_corrected_is_suspect_elsewhere():
    recording = described(draft_of(f"{ENGLISH} monroe {SPANISH[:7]} valdez " * 8))
    count = len(recording.room) // 16
    slots = np.arange(4 * count)
    errors = 1.0 * (slots % (2 * count) == 2 * 18 + 1)
    learned = error_model.learn([Checked(recording, slots, errors, np.ones(len(slots)))])
    change = (error_model.predict(recording, learned) / recording.prior_errors())[1::2][-count:]
    assert change.argmax() == 18
    assert change[18] > 2 * change[-1]


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ((11, 12, 1), [0, 1, 0, 0, 0, 0]),
        ((11, 14, 1), [0, 0.5, 0, 0.5, 0, 0]),
        ((13, 14, 3), [0, 0, 0, 1, 2, 0]),
        ((12, 13, 2), [0, 0, 2, 0, 0, 0]),
        ((16, 17, 1), [0, 0, 0, 0, 1, 0]),
        ((7, 8, 1), [0] * 6),
    ],
    ids=["a word", "two words", "missing words", "an insertion", "an insertion at the edge", "the context"],
)
def test_errors_go_to_their_slots(change, expected):
    assert labels.per_slot([change], 10, np.array([0, 0.3, 0, 0.3, 1, 0.3])).tolist() == expected


def test_samples_move_the_estimate_and_narrow_its_interval():
    before, _ = remaining.estimate([remaining.Expected(100, 0, 0, 0)] * 10, 200)
    after, _ = remaining.estimate([remaining.Expected(100, 0, 30, 60)] * 10, 200)
    assert before.low < before.errors == pytest.approx(1000, rel=0.05) and before.errors < before.high
    assert before.high < after.low < after.errors < 2000
    assert after.high / after.low < before.high / before.low


def test_a_recording_whose_samples_are_half_wrong_stands_out_without_spoiling_the_others():
    whole, (poor, *others) = remaining.estimate(
        [remaining.Expected(20, 0, 1.5, 15), *[remaining.Expected(20, 0, 1.5, 1.5)] * 9], 50
    )
    assert poor.errors > 3 * others[0].errors
    assert others[0].low < 20 < others[0].high
    assert whole.errors == pytest.approx(poor.errors + sum(other.errors for other in others))


@pytest.mark.parametrize("worker", [Prior(12, 0.6), Prior(1, 3)], ids=["slow to start", "slow per word"])
@pytest.mark.parametrize("hours", [1, 20])
def test_the_shortlist_is_within_one_percent_of_the_full_search(shared_data, worker, hours):
    drafts = [
        reading.read(path.read_bytes(), path.name)[0] for half in (0, 1) for path in corpus.paths("earnings", half)
    ]
    (pieces, _), budget = preview.end_to_end(drafts), 3600 * hours
    deep = plans.plan(pieces, Prior(4, 1.2).grid(), budget)
    head = shortlist.plan(
        shortlist.Archive(pieces), np.zeros(pieces.end_slot[-1], bool), deep, worker.grid(), (1, 0), budget
    )[:400]
    full = plans.plan(pieces, worker.grid(), budget)
    # What the head removes, plus the best that the rest of the budget can then buy.
    taken = np.zeros(pieces.end_slot[-1], bool)
    for first, end in head[["first_slot", "end_slot"]].tolist():
        taken[first:end] = True
    rest = plans.plan(pieces.outside(taken), worker.grid(), max(budget - head["predicted_seconds"].sum(), 0))
    assert head["expected_errors"].sum() + rest["expected_errors"].sum() >= 0.99 * full["expected_errors"].sum()
    rate = [part["expected_errors"].sum() / part["predicted_seconds"].sum() for part in (head, full[: len(head)])]
    assert rate[0] >= 0.8 * rate[1]
