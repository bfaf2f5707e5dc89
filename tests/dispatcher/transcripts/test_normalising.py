import pytest

from dispatcher.transcripts import normalising, reading
from dispatcher.transcripts.difference import difference


@pytest.mark.parametrize(
    ("one", "other", "errors"),
    [
        ("On the 15th, Mr. Gray left.", "on the fifteenth mister grey left", 0),
        ("his honor", "His honour!", 0),
        ("it cost $5 million", "it cost five million dollars", 0),
        ("a well-known to-day", "a well known today", 0),
        ("we didn't", "we did not", 0),
        ("the 15th", "the fiftieth", 1),
        ("so um we left", "so we left", 1),
        ("a (cold) day", "a day", 1),
        ("Él vino, ¿no?", "él vino no", 0),
        ("今日は晴れ", "今日は雨", 2),
        ("", "two words", 2),
        ("15 million", "1.5 million", 1),
        ("15 Millionen", "1,5 Millionen", 1),
        ("it was 5 degrees", "it was -5 degrees", 1),
        ("it cost $5", "it cost £5", 1),
        ("up 5", "up 5%", 1),
        ("at 1030", "at 10:30", 1),
        ("rooms 5 6", "rooms 56", 2),
        ("they say were late", "they say we're late", 1),
        ("ill go", "I'll go", 1),
        ("its late", "it's late", 1),
        ("we’re at 5,000", "We're at 5000.", 0),
        ("it was minus five", "it was -5", 0),
        ("pages 5-6", "pages 5 - 6", 0),
        ("the dogs bowl", "the dog's bowl", 0),
    ],
)
def test_style_is_not_an_error(one, other, errors):
    assert normalising.errors_between(one, other) == normalising.errors_between(other, one) == errors


def test_changes_that_together_are_style_mend_nothing():
    words = ["it", "cost", "$5", "million", "in", "all", "they", "sad"]
    [draft] = reading.read("".join(f"t A {i} 1 {word}\n" for i, word in enumerate(words)).encode(), "t.ctm")
    found = difference(draft, 0, 8, "it cost five million dollars in all they said")
    assert normalising.errors_mended(draft, found) == [0, 0, 1]
