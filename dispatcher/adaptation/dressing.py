"""Writing a guess in the case and the punctuation of its place in the draft."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from dispatcher.adaptation import spelling
from dispatcher.adaptation.guesses import Guess
from dispatcher.transcripts import tokens
from dispatcher.transcripts.transcript import Transcript

CASED_SHARE = 0.01
TELLING_WORDS = 2000
CURRENCIES = tuple("$£€¥")


@dataclass(frozen=True, eq=False)
class Style:
    """How one draft writes."""

    draft: Transcript

    def dressed(self, guess: Guess) -> Guess | None:
        """With any neighbour that gains or loses a mark or a capital. None if it would run sentences together."""
        first, end, text = guess
        old = self.draft.words[first:end]
        if not spelling.bare(text):
            return self._deleting(first, end) if old else None
        if not old:
            return self._inserting(first, text)
        if not any(map(tokens.ends_sentence, old[:-1])):
            return guess._replace(text=self._replacing(first, end, text))
        if len(new := text.split()) != len(old) or not all(map(spelling.bare, new)):
            return None
        return guess._replace(text=" ".join(self._replacing(at, at + 1, word) for at, word in enumerate(new, first)))

    def _replacing(self, first: int, end: int, text: str) -> str:
        before, within, after = _parted(self.draft.text(first, end))
        capital, new = within[:1].isupper(), _parted(text)[1]
        if within[:1] in CURRENCIES and new[0].isdigit():
            new = within[0] + new
        # A capital that both have is a name's, as in Mrs. Gray.
        new = self._cased(new, keep_first=capital and not new.isupper() and not new.islower())
        if capital and (self.opens(first) or before or not self._usual.get(spelling.letters(new.split()[0]))):
            new = _capitalised(new)
        return before + new + (after.removeprefix(".") if new.endswith(".") else after)

    def _inserting(self, at: int, text: str) -> Guess:
        words, new = self.draft.words, self._cased(_parted(text)[1])
        if not self.opens(at):
            return Guess(at, at, new)
        if at == len(words) or (at and tokens.ends_sentence(text)):
            before, within, after = _parted(words[at - 1])
            return Guess(at - 1, at, _spaced(before + within, new) + after)
        before, within, after = _parted(words[at])
        if not within[:1].isupper():
            return Guess(at, at, new)
        return Guess(at, at + 1, before + _spaced(_capitalised(new), self._cased(within)) + after)

    def _deleting(self, first: int, end: int) -> Guess | None:
        words = self.draft.words
        before, within, after = _parted(self.draft.text(first, end))
        opens, closes = self.opens(first), tokens.ends_sentence(words[end - 1])
        if opens and closes:
            return Guess(first, end, "")
        if any(map(tokens.ends_sentence, words[first : end - 1])):
            return None
        if end < len(words) and not closes and (before or (opens and within[:1].isupper())):
            following = _capitalised(words[end]) if opens and within[:1].isupper() else words[end]
            return Guess(first, end + 1, before * (not after.strip(",")) + following)
        if first and after and (closes or not (opens or _parted(words[first - 1])[2])):
            return Guess(first - 1, end, "".join(_parted(words[first - 1])[:2]) + after)
        return Guess(first, end, "")

    def opens(self, at: int) -> bool:
        """Whether a sentence begins at this word."""
        return not at or tokens.ends_sentence(self.draft.words[at - 1])

    def _cased(self, text: str, keep_first: bool = False) -> str:
        """Another draft's or a heading's capitals give way to how this draft writes the same word."""
        if self._shouts:
            return text.upper()
        if not self.has_capitals:
            return text.lower()
        found = []
        for number, word in enumerate(text.split()):
            within = spelling.bare(word)
            usual = self._usual.get(spelling.letters(word), within)
            # Letters alone do not tell "we'll" from "well", nor "US" from "us".
            alike = usual.lower() == within.lower() and (len(within) == 1 or not within.isupper())
            found.append(word.replace(within, usual) if alike and (number or not keep_first) else word)
        return " ".join(found)

    @cached_property
    def has_capitals(self) -> bool:
        words = self.draft.words[:TELLING_WORDS]
        return sum(word != word.lower() for word in words) > CASED_SHARE * len(words)

    @cached_property
    def _shouts(self) -> bool:
        return shouts(self.draft)

    @cached_property
    def _usual(self) -> dict[str, str]:
        """By its letters, each word's commonest form within a sentence."""
        forms: dict[str, Counter[str]] = defaultdict(Counter)
        within = Counter(word for last, word in pairwise(self.draft.words) if not tokens.ends_sentence(last))
        for word, times in within.items():
            forms[spelling.letters(word)][spelling.bare(word)] += times
        return {key: max(own, key=own.__getitem__) for key, own in forms.items()}


def shouts(draft: Transcript) -> bool:
    """Whether it is in capitals throughout, apart from a mark such as <unk>."""
    words = draft.words[:TELLING_WORDS]
    return sum(map(str.isupper, words)) > 0.8 * len(words)


def _parted(text: str) -> tuple[str, str, str]:
    """A currency's sign and a title's full stop belong to the word."""
    before, within, after = spelling.parted(text)
    if before.endswith(CURRENCIES):
        before, within = before[:-1], before[-1] + within
    if after.startswith(".") and within and tokens.is_title(within.split()[-1] + "."):
        within, after = within + ".", after[1:]
    return before, within, after


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:] if text.split()[0].islower() else text


def _spaced(left: str, right: str) -> str:
    return tokens.join([left, right], tokens.usual_joins([left, right]))
