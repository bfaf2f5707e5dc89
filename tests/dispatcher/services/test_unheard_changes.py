"""What machines must not change before anybody has listened: common words, and anything because of a redaction."""

from dataclasses import replace

import numpy as np
import pytest

from dispatcher.adaptation import annotations, caution, matching, proposing
from dispatcher.services import deciding, recordings
from dispatcher.services.names import answering
from tests.cast import fresh
from tests.dispatcher.adaptation.test_guessing import scene_of
from tests.dispatcher.services.test_adapting import MISHEARD, NAME, Talk
from tests.spoken import spoken

GERMAN = """Guten Morgen und willkommen. Wir arbeiten {} vielen Jahren an dieser Frage, und es ist nicht so einfach,
wie man denkt. Ich habe das mit den anderen in der Stadt besprochen, und sie sind auch der Meinung, dass wir mehr
{} dafür brauchen. Aber das ist ein Thema für die nächste Woche, wenn alle wieder da sind."""
SENTENCES = {
    "German": (GERMAN.format("seit~", "Geld"), "Zeidt"),
    "a German noun": (GERMAN.format("schon", "Zeit~"), "Zeidt"),
    "English": ("We know that it was late in the morning~ when they came back to the house with all of it", "Mornyng"),
    "French": ("Il y a un peu de temps que nous sommes dans la maison~ et je ne sais pas ce que tu en dis", "Maizon"),
    "Spanish": ("No es que yo no lo sepa pero en la ciudad~ de mi padre hay una casa con un patio", "Siudad"),
    "Russian": ("Я не знаю что он был в это время~ на работе и как мы с ним все это уже сделали", "Вреемя"),
    "Greek": ("Δεν είναι αυτό που θα ήθελα να πω για την κυβέρνηση~ και για το σπίτι με τα παιδιά", "Κιβέρνηση"),
    "Arabic": ("لا أعرف ما كان في هذه الحكومة~ من قبل أن يكون كل هذا على ما هو", "الهكومة"),
    "Hindi": ("यह बात है कि हम ने इस विश्वविद्यालय~ के लिए एक काम किया और वह भी नहीं हो रहा था", "बिश्वविद्यालय"),
    "Korean": ("오늘은 우리가 학교에서~ 배운 것을 다시 한번 이야기해 보겠습니다", "핵교에서"),
    "Swahili": (
        "Tunajua kwamba watoto wanapenda~ kusoma vitabu vizuri shuleni kila siku",
        "Wannapenda",
    ),
}
REDACTIONS = ["[name removed]", "(name removed)", "<Participant Seven>", "【氏名削除】", "XXXX", "***", "REDACTED"]


def doubted(talk, text):
    draft = spoken(text, "doubted")
    draft = replace(draft, confidence=np.maximum(draft.confidence, 0.45))
    [recording] = recordings.add_transcripts(talk.context, talk.project.id, [draft])
    talk.settle()
    return recording, draft


@pytest.mark.parametrize(("text", "term"), SENTENCES.values(), ids=SENTENCES)
def test_a_term_does_not_replace_a_common_word(context, text, term):
    talk = Talk(context, "Hello.")
    recording, draft = doubted(talk, text)
    talk.material(term)
    assert talk.text(recording) == draft.text()


@pytest.mark.parametrize("word", ["seit", "Zeit"])
def test_nor_does_it_where_the_recogniser_was_told_of_it_and_then_heard_it(word):
    scene = scene_of(GERMAN.format(word, "Geld"), ["Zeidt"], tongue="de")
    at = scene.draft.words.index(word)
    judged = proposing.propose(scene, matching.of_heard(scene, [(at, at + 1, "Zeidt")]))
    assert {item.guess: item.right for item in judged}[at, at + 1, "Zeidt"] == caution.SUGGESTED_RIGHT


def test_the_term_is_still_suggested_and_goes_in_when_it_is_accepted(context):
    talk = Talk(context, GERMAN.format("seit~", "Geld"))
    talk.material("Zeidt")
    [suggestion] = talk.changes("held")
    deciding.set_undone(context, talk.recording, suggestion.id, False)
    assert "arbeiten Zeidt vielen" in talk.text()


@pytest.mark.parametrize("word", ["seit", "Zeit"])
def test_a_corrected_name_is_not_carried_to_a_common_word(context, word):
    talk = Talk(context, GERMAN.format(f"{word}~", f"{word}~"))
    at = talk.draft.words.index(word)
    deciding.edit(context, talk.recording, at, at + 1, "Zeidt")
    assert f"mehr {word} dafür" in talk.text()


@pytest.mark.parametrize("redaction", REDACTIONS)
def test_a_redaction_stays_where_it_was_typed(context, redaction):
    talk = Talk(context, MISHEARD.replace("Barrentson~", "Willem~ Barrentson~"))
    at = talk.draft.words.index("Willem")
    deciding.edit(context, talk.recording, at, at + 2, redaction)
    assert talk.text() == talk.draft.text().replace("Willem Barrentson", redaction, 1)
    assert not talk.changes("held")


def test_no_word_of_a_note_is_carried_where_it_was_typed_word_by_word(context):
    talk = Talk(context)
    at = talk.draft.words.index("Barrentson")
    for place, text in enumerate(["[name", "pseudonymised", "here]"], at - 1):
        deciding.edit(context, talk.recording, place, place + 1, text)
    assert talk.text().count("pseudonymised") == 1


def test_a_name_that_is_answered_with_a_note_is_no_term(context):
    talk = Talk(context, MISHEARD.replace("profit", "pseudonim~"))
    answering.answer(context, fresh(context, talk.project), "[pseudonym]", ["Barrentson"])
    assert talk.text() == talk.draft.text().replace("Barrentson", "[pseudonym]")
    assert not [term for shown in talk.work() for term in shown.segment.terms]


def test_a_correction_beside_a_note_is_still_carried(context):
    talk = Talk(context)
    at = talk.draft.words.index("Barrentson")
    deciding.edit(context, talk.recording, at + 2, at + 3, "[unclear]")
    deciding.edit(context, talk.recording, at, at + 1, NAME)
    assert talk.text().count(NAME) == 3


@pytest.mark.parametrize(
    ("text", "flagged"),
    [
        ("we met [name was removed], and left", "[name was removed],"),
        ("she said „nein“ and 「はい」 (laughs) too", "(laughs)"),
        ("it is 3 < 4 in C# or Exxon", ""),
        ("", ""),
    ],
)
def test_annotations_are_told_from_speech(text, flagged):
    words = np.array(text.split())
    assert " ".join(words[annotations.among(text.split())]) == flagged
