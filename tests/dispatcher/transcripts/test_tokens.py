import pytest
from hypothesis import given
from hypothesis import strategies as st

from dispatcher.transcripts import tokens


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" It's  well-known,\nok? ", ["It's", "well-known,", "ok?"]),
        ("他说：「用GPT-4吧。」", ["他", "说：", "「用", "GPT-4", "吧。」"]),
        ("コーヒーちょうだい", ["コー", "ヒー", "ちょ", "う", "だ", "い"]),
        ("ไม่ใช่น้ำ", ["ไม่", "ใช่", "น้ำ"]),
        ("안녕 하세요", ["안녕", "하세요"]),
    ],
)
def test_text_splits_into_words(text, words):
    assert tokens.split(text) == words


@given(st.text("a1.,(「」。猫ーเก่ ๆ្ក😀"))
def test_splitting_and_joining_loses_and_adds_nothing(text):
    assert tokens.join(*tokens.split_with_joins(text)) == " ".join(text.split())


def test_keys_fold_case_and_punctuation_but_not_accents():
    words = ["It’s", "it's,", "STRAßE", "...", "e\u0301", "é", "e"]
    assert tokens.comparable(words) == ["its", "its", "strasse", "", "é", "é", "e"]


def test_a_foreign_word_follows_the_spacing_of_its_text():
    assert tokens.usual_joins(["我", "用", "iPad"]) == [False, True, True]
    assert tokens.usual_joins(["he", "said", "你好", "twice"]) == [False] * 4
